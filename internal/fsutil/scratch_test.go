package fsutil

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func TestSweepTakesOnlyAbandonedScratchFolders(t *testing.T) {
	temp := filepath.Join(t.TempDir(), "a [folder]")
	must(t, os.Mkdir(temp, 0o700))
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	live, err := NewScratch(t.Context(), Upload)
	must(t, err)
	killed, err := NewScratch(t.Context(), V1Copy)
	must(t, err)
	killed.unlock()
	folder := func(name string, age time.Duration) string {
		dir := filepath.Join(temp, name)
		must(t, os.Mkdir(dir, 0o700))
		must(t, os.WriteFile(filepath.Join(dir, "words"), nil, 0o600))
		must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-age)))
		return dir
	}
	stays := map[string]bool{
		live.Dir:                                  true,
		killed.Dir:                                false,
		folder("mycelium-upload-1", time.Hour):    false,
		folder("mycelium-upload-2", 0):            true,
		folder("mycelium-v1-notes", time.Hour):    true,
		folder("mycelium-export-2025", time.Hour): true,
	}
	SweepScratch()
	for dir, want := range stays {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s should stay: %v; got %v", filepath.Base(dir), want, err)
		}
	}
	must(t, live.Remove())
	if _, err := os.Stat(live.Dir); err == nil {
		t.Error("a removed folder is still there")
	}
}

func TestSweepsSpareFoldersBeingMadeOrRemoved(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	var owners sync.WaitGroup
	for range 4 {
		owners.Go(func() {
			for range 500 {
				s, err := NewScratch(t.Context(), V1Copy) // sweeps the others' folders too
				if err == nil {
					err = errors.Join(os.WriteFile(filepath.Join(s.Dir, "words"), nil, 0o600), s.Remove())
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	owners.Wait()
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
