package importer

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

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

var overExpansion = fmt.Sprintf("expands past the limit of %d times the zip's size or %s, whichever is more; "+
	"if you trust it, unzip it and import the folder", maxRatio, memory.Size(minExpansion))

// expansion tracks what an archive, with those inside it, may still expand to.
type expansion struct {
	bytesLeft *uint64
	depth     int // how many zips are around the file at hand
}

func newExpansion(size int64) expansion {
	return expansion{bytesLeft: new(max(uint64(min(size, math.MaxInt64/maxRatio))*maxRatio, minExpansion))}
}

// take reports whether n more bytes are allowed, and counts them if so.
func (e expansion) take(n uint64) bool {
	if n > *e.bytesLeft {
		return false
	}
	*e.bytesLeft -= n
	return true
}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte(localSignature)) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

// zip scans an archive, unless a format claims it whole.
func (s *scanner) zip(in *Input, limit expansion) {
	before := len(s.inputs)
	defer func() {
		if in.onDisk != "" && in.format == nil && len(s.inputs) > before {
			s.zips = append(s.zips, in)
		} else {
			in.close() // an inner zip opens again by itself when it is read
		}
	}()
	data, err := in.ReaderAt()
	if err != nil {
		s.fail(in.Name, Explain(err))
		return
	}
	archive, err := zip.NewReader(data, in.Size)
	intact := err == nil || errors.Is(err, zip.ErrInsecurePath) // nothing is unpacked under these names
	if intact {
		in.format = s.formats.find(&Sample{Input: in, Zip: archive})
	}
	switch limit.depth++; {
	case in.format != nil:
		s.queue(in)
	case limit.depth > maxZipDepth:
		s.report.ignore(in.Name,
			fmt.Sprintf("is past the limit of %d zips inside one another; unzip the outer one", maxZipDepth))
	case intact:
		s.zipEntries(in.Name, data, archive, limit)
	default:
		s.fail(in.Name, "is a zip that is cut short or damaged; download the export again")
		s.salvage(in.Name, io.NewSectionReader(data, 0, in.Size), limit)
	}
}

func (s *scanner) zipEntries(name string, data io.ReaderAt, archive *zip.Reader, limit expansion) {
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
	trial := expansion{bytesLeft: new(*limit.bytesLeft)}
	if slices.ContainsFunc(files, func(f *zip.File) bool { return !trial.take(f.UncompressedSize64) }) {
		s.fail(name, overExpansion)
		return
	}
	*limit.bytesLeft = *trial.bytesLeft

	var entries []*Input
	group := fileGroup{}
	for _, f := range files {
		in := group.add(s.ctx, name+"/"+printable(f.Name), f.Name)
		in.Size, in.open = int64(f.UncompressedSize64), f.Open
		if f.Modified.Year() > 1980 { // the year of a zip without times
			in.Modified = f.Modified
		}
		entries = append(entries, in)
	}
	for i, in := range entries {
		if s.ctx.Err() != nil {
			return
		}
		if files[i].Method == zip.Store {
			if offset, err := files[i].DataOffset(); err == nil { // an error comes again when it is opened
				in.data = io.NewSectionReader(data, offset, in.Size)
			}
		}
		s.add(in, limit)
	}
}

func isEncrypted(f *zip.File) bool { return f.Flags&encryptedFlag != 0 }

// marksOfficeDocument spots the Word and Excel files that people attach to
// conversations, which are zips too.
func marksOfficeDocument(f *zip.File) bool { return f.Name == "[Content_Types].xml" }
