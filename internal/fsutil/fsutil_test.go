package fsutil

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if got := info.Mode().Perm(); got != want && runtime.GOOS != "windows" {
		t.Errorf("%s has mode %04o, want %04o", path, got, want)
	}
}

func wantOnlyFile(t *testing.T, path, content string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(data) != content || len(entries) != 1 {
		t.Errorf("got %q among %v, want %q alone", data, entries, content)
	}
	wantMode(t, path, 0o600)
}

func symlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skipf("cannot make links here: %v", err)
	}
}

func TestPrivateDir(t *testing.T) {
	root := t.TempDir()
	must(t, os.Chmod(root, 0o755))
	dir := filepath.Join(root, "a", "b")
	must(t, PrivateDir(dir))
	wantMode(t, dir, 0o700)
	wantMode(t, filepath.Dir(dir), 0o700)

	must(t, os.Chmod(dir, 0o755))
	must(t, PrivateDir(dir))
	wantMode(t, dir, 0o700)
	must(t, PrivateDir(root))
	wantMode(t, root, 0o755) // it holds something

	file := filepath.Join(root, "file")
	must(t, os.WriteFile(file, nil, 0o600))
	if PrivateDir(file) == nil {
		t.Error("a file passed for a folder")
	}
}

func TestWriteFileReplacesAndKeepsLinks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("old and longer"), 0o644))
	must(t, WriteFile(path, []byte("new")))
	wantOnlyFile(t, path, "new")

	link := filepath.Join(t.TempDir(), "link")
	symlink(t, path, link)
	must(t, WriteFile(link, []byte("linked")))
	wantOnlyFile(t, path, "linked")
}

func TestWriteNewHasOneWinner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	winners := make(chan string, 8)
	var wg sync.WaitGroup
	for i := range cap(winners) {
		wg.Go(func() {
			if err := WriteNew(path, []byte(strconv.Itoa(i))); err == nil {
				winners <- strconv.Itoa(i)
			} else if !errors.Is(err, fs.ErrExist) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if len(winners) != 1 {
		t.Fatalf("%d writers won", len(winners))
	}
	wantOnlyFile(t, path, <-winners)
}

func TestLockExcludesUntilReleased(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Lock(t.Context(), path)
	must(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Lock(ended, path); !errors.Is(err, context.Canceled) {
		t.Fatalf("second lock: %v", err)
	}
	unlock()
	unlock, err = Lock(t.Context(), path)
	must(t, err)
	unlock()
}

func TestWithin(t *testing.T) {
	root := t.TempDir()
	data := filepath.Join(root, "data")
	must(t, PrivateDir(data))
	symlink(t, data, filepath.Join(root, "alias"))
	for path, want := range map[string]bool{
		"data": true, "data/not/yet": true, "alias/key": true, "data/..key": true,
		"data-key/key": false, "key": false, ".": false,
	} {
		if got := Within(data, filepath.Join(root, path)); got != want {
			t.Errorf("Within(data, %s) = %v", path, got)
		}
	}
}
