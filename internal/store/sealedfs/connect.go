package sealedfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/ncruces/go-sqlite3"
)

const (
	busyTimeout = 30 * time.Second
	retryPause  = 5 * time.Millisecond

	// maxMemory bounds a connection; the driver panics beyond it. Sorts and
	// VACUUM stay below it because temp_store sends them to sealed files.
	maxMemory = 256 << 20
)

// pragmas are each connection's settings. The page size, the reserved bytes
// and auto_vacuum belong to the file: see [firstPage]. Each batch of an import changes the same
// pages of the indexes, so a checkpoint waits for 24 MB of log, and copies them once for several.
var pragmas = fmt.Sprintf(`
	PRAGMA secure_delete = ON;
	PRAGMA temp_store = FILE;
	PRAGMA fullfsync = ON;
	PRAGMA synchronous = FULL;
	PRAGMA journal_mode = WAL;
	PRAGMA wal_autocheckpoint = 6000;
	PRAGMA max_page_count = %d;`, maxPages)

// Connect opens a connection in WAL mode whose commits are durable, whose
// deletes overwrite, and which waits up to 30 seconds for a lock. Writers
// should use BEGIN IMMEDIATE. Its errors have been through [Explain].
func (f *File) Connect() (*sqlite3.Conn, error) {
	if f.closed.Load() {
		return nil, fs.ErrClosed
	}
	if f.badLog {
		return nil, Explain(errSeal)
	}
	deadline := time.Now().Add(busyTimeout)
	for {
		c, err := f.connect()
		// While processes race to recover the WAL or to enter WAL mode, SQLite
		// may give up without calling the busy handler.
		if !contended(err) || time.Now().After(deadline) {
			return c, Explain(err)
		}
		time.Sleep(retryPause)
	}
}

// AllowCut lets later connections read what is left of a file that was cut
// short, all of which SQLite would refuse. They must not write.
func (f *File) AllowCut() { f.preamble = "PRAGMA writable_schema = ON;" }

func (f *File) connect() (*sqlite3.Conn, error) {
	c, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), f.maxMemory), f.vfs.uri())
	if err != nil {
		return nil, err
	}
	if err = c.BusyTimeout(busyTimeout); err == nil {
		err = c.Exec(f.preamble + pragmas)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// contended reports whether err came of another connection's locks.
func contended(err error) bool {
	return errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.PROTOCOL)
}

// queryInt returns the first column of the first row that sql gives.
func queryInt(c *sqlite3.Conn, sql string) (n int64, err error) {
	stmt, _, err := c.Prepare(sql)
	if err != nil {
		return 0, err
	}
	if stmt.Step() {
		n = stmt.ColumnInt64(0)
	}
	err = stmt.Err()
	if closeErr := stmt.Close(); err == nil {
		err = closeErr
	}
	return n, err
}
