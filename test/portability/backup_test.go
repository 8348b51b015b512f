package portability_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mycelium/internal/jobs"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

func TestABackupTakenInUseRestores(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	client := h.Stdio()
	capture := func(n int64) {
		client.Call("captureMessage", args{"id": fmt.Sprint(n), "content": fmt.Sprint("quince ", n)})
	}
	capture(-1)
	capture(-2)
	capture(0)
	lacks(t, client.Call("forget", args{"type": "message", "id": "-1"}), "backup")
	has(t, h.Must("status"), "Last backup: ", "never")

	var acknowledged atomic.Int64
	stop, stopped := make(chan bool), make(chan bool)
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			default:
				capture(acknowledged.Load() + 1)
				acknowledged.Add(1)
			}
		}
	}()
	eventually(t, "writes", func() bool { return acknowledged.Load() > 2 })
	before := int(acknowledged.Load())
	backup := filepath.Join(h.Dir, "disk", "vault.backup")
	fails(t, h.Run("", "backup", backup), "there is no folder", "mount its disk")
	check(t, os.Mkdir(filepath.Dir(backup), 0o700))
	result := h.Run("", "backup", backup)
	close(stop)
	<-stopped
	has(t, succeeds(t, result), "verified")
	sealed := read(t, backup)
	lacks(t, sealed, "quince", "SQLite format")
	has(t, h.Must("status"), backup)
	has(t, client.Call("forget", args{"type": "message", "id": "-2"}), "Older backups still hold it")
	fails(t, h.Run("", "backup", backup), "never overwrites")
	fails(t, h.Run("", "restore", backup), "another process has")
	fails(t, h.Run(otherKey, "key", "rotate"), "another process has")
	client.Call("captureMessage", args{"content": "medlar"})
	check(t, client.Session.Close())

	current := contentsOf(h, harness.Key)
	has(t, h.Must("restore", backup), "The earlier vault is kept as")
	restored := contentsOf(h, harness.Key)["messages"]
	if len(restored) < before+2 {
		t.Errorf("the backup holds %d messages, but %d were acknowledged before it", len(restored), before+2)
	}
	lacks(t, fmt.Sprint(restored), "medlar")
	has(t, h.Must("status"), backup)
	h.Must("check")
	if !maps.Equal(tree(t, filepath.Dir(backup)), map[string]string{"vault.backup": sealed}) {
		t.Error("restoring changed the backup's folder")
	}
	aside, _ := filepath.Glob(database(h) + ".before-restore-*")
	h.Must("restore", aside[0])
	current.areIn(h, harness.Key, "undoing the restore")
}

func TestARestoreThatCannotWorkChangesNothing(t *testing.T) {
	t.Parallel()
	h, other := harness.NewHome(t), harness.NewHome(t, "USER_MASTER_KEY="+otherKey)
	stock(h, "quince")
	h.Must("backup", "sound")
	other.Must("init")
	other.Must("backup", filepath.Join(h.Dir, "foreign"))
	sound := read(t, h.Dir, "sound")
	flipped := []byte(sound)
	flipped[len(flipped)/2]++
	write(t, filepath.Join(h.Dir, "flipped"), string(flipped))
	write(t, filepath.Join(h.Dir, "cut"), sound[:len(sound)-4096])
	write(t, filepath.Join(h.Dir, "empty"), "")
	write(t, filepath.Join(h.Dir, "text"), "a shopping list")
	before := tree(t, h.Data)
	for file, want := range map[string]string{
		"flipped": "damaged or cut short", "cut": "damaged or cut short", "empty": "damaged or cut short",
		"text":   "is not a file that",
		"absent": "there is no file", "foreign": "wrong key", database(h): "the vault itself",
	} {
		fails(t, h.Run("", "restore", file), want)
	}
	if !maps.Equal(before, tree(t, h.Data)) {
		t.Error("a refused restore changed the data folder")
	}

	want := contentsOf(h, harness.Key)
	write(t, database(h), strings.Repeat("ruin", 5000))
	h.Must("restore", "sound")
	want.areIn(h, harness.Key, "restoring over a ruin")
	newMachine := harness.NewHome(t)
	newMachine.Must("restore", filepath.Join(h.Dir, "sound"))
	want.areIn(newMachine, harness.Key, "restoring where there was no vault")
}

func TestAServerMakesTheDailyBackup(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, filepath.Join(dir, "file"), "")
	working := harness.NewHome(t, "MYCELIUM_BACKUP_DIR="+dir)
	failing := harness.NewHome(t, "MYCELIUM_BACKUP_DIR="+filepath.Join(dir, "file", "below"))
	working.Stdio()
	failing.Stdio()
	for h, want := range map[*harness.Home]string{working: filepath.Join(dir, "mycelium-"),
		failing: "the latest daily backup failed"} {
		eventually(t, want, func() bool {
			time.Sleep(200 * time.Millisecond)
			return strings.Contains(h.Must("status"), want)
		})
	}
}

func TestDailyBackupsKeepOnlyTheirOwnLatest(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	dir := filepath.Join(h.Dir, "backups")
	spared := []string{".mycelium-2.partial", "mine.backup", "mycelium-00000000-20200101-000000.backup"}
	for _, name := range append(spared, ".mycelium-1.partial") {
		write(t, filepath.Join(dir, name), "")
	}
	check(t, os.Chtimes(filepath.Join(dir, ".mycelium-1.partial"), time.Time{}, time.Now().AddDate(0, 0, -2)))
	var now time.Time
	v, err := vault.Open(t.Context(), database(h), vault.Options{Keys: sealKeys(t, harness.Key),
		Now: func() time.Time { return now }})
	check(t, err)
	defer func() { check(t, v.Close()) }()
	job := jobs.DailyBackup{Vault: v, Dir: dir, Keep: 2}
	for _, step := range []struct{ now, kept string }{
		{"0310-090000", "0310-090000"},
		{"0310-235900", "0310-090000"},
		{"0311-000100", "0310-090000 0311-000100"},
		{"0315-120000", "0311-000100 0315-120000"},
		{"0101-120000", "0101-120000 0315-120000"}, // the clock went back
	} {
		now, err = time.Parse("20060102-150405", "2025"+step.now)
		check(t, err)
		due, err := job.Due(t.Context())
		if check(t, err); due {
			check(t, job.Run(t.Context(), new(jobs.Shift)))
		}
		var kept, others []string
		for _, name := range slices.Sorted(maps.Keys(tree(t, dir))) {
			if _, stamp, daily := strings.Cut(strings.TrimSuffix(name, ".backup"), "-2025"); daily {
				kept = append(kept, stamp[len(stamp)-len(step.now):])
			} else {
				others = append(others, name)
			}
		}
		if strings.Join(kept, " ") != step.kept || !slices.Equal(others, spared) {
			t.Errorf("at %s the folder holds %v and %v, want %s and %v", step.now, kept, others, step.kept, spared)
		}
	}
}
