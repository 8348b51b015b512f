package fsutil

import (
	"os"
	"path/filepath"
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
