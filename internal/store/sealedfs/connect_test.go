package sealedfs

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"mycelium/internal/memory"
)

func TestConnectionSettings(t *testing.T) {
	_, c := withNotes(t, 1)
	for sql, want := range map[string]int64{
		"PRAGMA synchronous":    2,
		"PRAGMA fullfsync":      1,
		"PRAGMA secure_delete":  1,
		"PRAGMA temp_store":     1,
		"PRAGMA auto_vacuum":    0,
		"PRAGMA page_size":      4096,
		"PRAGMA busy_timeout":   30_000,
		"PRAGMA max_page_count": 1<<25 - 1,
		"SELECT journal_mode = 'wal' FROM pragma_journal_mode": 1,
	} {
		if got := number(t, c, sql); got != want {
			t.Errorf("%s gave %d, want %d", sql, got, want)
		}
	}
	if reserved, err := c.FileControl("main", sqlite3.FCNTL_RESERVE_BYTES); reserved != 28 || err != nil {
		t.Errorf("reserved bytes: %v, %v", reserved, err)
	}
}

func TestVacuumAndSortOutgrowTheMemoryLimit(t *testing.T) {
	f := open(t, newPath(t))
	f.maxMemory = 8 << 20
	c := connect(t, f)
	check(t, c.Exec(`CREATE TABLE big AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000)
		SELECT printf('%900d', i) AS b FROM n`))
	check(t, c.Exec(`VACUUM; CREATE INDEX sorted ON big (b)`))
	if n := number(t, c, `SELECT count(*) FROM big INDEXED BY sorted WHERE b > ''`); n != 12000 {
		t.Errorf("%d rows", n)
	}
}

func TestConnectRetriesWhenSQLiteDoesNot(t *testing.T) {
	f, d := onDisk(t, closedVault(t, 3))
	refusals := 3
	d.before = func(diskCall) error {
		if refusals--; refusals >= 0 {
			return sqlite3.BUSY
		}
		return nil
	}
	wantNotes(t, connect(t, f), 3)
}

func TestEachWALFrameIsOneWholeWrite(t *testing.T) {
	f, d := onDisk(t, newPath(t))
	c := connect(t, f)
	var writes int64
	d.before = func(call diskCall) error {
		if call.op == "write" && call.off > 0 {
			if writes++; call.off != frameOffset(writes) || len(call.data) != sealedFrameSize {
				t.Errorf("write %d has %d bytes at %d", writes, len(call.data), call.off)
			}
		}
		return nil
	}
	check(t, c.Exec(createNotes+addNotes(1)+addNotes(40)+addNotes(2)))
	if frames := framesIn(int64(len(read(t, f.Path()+"-wal")))); frames == 0 || frames != writes {
		t.Errorf("%d writes for %d frames", writes, frames)
	}
	d.before = func(diskCall) error { return nil }
}

func TestNoShortcutPassesTheSeal(t *testing.T) {
	var file vfs.File = &databaseFile{File: &diskFile{}}
	_, maps := file.(vfs.FileMemoryMapper)
	_, hints := file.(vfs.FileSizeHint)
	_, batches := file.(vfs.FileBatchAtomicWrite)
	if got := file.DeviceCharacteristics(); maps || hints || batches || got != vfs.IOCAP_POWERSAFE_OVERWRITE {
		t.Errorf("mmap %v, size hints %v, batch writes %v, characteristics %#x", maps, hints, batches, got)
	}
	c := connect(t, open(t, closedVault(t, 100)))
	check(t, c.Exec("PRAGMA mmap_size = 1000000"))
	wantNotes(t, c, 100)
}

func TestOtherDatabasesAreRefused(t *testing.T) {
	_, c := withNotes(t, 3)
	path := newPath(t)
	for _, sql := range []string{"VACUUM INTO %s", "ATTACH %s AS other"} {
		if err := c.Exec(fmt.Sprintf(sql, sqlite3.Quote(path))); !errors.Is(err, sqlite3.CANTOPEN) {
			t.Errorf("%s gave %v", sql, err)
		}
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("a file was made")
	}
}

func TestPageSizeCannotChange(t *testing.T) {
	f, c := withNotes(t, 30)
	if err := c.Exec("PRAGMA journal_mode = DELETE; PRAGMA page_size = 1024; VACUUM"); err == nil {
		t.Error("the page size changed")
	}
	check(t, c.Close())
	c = connect(t, f)
	wantNotes(t, c, 30)
	wantSound(t, f, c)
}

func TestExplain(t *testing.T) {
	for err, want := range map[error]memory.Code{
		sqlite3.IOERR_DATA:         memory.Damaged,
		sqlite3.CORRUPT_INDEX:      memory.Damaged,
		sqlite3.NOTADB:             memory.Damaged,
		sqlite3.BUSY:               memory.Busy,
		sqlite3.BUSY_SNAPSHOT:      memory.Busy,
		sqlite3.FULL:               memory.Unavailable,
		sqlite3.READONLY_DIRECTORY: memory.Unavailable,
		sqlite3.CANTOPEN:           memory.Unavailable,
		sqlite3.IOERR_GETTEMPPATH:  memory.Unavailable,
		sqlite3.IOERR_WRITE:        memory.Unavailable,
		sqlite3.IOERR_CORRUPTFS:    memory.Unavailable,
	} {
		wantCode(t, Explain(fmt.Errorf("saving: %w", err)), want)
	}
	for _, err := range []error{nil, sqlite3.CONSTRAINT, sqlite3.INTERRUPT, memory.Errorf(memory.Invalid, "no")} {
		if got := Explain(err); got != err {
			t.Errorf("%v became %v", err, got)
		}
	}
}
