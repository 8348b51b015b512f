package connect

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"mycelium/internal/fsutil"
)

// goRunFolder matches where `go run` keeps a program: a temporary folder, or
// the build cache, which is trimmed.
var goRunFolder = regexp.MustCompile(`[/\\](go-build\d+[/\\]b\d+[/\\]exe|[0-9a-f]{64}-d)[/\\]`)

// Program returns a path to the running program that will last. Under `go run`
// there is none, so it names a copy in spare, and copied is true: call [Install].
func Program(spare string) (path string, copied bool, err error) {
	if path, err = os.Executable(); err != nil {
		return "", false, err
	}
	if goRunFolder.MatchString(path) {
		return filepath.Join(spare, filepath.Base(path)), true, nil
	}
	// A link on PATH survives a package manager's upgrades; its target may not.
	if link, err := exec.LookPath("mycelium"); err == nil && IsRunning(link) {
		return link, false, nil
	}
	return path, false, nil
}

// IsRunning reports whether path leads to the running program's own file.
func IsRunning(path string) bool {
	self, _ := os.Executable() // on failure the Stat fails too
	a, errA := os.Stat(self)
	b, errB := os.Stat(path)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// Install copies the running program to path.
func Install(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err = errors.Join(err, fsutil.PrivateDir(filepath.Dir(path))); err != nil {
		return err
	}
	return errors.Join(fsutil.WriteFile(path, program), os.Chmod(path, 0o700))
}
