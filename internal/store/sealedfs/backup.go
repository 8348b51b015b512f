package sealedfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
)

// copyStep is how many pages are copied between looks at the context.
const copyStep = 1024

// CopyOptions adjust [File.Copy].
type CopyOptions struct {
	// Keys seal the copy. If nil, they are the file's own.
	Keys *Keys
	// Progress, if set, is told how many pages have been copied.
	Progress func(done, total int)
	// Verify, if set, is given the finished copy before it takes its name.
	Verify func(*File) error
}

// Copy writes a consistent copy of the database to a new file at path, sealed
// under a fresh salt. The copy appears whole and durable or not at all, and a
// path that exists is a [memory.Invalid] error. Others may go on writing. Its
// errors have been through [Explain].
func (f *File) Copy(ctx context.Context, path string, opts CopyOptions) error {
	keys := f.keys
	if opts.Keys != nil {
		keys = *opts.Keys
	}
	taken := memory.Errorf(memory.Invalid,
		"%s already exists, and a backup never overwrites: choose another name", path)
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
	copied := &File{
		vfs: register(f.vfs.VFS, d.path, d.header, d.aead), keys: keys, maxMemory: f.maxMemory, leave: func() {},
	}
	err = f.copyPages(ctx, copied, opts.Progress)
	if err == nil {
		err = copied.dropFreePages(ctx)
	}
	if err == nil && opts.Verify != nil {
		err = opts.Verify(copied)
	}
	if err = cmp.Or(err, copied.Close()); err != nil {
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

// dropFreePages rewrites a copy without its free pages, if they are enough to matter.
func (f *File) dropFreePages(ctx context.Context) (err error) {
	c, err := f.Connect()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, c.Close()) }()
	const wasteful = "SELECT freelist_count > max(256, page_count / 20) FROM pragma_freelist_count, pragma_page_count"
	if n, err := queryInt(c, wasteful); n == 0 {
		return err
	}
	defer c.SetInterrupt(c.SetInterrupt(ctx))
	if err = c.Exec("VACUUM"); isAny(err, sqlite3.FULL, sqlite3.IOERR_GETTEMPPATH) {
		return nil // a larger copy is better than none
	}
	return cmp.Or(ctx.Err(), err)
}

func (f *File) copyPages(ctx context.Context, to *File, progress func(done, total int)) (err error) {
	c, err := f.Connect()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, c.Close()) }()
	// Outside a read transaction, each write by another would restart the copy.
	if err := c.Exec("BEGIN; SELECT count(*) FROM sqlite_schema"); err != nil {
		return err
	}
	// A bare path would go to the default VFS, in plain text.
	var b *sqlite3.Backup
	const settings = "&_pragma=journal_mode(off)&_pragma=synchronous(full)&_pragma=fullfsync(on)"
	if b, err = c.BackupInit("main", to.vfs.uri()+settings); err != nil {
		return err
	}
	for done := false; !done && err == nil; {
		if err = ctx.Err(); err == nil {
			done, err = b.Step(copyStep)
		}
		if err == nil && progress != nil {
			progress(b.PageCount()-b.Remaining(), b.PageCount())
		}
	}
	return cmp.Or(err, b.Close())
}
