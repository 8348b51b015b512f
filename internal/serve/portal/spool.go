package portal

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/transfer/importer"
)

const (
	maxUploads = 1000
	// uploadFolder starts the name of each upload, and so the path of a note made from one.
	uploadFolder = "uploads/"
)

// spool holds uploads while they are imported, since a zip cannot be read as a
// stream. They reach the disk only sealed, under a key that dies with the process.
type spool struct {
	*sealedfs.TempFile
	files  []importer.File
	fields url.Values
}

// spoolForm stores the files of a multipart form. A failure leaves none behind.
func spoolForm(r *http.Request) (*spool, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, memory.Errorf(memory.Invalid, "send the export as a multipart form")
	}
	s := &spool{fields: url.Values{}}
	if s.TempFile, err = sealedfs.NewTempFile(); err != nil {
		return nil, errNoRoom
	}
	if err := s.fill(parts); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

var errNoRoom = memory.Errorf(memory.Unavailable,
	"the temporary folder is full or cannot be written; make room there, and try again")

func (s *spool) fill(parts *multipart.Reader) error {
	for range maxUploads {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF && s.files == nil: // a form cut short gives a wrapped EOF
			return memory.Errorf(memory.Invalid, "choose a file to import")
		case err == io.EOF:
			return nil
		case err == nil && part.FileName() != "":
			err = s.keep(part)
		case err == nil:
			var value []byte
			value, err = io.ReadAll(io.LimitReader(part, 4*memory.MaxName))
			s.fields.Set(part.FormName(), string(value))
		}
		if memory.CodeOf(err) == memory.Unavailable {
			return errNoRoom
		} else if err != nil {
			return memory.Errorf(memory.Invalid, "the upload broke off, and nothing was imported; try again")
		}
	}
	return memory.Errorf(memory.TooLarge, "that is too many files at once; zip them, and import the zip")
}

func (s *spool) keep(part *multipart.Part) error {
	name := part.FileName()
	if !filepath.IsLocal(name) || name == "." {
		name = "export"
	}
	data, err := s.Append(part)
	if err != nil {
		return err
	}
	s.files = append(s.files, importer.File{
		Name: uploadFolder + name, Data: data, Size: data.Size(), Modified: time.Now(),
	})
	return nil
}
