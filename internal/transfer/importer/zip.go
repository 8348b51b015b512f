package importer

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// A zip, with any zips inside it, may expand to maxRatio times its size, or to
// minExpansion if that is more. Real exports expand about tenfold.
const (
	maxRatio     = 500
	minExpansion = 256 << 20
	// OpenAI's privacy portal wraps the export's zip in another.
	maxZipDepth = 2
)

// Flags of a zip's entry.
const (
	encryptedFlag  = 1 << 0
	descriptorFlag = 1 << 3 // its sizes follow its data
)

var overExpansion = fmt.Sprintf("expands past the limit of %d times the zip's size or %s, whichever is more; if you trust it, unzip it and import the folder",
	maxRatio, memory.Size(minExpansion))

func expansionLimit(size int64) uint64 {
	return max(uint64(min(size, math.MaxInt64/maxRatio))*maxRatio, minExpansion)
}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte(localSignature)) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

// zip scans an archive, and takes what it expands to out of allowance.
func (s *scanner) zip(name string, r io.ReaderAt, size int64, depth int, allowance *uint64) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are only ever shown
		s.fail(name, "is a zip that is cut short or damaged; download the export again")
		s.salvage(name, io.NewSectionReader(r, 0, size), allowance)
		return
	}
	files := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool { return f.FileInfo().IsDir() })
	switch {
	case len(files) == 0:
		s.report.ignore(name, "is an empty zip")
		return
	case slices.ContainsFunc(files, marksOfficeDocument):
		s.report.ignore(name, notText)
		return
	case slices.ContainsFunc(files, isEncrypted):
		s.fail(name, "is an encrypted zip; unzip it with its password and import the folder")
		files = slices.DeleteFunc(files, isEncrypted)
	}
	// Declared sizes can be trusted: archive/zip fails an entry that outgrows its own.
	left := *allowance
	for _, f := range files {
		if f.UncompressedSize64 > left {
			s.fail(name, overExpansion)
			return
		}
		left -= f.UncompressedSize64
	}
	*allowance = left
	for _, f := range files {
		if s.ctx.Err() != nil {
			return
		}
		s.zipEntry(name+"/"+printable(f.Name), r, f, depth, allowance)
	}
}

func (s *scanner) zipEntry(name string, archive io.ReaderAt, f *zip.File, depth int, allowance *uint64) {
	in := input{name: name, size: int64(f.UncompressedSize64), open: f.Open, notePath: strings.ReplaceAll(f.Name, `\`, "/")}
	if f.Modified.Year() > 1980 { // the year of a zip without times
		in.modified = f.Modified
	}
	found, ok := s.identify(in)
	switch {
	case !ok:
	case !found.zip && found.format.name == notes && slices.ContainsFunc(strings.Split(path.Dir(in.notePath), "/"), passedOver):
	case !found.zip:
		in.format = found.format
		s.inputs = append(s.inputs, in)
	case depth == maxZipDepth:
		s.report.ignore(name, fmt.Sprintf("is past the limit of %d zips inside one another; unzip the outer one", maxZipDepth))
	case f.Method == zip.Store:
		offset, err := f.DataOffset()
		if err != nil {
			s.fail(name, explain(err))
			return
		}
		s.zip(name, io.NewSectionReader(archive, offset, in.size), in.size, depth+1, allowance)
	default:
		inner := newRewinder(s.ctx, in)
		defer inner.reset()
		s.zip(name, inner, in.size, depth+1, allowance)
	}
}

func isEncrypted(f *zip.File) bool { return f.Flags&encryptedFlag != 0 }

// marksOfficeDocument spots the Word and Excel files that people attach to
// conversations, which are zips too.
func marksOfficeDocument(f *zip.File) bool { return f.Name == "[Content_Types].xml" }
