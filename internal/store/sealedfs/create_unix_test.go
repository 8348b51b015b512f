//go:build unix

package sealedfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"mycelium/internal/memory"
)

func TestFilesArePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	root := t.TempDir()
	f := open(t, filepath.Join(root, "a", "b", "vault.db"))
	wantMode := func(name string, want fs.FileMode) {
		t.Helper()
		info, err := os.Stat(filepath.Join(root, name))
		check(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", name, got, want)
		}
	}
	c := connect(t, f)
	check(t, c.Exec(createNotes))
	check(t, f.Copy(t.Context(), filepath.Join(root, "c", "copy.db"), CopyOptions{}))
	for _, name := range []string{"a", "a/b", "c"} {
		wantMode(name, 0o700)
	}
	for _, name := range []string{"a/b/vault.db", "a/b/vault.db-wal", "a/b/vault.db-shm", "c/copy.db"} {
		wantMode(name, 0o600)
	}
	check(t, c.Exec("PRAGMA journal_mode = PERSIST;"+addNotes(1)))
	wantMode("a/b/vault.db-journal", 0o600)
}

func TestSymlinksLeadToOneWAL(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("real", 0o700))
	check(t, os.Symlink("real", "folder"))
	check(t, os.Symlink("../real/vault.db", "real/dangling.db"))
	check(t, os.Symlink("loop", "loop"))

	check(t, connect(t, open(t, "folder/dangling.db")).Exec(createNotes+addNotes(7)))
	for _, path := range []string{"real/vault.db", "folder/vault.db", "real/dangling.db"} {
		wantNotes(t, connect(t, open(t, path)), 7)
	}
	_, err := Open("loop", testKeys, true)
	wantCode(t, err, memory.Unavailable)
}

func TestMoveHasOneWinner(t *testing.T) {
	for name, move := range map[string]func(from, to string) error{"links": moveNew, "no links": moveUnderLock} {
		t.Run(name, func(t *testing.T) {
			for range 20 {
				to := newPath(t)
				errs := make([]error, 6)
				for i := range errs {
					write(t, to+strconv.Itoa(i), []byte{byte(i)})
				}
				var wg sync.WaitGroup
				for i := range errs {
					wg.Go(func() { errs[i] = move(to+strconv.Itoa(i), to) })
				}
				wg.Wait()
				winner := int(read(t, to)[0])
				for i, err := range errs {
					if i == winner && err != nil || i != winner && !errors.Is(err, fs.ErrExist) {
						t.Fatalf("mover %d got %v, and %d won", i, err, winner)
					}
				}
			}
		})
	}
}
