//go:build linux || darwin

package importer

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndPipes(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	write(t, dir, "a", oneLiner("a", "one"))
	if err := errors.Join(
		os.Symlink(in("a"), in("again")),
		os.Symlink(write(t, t.TempDir(), "b", oneLiner("b", "two")), in("b")),
		os.Symlink(dir, in("loop")),
		os.Symlink(in("self"), in("self")),
		syscall.Mkfifo(in("pipe"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	got := mustRead(t, in("loop"))
	got.wantTexts(t, "one", "two")
	if len(got.report.Ignored) != 3 || got.report.Damaged() {
		t.Errorf("got %s", encode(t, got.report))
	}
	refused(t, in("pipe"), "is a pipe")
}

func TestUnreadableFile(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read any file")
	}
	dir := t.TempDir()
	write(t, dir, "b", oneLiner("b", "two"))
	if err := os.Chmod(write(t, dir, "a", oneLiner("a", "one")), 0); err != nil {
		t.Fatal(err)
	}
	got := mustRead(t, dir)
	got.wantTexts(t, "two")
	got.wantDamage(t, "cannot be read: permission denied")
}
