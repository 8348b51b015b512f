//go:build linux || darwin

package importer_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	. "mycelium/internal/transfer/formats/formattest"
)

func TestLinksAndPipes(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	Write(t, dir, "a", OneLiner("a", "one"))
	if err := errors.Join(
		os.Symlink(in("a"), in("again")),
		os.Symlink(Write(t, t.TempDir(), "b", OneLiner("b", "two")), in("b")),
		os.Symlink(dir, in("loop")),
		os.Symlink(in("self"), in("self")),
		syscall.Mkfifo(in("pipe"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	got := MustRead(t, in("loop"))
	got.WantTexts(t, "one", "two")
	if len(got.Report.Ignored) != 3 || got.Report.Damaged() {
		t.Errorf("got %s", Encode(t, got.Report))
	}
	Refused(t, in("pipe"), "is a pipe")
}

func TestUnreadableFile(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root can read any file")
	}
	dir := t.TempDir()
	Write(t, dir, "b", OneLiner("b", "two"))
	if err := os.Chmod(Write(t, dir, "a", OneLiner("a", "one")), 0); err != nil {
		t.Fatal(err)
	}
	got := MustRead(t, dir)
	got.WantTexts(t, "two")
	got.WantDamage(t, "cannot be read: permission denied")
}
