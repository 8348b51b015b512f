package sealedfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// PlainCopy is a connection to a private copy of an unsealed SQLite database. SQLite
// may write even when it only reads, so this is the way to leave the original
// untouched. The copy is sealed as a [TempFile] is, and lasts until it is closed.
type PlainCopy struct {
	*sqlite3.Conn
	vfsName string
}

// OpenPlainCopy copies the database at path, with its WAL or journal.
func OpenPlainCopy(path string) (*PlainCopy, error) {
	name := newVFSName()
	vfs.Register(name, &copyVFS{source: path, deleted: map[string]bool{}})
	// Exclusive locking lets SQLite read a WAL without a -shm file.
	c, err := sqlite3.Open("file:" + alias + "?mode=rw&_pragma=locking_mode(exclusive)&vfs=" + name)
	if err != nil {
		vfs.Unregister(name)
		return nil, err
	}
	return &PlainCopy{c, name}, nil
}

// Close deletes the copy.
func (c *PlainCopy) Close() error {
	defer vfs.Unregister(c.vfsName)
	return c.Conn.Close()
}

// copyVFS answers each open of a file with a sealed temporary copy of it.
type copyVFS struct {
	source  string
	deleted map[string]bool
}

// original returns the plain file that SQLite's name stands for, if there is one.
func (v *copyVFS) original(name string) (path string, exists bool) {
	suffix, ours := strings.CutPrefix(name, alias)
	if !ours || v.deleted[name] {
		return "", false
	}
	info, err := os.Stat(v.source + suffix)
	return v.source + suffix, !errors.Is(err, fs.ErrNotExist) && (err != nil || info.Mode().IsRegular())
}

func (v *copyVFS) Open(name string, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	file, err := openTemp()
	path, exists := v.original(name)
	if err != nil || !exists {
		return file, flags, err
	}
	in, err := os.Open(path)
	if err == nil {
		_, err = io.Copy(io.NewOffsetWriter(file, 0), in)
		_ = in.Close() // it was only read
	}
	if err != nil {
		_ = file.Close()
		return nil, flags, err
	}
	return file, flags, nil
}

func (v *copyVFS) Delete(name string, _ bool) error {
	v.deleted[name] = true
	return nil
}

func (v *copyVFS) Access(name string, _ vfs.AccessFlag) (bool, error) {
	_, exists := v.original(name)
	return exists, nil
}

func (v *copyVFS) FullPathname(name string) (string, error) { return name, nil }
