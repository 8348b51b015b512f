package sealedfs

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"mycelium/internal/memory"
)

func TestWrongKeyKeepsACrashedWAL(t *testing.T) {
	live, _ := withNotes(t, 50)
	path := crashedCopy(t, live)
	before := folder(t, path)
	for _, keys := range []Keys{
		otherKeys,
		{Master: otherKeys.Master, System: testKeys.System},
		{Master: testKeys.Master, System: otherKeys.System},
	} {
		_, err := Open(path, keys, true)
		wantCode(t, err, memory.BadKey)
	}
	if !maps.Equal(before, folder(t, path)) {
		t.Error("a wrong key changed the folder")
	}
	wantNotes(t, connect(t, open(t, path)), 50)
}

func TestReplacedFileKeepsItsWAL(t *testing.T) {
	stale := open(t, newPath(t))
	live, _ := withNotes(t, 50)
	write(t, stale.Path(), read(t, live.Path()))
	write(t, stale.Path()+"-wal", read(t, live.Path()+"-wal"))
	_, err := stale.Connect()
	wantCode(t, err, memory.BadKey)
	wantNotes(t, connect(t, open(t, stale.Path())), 50)
}

func TestMissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "vault.db")
	if state, err := Probe(path); state != Missing || err != nil {
		t.Errorf("Probe gave %v, %v", state, err)
	}
	_, err := Open(path, testKeys, false)
	wantCode(t, err, memory.NotFound)
	if _, err := os.Stat(filepath.Dir(path)); !errors.Is(err, fs.ErrNotExist) {
		t.Error("the folder was made")
	}
}

func TestOrphanedWALIsNotOverwritten(t *testing.T) {
	live, _ := withNotes(t, 5)
	path := crashedCopy(t, live)
	check(t, os.Remove(path))
	before := folder(t, path)
	_, err := Open(path, testKeys, true)
	wantCode(t, err, memory.Damaged)
	if !maps.Equal(before, folder(t, path)) {
		t.Error("the folder changed")
	}
}

func TestUnopenableFilesAreLeftUntouched(t *testing.T) {
	sealed := read(t, closedVault(t, 5))
	plainPath := newPath(t)
	plain, err := sqlite3.Open(plainPath)
	check(t, err)
	check(t, errors.Join(plain.Exec(createNotes), plain.Close()))

	newer := slices.Clone(sealed[:pageSize])
	newer[versionAt+3]++
	sum := sha256.Sum256(newer[:checksumAt])
	copy(newer[checksumAt:], sum[:])
	bothSalts := slices.Clone(sealed)
	bothSalts[saltAt]++
	bothSalts[pageSize+saltAt]++

	for name, tc := range map[string]struct {
		content []byte
		state   State
		code    memory.Code
		says    string
	}{
		"plain SQLite":     {read(t, plainPath), PlainSQLite, memory.Unsupported, "mycelium import"},
		"text":             {[]byte("Dear diary"), Foreign, memory.Unsupported, "not a Mycelium vault"},
		"newer format":     {slices.Concat(newer, newer), Sealed, memory.Unsupported, "upgrade"},
		"both salts":       {bothSalts, Sealed, memory.Damaged, "backup"},
		"empty":            {nil, Sealed, memory.Damaged, "backup"},
		"cut in the magic": {sealed[:5], Sealed, memory.Damaged, "backup"},
		"header only":      {sealed[:headerSize], Sealed, memory.Damaged, "cut short"},
		"all zeros":        {make([]byte, len(sealed)), Sealed, memory.Damaged, "backup"},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			write(t, path, tc.content)
			if state, err := Probe(path); state != tc.state || err != nil {
				t.Errorf("Probe gave %v, %v", state, err)
			}
			_, err := Open(path, testKeys, true)
			wantCode(t, err, tc.code)
			if !strings.Contains(err.Error(), tc.says) {
				t.Errorf("%q does not say %q", err, tc.says)
			}
			if files := folder(t, path); len(files) != 1 || files["vault.db"] != string(tc.content) {
				t.Error("the folder changed")
			}
		})
	}
}

func TestFolderIsNoVault(t *testing.T) {
	if state, err := Probe(t.TempDir()); state != Foreign || err != nil {
		t.Errorf("Probe gave %v, %v", state, err)
	}
	_, err := Open(t.TempDir(), testKeys, true)
	wantCode(t, err, memory.Unavailable)
}

func TestHeaderIsNeverRewritten(t *testing.T) {
	f, d := onDisk(t, newPath(t))
	before := read(t, f.Path())[:headerSize]
	d.before = func(call diskCall) error {
		if call.flags&vfs.OPEN_MAIN_DB != 0 && call.op == "write" && call.off < headerSize {
			t.Errorf("a write at %d", call.off)
		}
		return nil
	}
	c := connect(t, f)
	check(t, c.Exec(createNotes+addNotes(100)+"DELETE FROM notes WHERE id > 9; VACUUM"))
	check(t, c.Close())
	if !bytes.HasPrefix(read(t, f.Path()), before) {
		t.Error("the header changed")
	}
	wantNotes(t, connect(t, f), 9)
}

func TestAwkwardPaths(t *testing.T) {
	names := []string{"two words", "a#b", "100%25 %zz", "sveppir-þráður-菌", "a&vfs=os", alias}
	if runtime.GOOS != "windows" {
		names = append(names, "what?vfs=os", ":memory:", "file:x")
	}
	for _, name := range names {
		t.Chdir(t.TempDir())
		f := open(t, filepath.Join(name, name))
		c := connect(t, f)
		check(t, c.Exec(createNotes+addNotes(3)))
		check(t, f.Copy(t.Context(), name+".bak", CopyOptions{}))
		check(t, c.Close())
		for _, path := range []string{filepath.Join(name, name), name + ".bak"} {
			if state, err := Probe(path); state != Sealed || err != nil {
				t.Fatalf("Probe(%q) gave %v, %v", path, state, err)
			}
			c := connect(t, open(t, path))
			wantNotes(t, c, 3)
			check(t, c.Close())
		}
	}
}

func TestConnectionsOutliveClose(t *testing.T) {
	f, c := withNotes(t, 5)
	check(t, f.Close())
	if _, err := f.Connect(); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("Connect after Close gave %v", err)
	}
	check(t, c.Exec(addNotes(5)+"VACUUM"))
	check(t, c.Close())
	if vfs.Find(f.vfs.name) != nil {
		t.Error("the VFS is still registered")
	}
	if files := folder(t, f.Path()); len(files) != 1 {
		t.Errorf("a closed vault is %d files", len(files))
	}
}
