package sealedfs

import (
	"errors"
	"io"
	"io/fs"
	"sync"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// TempFile is scratch space on disk, sealed under a key that exists only in this
// process's memory. The system deletes it when it is closed or the process dies.
// It is safe for concurrent use.
type TempFile struct {
	mu   sync.Mutex
	file vfs.File
}

// NewTempFile makes an empty file in the system's temporary folder.
func NewTempFile() (*TempFile, error) {
	file, err := openTemp()
	if err != nil {
		return nil, err
	}
	return &TempFile{file: file}, nil
}

func openTemp() (vfs.File, error) {
	const flags = vfs.OPEN_TEMP_JOURNAL | vfs.OPEN_READWRITE | vfs.OPEN_CREATE | vfs.OPEN_DELETEONCLOSE
	base, _, err := vfs.Find("os").Open("", flags)
	if err != nil {
		return nil, err
	}
	file, err := wrapTemp(base)
	if err != nil {
		_ = base.Close()
	}
	return file, err
}

// Append stores all that r gives, and returns a reader of it. A failure of the disk
// is a [memory.Unavailable] error; one of r is returned as it is.
func (t *TempFile) Append(r io.Reader) (*io.SectionReader, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	start, err := t.file.Size()
	if err != nil {
		return nil, err
	}
	n, err := io.Copy(io.NewOffsetWriter(t.file, start), r)
	if _, onDisk := errors.AsType[*fs.PathError](err); onDisk || errors.Is(err, sqlite3.FULL) {
		err = refused("write", "a temporary file", err)
	}
	return io.NewSectionReader(t, start, n), err
}

// ReadAt implements [io.ReaderAt].
func (t *TempFile) ReadAt(p []byte, off int64) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.file.ReadAt(p, off)
}

// Close deletes the file.
func (t *TempFile) Close() error { return t.file.Close() }
