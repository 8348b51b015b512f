// Package harness runs the real program, in processes of its own, for tests.
package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mycelium/internal/cli"
	"mycelium/test/samples"
)

// Key is the recovery key of every scratch vault.
const Key = "5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a"

// Binary is the path of the program. It is the test binary under another name,
// so it is built with the same flags, -race included.
var Binary string

// Main is the TestMain of a package that uses the harness.
func Main(m *testing.M) {
	name := "mycelium"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	if filepath.Base(os.Args[0]) == name {
		os.Exit(cli.Main())
	}
	dir, err := os.MkdirTemp("", "mycelium-test-")
	if err == nil {
		Binary = filepath.Join(dir, name)
		err = copySelf(Binary)
	}
	status := 1
	if err == nil {
		status = m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(status)
}

func copySelf(path string) error {
	self, err := os.Executable()
	if err != nil || os.Link(self, path) == nil {
		return err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(path, program, 0o700)
}

// External skips a test that needs outside clients, browsers or models, unless
// MYCELIUM_TEST_EXTERNAL=1 says that they are installed.
func External(t testing.TB, needs string) {
	t.Helper()
	if os.Getenv("MYCELIUM_TEST_EXTERNAL") != "1" {
		t.Skipf("needs %s: run .ci/install, and set MYCELIUM_TEST_EXTERNAL=1", needs)
	}
}

// Root returns a path inside the repository, which must exist.
func Root(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(samples.Root(t), path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run .ci/install", err)
	}
	return path
}

// Home is a scratch home folder, and the whole environment of its processes.
type Home struct {
	T    testing.TB
	Dir  string
	Data string // the data folder
	Env  []string
}

// NewHome returns a home whose vault opens with [Key], whose ports are any free
// ones, and which fetches no model. Later settings, as NAME=VALUE, override earlier ones.
func NewHome(t testing.TB, settings ...string) *Home {
	dir := t.TempDir()
	h := &Home{T: t, Dir: dir, Data: filepath.Join(dir, "data")}
	h.Env = append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USERPROFILE=" + dir, "APPDATA=" + dir, "LOCALAPPDATA=" + dir,
		"TMPDIR=" + dir,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"MYCELIUM_DATA_DIR=" + h.Data, "USER_MASTER_KEY=" + Key, "MYCELIUM_TZ=UTC", "MYCELIUM_DISABLE_EMBED=1",
		"MYCELIUM_REST_PORT=0", "MYCELIUM_PORT=0", "MYCELIUM_PUBLIC_PORT=0", "MYCELIUM_ENRICH_PORT=0",
		"MUSE_MCP_PORT=0",
	}, settings...)
	return h
}

// With returns the same home with more settings.
func (h *Home) With(settings ...string) *Home {
	other := *h
	other.Env = append(append([]string{}, h.Env...), settings...)
	return &other
}

// Command returns the program, not yet started. It is killed if it outlives the test.
func (h *Home) Command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	h.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, Binary, args...)
	cmd.Env, cmd.Dir = h.Env, h.Dir
	return cmd
}

// Result is how a run of the program ended.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the program to its end, with stdin as its input.
func (h *Home) Run(stdin string, args ...string) Result {
	h.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := h.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		h.T.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must runs the program, which must succeed, and returns its stdout.
func (h *Home) Must(args ...string) string {
	h.T.Helper()
	result := h.Run("", args...)
	if result.Status != 0 {
		h.T.Fatalf("mycelium %s: exit %d\n%s%s", strings.Join(args, " "), result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}
