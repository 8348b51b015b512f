// Package fsutil makes private folders and writes private files so that a
// crash leaves either the old content or the new. On Windows, privacy comes
// from the access list that a file inherits from the user's profile.
package fsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// PrivateDir makes dir and any missing parents with mode 0700, durably. An
// existing folder is narrowed to 0700 only while it is empty: one that holds
// other files, such as a home folder, is not ours to change.
func PrivateDir(dir string) error {
	dir = filepath.Clean(dir)
	if err := MakeDir(dir); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if info.Mode().Perm()&0o077 == 0 || info.Mode()&fs.ModeSticky != 0 {
		return nil
	}
	if entries, err := os.ReadDir(dir); err == nil && len(entries) == 0 {
		// A mounted volume may belong to someone else. The files are 0600 anyway.
		_ = os.Chmod(dir, 0o700)
	}
	return nil
}

// MakeDir durably makes dir and any missing parents with mode 0700. A folder that
// exists keeps its mode.
func MakeDir(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := MakeDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is a file or a broken link, not a folder", dir)
	}
	return SyncDir(parent)
}

// Within reports whether path is dir or lies below it, by name or once links
// are followed. Both must be absolute; neither has to exist.
func Within(dir, path string) bool {
	if below(dir, path) {
		return true
	}
	dir, path = resolve(dir), resolve(path)
	if below(dir, path) {
		return true
	}
	// Names can differ in case alone, or through a second mount.
	want, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(want, info) {
			return true
		}
	}
	return false
}

func below(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(resolve(parent), filepath.Base(path))
}
