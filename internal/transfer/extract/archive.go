package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/net/html/charset"

	"mycelium/internal/memory"
)

// KindOfZip tells a DOCX or EPUB file from any other zip, by the files in it.
func KindOfZip(z *zip.Reader) Kind {
	var hasTypes, hasWord, hasContainer bool
	for _, file := range z.File {
		hasTypes = hasTypes || file.Name == "[Content_Types].xml"
		hasWord = hasWord || isWordBody(file.Name)
		hasContainer = hasContainer || file.Name == epubContainer
	}
	switch {
	case hasTypes && hasWord:
		return DOCX
	case hasContainer:
		return EPUB
	}
	return ""
}

// An archive is the zip that a DOCX or EPUB file is. It unpacks at most MaxUnpacked bytes in all.
type archive struct {
	ctx      context.Context
	names    []string
	files    map[string]*zip.File
	unpacked uint64
}

func openArchive(ctx context.Context, data []byte) (*archive, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	a := &archive{ctx: ctx, files: map[string]*zip.File{}}
	for _, file := range z.File {
		a.names = append(a.names, file.Name)
		a.files[strings.ToLower(file.Name)] = file
	}
	return a, nil
}

// read hands the content of one file to use.
func (a *archive) read(name string, use func(io.Reader) error) error {
	file := a.files[strings.ToLower(name)]
	if file == nil {
		return fs.ErrNotExist
	}
	// The stated size can be trusted, because archive/zip fails on a file that is longer.
	if file.UncompressedSize64 > MaxUnpacked-a.unpacked {
		return tooLarge(memory.Size(MaxUnpacked) + " when unpacked")
	}
	a.unpacked += file.UncompressedSize64
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }() // The file was only read.
	return use(cancellableReader{a.ctx, r})
}

// decode reads an XML file into value.
func (a *archive) decode(name string, value any) error {
	return a.read(name, func(r io.Reader) error { return newXMLDecoder(r).Decode(value) })
}

func newXMLDecoder(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(r)
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	return decoder
}
