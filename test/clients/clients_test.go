// Package clients runs the official MCP clients against the built binary. Run
// .ci/install once, then:
//
//	MYCELIUM_TEST_EXTERNAL=1 go test -count=1 ./test/clients
package clients

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const root = "../.."

func TestOfficialClients(t *testing.T) {
	if os.Getenv("MYCELIUM_TEST_EXTERNAL") != "1" {
		t.Skip("needs Node and Python clients: run .ci/install, and set MYCELIUM_TEST_EXTERNAL=1")
	}
	python := installed(t, ".venv/bin/python")
	inspector := installed(t, "node_modules/.bin/mcp-inspector")
	binary := filepath.Join(t.TempDir(), "mycelium")
	if output, err := exec.Command("go", "build", "-o", binary, root+"/cmd/mycelium").CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, output)
	}

	for name, client := range map[string][]string{
		"TypeScript 1.x":        {"node", "sdk1.js"},
		"TypeScript 2026-07-28": {"node", "sdk2.js"},
		"Python handshake":      {python, "sdk.py", "legacy"},
		"Python 2026-07-28":     {python, "sdk.py", "auto"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if stdout, stderr := run(t, scratchVault(t), append(client, binary, "stdio")...); stdout != "passed\n" {
				t.Errorf("the script did not finish:\n%s%s", stdout, stderr)
			}
		})
	}
	for _, era := range []string{"legacy", "modern"} {
		t.Run("Inspector "+era, func(t *testing.T) {
			t.Parallel()
			if warnings := inspect(t, inspector, era, binary, "stdio"); warnings != "" {
				t.Error(warnings)
			}
		})
	}
	t.Run("Inspector warnings are noticed", func(t *testing.T) {
		t.Parallel()
		if warnings := inspect(t, inspector, "legacy", "node", "unportable.js"); !strings.Contains(warnings, "either") {
			t.Errorf("got %q, want a warning about the property named either", warnings)
		}
	})
}

// inspect lists a server's tools with the Inspector's strict check. That exits
// 0 on warnings, so inspect returns whatever was written to stderr.
func inspect(t *testing.T, inspector, era string, server ...string) (warnings string) {
	vault := scratchVault(t)
	command := append([]string{inspector, "--cli"}, server...)
	command = append(command, "--method", "tools/list", "--strict", "--protocol-era", era)
	for _, setting := range vault {
		command = append(command, "-e", setting)
	}
	stdout, stderr := run(t, vault, command...)
	var list struct{ Tools []any }
	if err := json.Unmarshal([]byte(stdout), &list); err != nil || len(list.Tools) == 0 {
		t.Fatalf("no tools were listed: %v\n%s%s", err, stdout, stderr)
	}
	return stderr
}

func installed(t *testing.T, path string) string {
	absolute, err := filepath.Abs(filepath.Join(root, path))
	if err == nil {
		_, err = os.Stat(absolute)
	}
	if err != nil {
		t.Fatalf("%v; run .ci/install", err)
	}
	return absolute
}

// scratchVault returns the settings of a new vault.
func scratchVault(t *testing.T) []string {
	home := t.TempDir()
	return []string{"HOME=" + home, "MYCELIUM_DATA_DIR=" + filepath.Join(home, "vault"), "USER_MASTER_KEY=" + strings.Repeat("5a", 32)}
}

// run runs a command that must succeed, with no environment but PATH and settings.
func run(t *testing.T, settings []string, command ...string) (stdout, stderr string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, settings...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &errOut, 5*time.Second
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, &out, &errOut)
	}
	return out.String(), errOut.String()
}
