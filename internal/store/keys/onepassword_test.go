package keys

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
)

// fakeOp is the whole of the fake op. It fails if its environment holds a key.
func fakeOp() int {
	env := strings.Join(os.Environ(), "\n")
	if len(os.Args) != 4 || os.Args[1] != "read" || os.Args[2] != "--no-newline" ||
		strings.Contains(env, masterHex) || strings.Contains(env, systemHex) {
		return 2
	}
	switch os.Args[3] {
	case "op://v/master":
		fmt.Print(masterHex)
	case "op://v/system":
		fmt.Print(systemHex)
	case "op://v/hang":
		time.Sleep(time.Minute)
	default:
		fmt.Print(masterHex)
		fmt.Fprint(os.Stderr, masterHex)
		return 1
	}
	return 0
}

func TestOnePassword(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv(masterVar, masterHex)
	t.Setenv(systemVar, systemHex)
	o := scratch(t, holding())
	o.Source, o.OPUser, o.OPSystem = SourceOnePassword, "op://v/master", "op://v/system"
	_, err := Load(t.Context(), o)
	wantFailure(t, err, memory.Unavailable, "install")

	self, err := os.Executable()
	must(t, err)
	if runtime.GOOS == "windows" {
		write(t, filepath.Join(dir, "op.exe"), content(t, self), 0o700)
	} else {
		must(t, os.Symlink(self, filepath.Join(dir, "op")))
	}
	wantLoads(t, o, master, SourceOnePassword)
	_, err = Restore(t.Context(), o, Generate())
	wantFailure(t, err, memory.Invalid, "save this key in 1Password")

	for _, tc := range []struct {
		user, system string
		timeout      time.Duration
		code         memory.Code
		words        string
	}{
		{"op://v/master", "op://v/master", 0, memory.BadKey, "remove it"},
		{"op://v/missing", "", 0, memory.Unavailable, "op signin"},
		{"op://v/hang", "", 50 * time.Millisecond, memory.Unavailable, "deadline"},
		{masterHex, "", 0, memory.Invalid, "MYCELIUM_OP_USER"},
	} {
		o.OPUser, o.OPSystem, o.Timeout = tc.user, tc.system, tc.timeout
		_, err := Provision(t.Context(), o)
		wantFailure(t, err, tc.code, tc.words)
	}
}
