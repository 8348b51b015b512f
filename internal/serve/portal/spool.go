package portal

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"mycelium/internal/memory"
)

const maxUploads = 1000

// spool is a private folder that holds uploads while they are imported, since a
// zip cannot be read as a stream. It lies outside the data folder, which people
// copy and sync in the belief that all of it is encrypted.
type spool struct {
	Dir    string
	paths  []string
	fields url.Values
}

// spoolForm stores the files of a multipart form. A failure leaves none behind.
func spoolForm(r *http.Request) (*spool, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, memory.Errorf(memory.Invalid, "send the export as a multipart form")
	}
	s := &spool{fields: url.Values{}}
	if s.Dir, err = os.MkdirTemp("", "mycelium-upload-"); err != nil {
		return nil, noRoom(err)
	}
	if err := s.fill(parts); err != nil {
		return nil, errors.Join(err, s.Remove())
	}
	return s, nil
}

func (s *spool) Remove() error { return os.RemoveAll(s.Dir) }

func noRoom(err error) error {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		return memory.Errorf(memory.Unavailable, "the export could not be put in the temporary folder (%v); run `mycelium import FILE`, which needs no copy", failed.Err)
	}
	return memory.Errorf(memory.Invalid, "the upload broke off, and nothing was imported; try again")
}

func (s *spool) fill(parts *multipart.Reader) error {
	for range maxUploads {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF && s.paths == nil: // a form cut short gives a wrapped EOF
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
		if err != nil {
			return noRoom(err)
		}
	}
	return memory.Errorf(memory.TooLarge, "that is too many files at once; zip them, and import the zip")
}

// keep gives each file a folder of its own, so that it can keep its name, which
// some formats take a title from. A note is filed under its folder's name.
func (s *spool) keep(part *multipart.Part) error {
	name := part.FileName()
	if !filepath.IsLocal(name) || name == "." {
		name = "export"
	}
	path := filepath.Join(s.Dir, strconv.Itoa(len(s.paths)), "uploads", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	s.paths = append(s.paths, path)
	_, err = io.Copy(f, part)
	return errors.Join(err, f.Close())
}
