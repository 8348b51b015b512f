package sealedfs

import (
	"errors"
	"io/fs"
	"os"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
)

// Backup writes a consistent copy of c's database to a new file at path,
// sealed under f's keys and a fresh salt. The copy appears whole and durable
// or not at all, and a path that exists is a [memory.Invalid] error. Others
// may go on writing; c itself must not be in a write transaction. Its errors
// have been through [Explain].
func (f *File) Backup(c *sqlite3.Conn, path string) error {
	return f.Reseal(c, path, f.keys)
}

// Reseal is [File.Backup] under other keys, for rotating them.
func (f *File) Reseal(c *sqlite3.Conn, path string, keys Keys) error {
	taken := memory.Errorf(memory.Invalid, "%s already exists, and a backup never overwrites: choose another name", path)
	if _, err := os.Lstat(path); err == nil {
		return taken
	}
	target, err := resolve(path)
	if err != nil {
		return refused("create", path, err)
	}
	// The copy takes WAL mode from the source's first page. Until then it
	// needs no log, since a draft that fails is thrown away.
	d, err := newDraft(target, keys, rollbackMode)
	if err != nil {
		return refused("create", path, err)
	}
	defer d.discard()
	v := register(f.vfs.VFS, d.path, d.header, d.aead)
	defer v.release()

	// A bare path would go to the default VFS, in plain text.
	uri := v.uri() + "&_pragma=journal_mode(off)&_pragma=synchronous(full)&_pragma=fullfsync(on)"
	if err := c.Backup("main", uri); err != nil {
		return Explain(err)
	}
	switch err := d.publish(target); {
	case errors.Is(err, fs.ErrExist):
		return taken
	case err != nil:
		return refused("create", path, err)
	}
	return nil
}
