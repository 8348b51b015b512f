//go:build unix

package program

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestCancellingEndsTheChildrenToo(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		ended <- New("the script", "sh", os.Environ()).Run(ctx, "-c", `(sleep 20; echo survived) >"$0" & wait`, pipe)
	}()
	child, err := os.Open(pipe) // returns once the child runs
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Close() }()
	cancel()
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "in time") {
		t.Errorf("got %v", err)
	}
	if said, _ := io.ReadAll(child); len(said) > 0 {
		t.Errorf("the child %s", said)
	}
}
