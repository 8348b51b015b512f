package sealedfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

func testDatabase(t testing.TB) *databaseFile {
	t.Helper()
	aead, err := newTempAEAD()
	check(t, err)
	return &databaseFile{File: tempFile(t), sealer: sealer{aead: aead}}
}

func TestSizesRoundTripAcrossTheLockBytes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a sparse file")
	}
	d := testDatabase(t)
	for last := int64(lockPage + 4); last > lockPage-6; last-- {
		check(t, d.Truncate(last*pageSize))
		want := last
		if last == lockPage {
			want--
		}
		if size, err := d.Size(); size != want*pageSize || err != nil {
			t.Errorf("cut to page %d, the size is %d pages, %v", last, size/pageSize, err)
		}
	}
	if _, err := d.WriteAt(make([]byte, pageSize), maxPages*pageSize); !errors.Is(err, sqlite3.FULL) {
		t.Errorf("a page past the limit gave %v", err)
	}
}

func TestNoDataLandsOnTheLockBytes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a sparse file")
	}
	// A page count just short of 1 GiB, over a hole that nothing refers to.
	f := open(t, closedVault(t, 1))
	c := connect(t, f)
	pointer, err := c.FileControl("main", sqlite3.FCNTL_FILE_POINTER)
	check(t, err)
	file, first := pointer.(vfs.File), make([]byte, pageSize)
	check(t, readRecord(file, first, 0))
	binary.BigEndian.PutUint32(first[sqlitePageCountAt:], lockPage-8)
	check(t, errors.Join(writeRecord(file, first, 0), file.Truncate((lockPage-8)*pageSize), c.Close()))

	// Every size from there on is written, closed and read back.
	rows := int64(1)
	for pages := int64(0); pages < lockPage+6; rows += 8 {
		c := connect(t, f)
		wantNotes(t, c, rows)
		check(t, c.Exec(addNotes(8)))
		pages = number(t, c, "PRAGMA page_count")
		check(t, c.Close())
	}
	wantNotes(t, connect(t, f), rows)

	raw, _, err := openSized(f.Path())
	check(t, err)
	around := make([]byte, 3*pageSize)
	check(t, errors.Join(readRecord(raw, around, 1<<30-pageSize), raw.Close()))
	for i, wantEmpty := range []bool{false, true, false} {
		if bytes.Equal(around[i*pageSize:][:pageSize], zeros[:]) != wantEmpty {
			t.Errorf("block %d of those around the lock bytes: want empty %v", i, wantEmpty)
		}
	}
}

func TestPagesAreReadAndWrittenWithoutAllocating(t *testing.T) {
	d := testDatabase(t)
	w := &walFile{File: tempFile(t), sealer: d.sealer}
	page := make([]byte, pageSize)
	allocs := testing.AllocsPerRun(50, func() {
		check(t, writeRecord(d, page, pageSize))
		check(t, readRecord(d, page, pageSize))
		check(t, writeRecord(w, page[:frameHeaderSize], walHeaderSize))
		check(t, writeRecord(w, page, walHeaderSize+frameHeaderSize))
		check(t, readRecord(w, page, walHeaderSize+frameHeaderSize))
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

// sideBySide runs a benchmark on the driver's plain VFS and on the sealed one,
// with the same settings and 20,000 rows.
func sideBySide(b *testing.B, run func(b *testing.B, connect func() *sqlite3.Conn)) {
	for _, name := range []string{"plain", "sealed"} {
		b.Run(name, func(b *testing.B) {
			path := newPath(b)
			dial := func() *sqlite3.Conn {
				if name == "sealed" {
					return connect(b, open(b, path))
				}
				c, err := sqlite3.Open(path)
				check(b, err)
				b.Cleanup(func() { check(b, c.Close()) })
				check(b, c.Exec(pragmas))
				return c
			}
			c := dial()
			check(b, errors.Join(c.Exec(createNotes+addNotes(20_000)), c.Close()))
			b.ReportAllocs()
			run(b, dial)
		})
	}
}

func BenchmarkConnect(b *testing.B) {
	sideBySide(b, func(b *testing.B, connect func() *sqlite3.Conn) {
		for b.Loop() {
			c := connect()
			check(b, errors.Join(c.Exec("SELECT body FROM notes WHERE id = 7"), c.Close()))
		}
	})
}

func BenchmarkCommit(b *testing.B) {
	for _, rows := range []int{1, 1000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			sideBySide(b, func(b *testing.B, connect func() *sqlite3.Conn) {
				c, sql := connect(), addNotes(rows)
				for b.Loop() {
					check(b, c.Exec(sql))
				}
			})
		})
	}
}

// BenchmarkScan reads five times as many pages as SQLite's cache holds.
func BenchmarkScan(b *testing.B) {
	sideBySide(b, func(b *testing.B, connect func() *sqlite3.Conn) {
		c := connect()
		b.SetBytes(number(b, c, "PRAGMA page_count") * pageSize)
		for b.Loop() {
			check(b, c.Exec("SELECT max(body) FROM notes"))
		}
	})
}
