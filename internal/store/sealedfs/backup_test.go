package sealedfs

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

func TestBackupIsSealed(t *testing.T) {
	f, _ := withNotes(t, 300)
	path := newPath(t)
	check(t, f.Copy(t.Context(), path, CopyOptions{}))

	files := folder(t, path)
	if len(files) != 1 {
		t.Errorf("the backup left %d files", len(files))
	}
	if bytes.Contains(read(t, path), []byte(marker)) {
		t.Fatal("the backup holds plain text")
	}
	restored := open(t, path)
	if *restored.vfs.header == *f.vfs.header {
		t.Error("the backup shares the vault's salt")
	}
	rc := connect(t, restored)
	wantNotes(t, rc, 300)
	check(t, rc.Exec(addNotes(5)))
	wantSound(t, restored, rc)
}

func TestBackupIsSyncedBeforeItIsNamed(t *testing.T) {
	f, d := onDisk(t, closedVault(t, 100))
	path := newPath(t)
	check(t, f.Copy(t.Context(), path, CopyOptions{}))
	for name, im := range d.images {
		if strings.HasSuffix(name, ".partial") && bytes.Equal(im.synced, read(t, path)) {
			return
		}
	}
	t.Error("no draft was synced with the backup's content")
}

func TestBackupNeverOverwrites(t *testing.T) {
	f, _ := withNotes(t, 3)
	path := newPath(t)
	write(t, path, []byte("precious"))
	before := folder(t, path)
	wantCode(t, f.Copy(t.Context(), path, CopyOptions{}), memory.Invalid)
	wantCode(t, f.Copy(t.Context(), f.Path(), CopyOptions{}), memory.Invalid)
	if !maps.Equal(before, folder(t, path)) {
		t.Error("the folder changed")
	}
}

func TestBackupLeavesOutOpenTransactions(t *testing.T) {
	f, writer := withNotes(t, 20)
	check(t, writer.Exec("PRAGMA cache_size = 5; BEGIN IMMEDIATE;"+addNotes(300)))
	path := newPath(t)
	check(t, f.Copy(t.Context(), path, CopyOptions{}))
	wantNotes(t, connect(t, open(t, path)), 20)
}

func TestBackupOfDamageFailsAndLeavesNothing(t *testing.T) {
	source := closedVault(t, 100)
	flip(t, source, pageOffset(9)+50, 0)
	f, path := open(t, source), newPath(t)
	wantCode(t, f.Copy(t.Context(), path, CopyOptions{}), memory.Damaged)
	if files := folder(t, path); len(files) != 0 {
		t.Errorf("%d files were left", len(files))
	}
}

func TestResealChangesKeys(t *testing.T) {
	f, _ := withNotes(t, 50)
	path := newPath(t)
	check(t, f.Copy(t.Context(), path, CopyOptions{Keys: &otherKeys}))
	_, err := Open(path, testKeys, false)
	wantCode(t, err, memory.BadKey)
	resealed, err := Open(path, otherKeys, false)
	check(t, err)
	wantNotes(t, connect(t, resealed), 50)
	check(t, resealed.Close())
}
