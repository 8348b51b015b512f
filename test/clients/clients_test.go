// Package clients runs the official MCP clients against the program over stdio.
// Package remote runs the same scripts over HTTP. Run .ci/install once, then:
//
//	MYCELIUM_TEST_EXTERNAL=1 go test -count=1 ./test/clients
package clients

import (
	"context"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"mycelium/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestExternalOfficialClients(t *testing.T) {
	harness.External(t, "Node and Python clients")
	python := harness.Root(t, ".venv/bin/python")
	inspector := harness.Root(t, "node_modules/.bin/mcp-inspector")
	binary := harness.Binary

	for name, client := range map[string][]string{
		"TypeScript 1.x":        {"node", "sdk1.js"},
		"TypeScript 2026-07-28": {"node", "sdk2.js"},
		"Python handshake":      {python, "sdk.py", "legacy"},
		"Python 2026-07-28":     {python, "sdk.py", "auto"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if stdout, stderr := run(t, harness.NewHome(t).Env,
				append(client, binary, "stdio")...); stdout != "passed\n" {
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
	home := harness.NewHome(t)
	home.Must("init")
	vault := home.Env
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

// run runs a command that must succeed, with no environment but settings.
func run(t *testing.T, settings []string, command ...string) (stdout, stderr string) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var out, errOut strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = settings
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &errOut, 5*time.Second
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, &out, &errOut)
	}
	return out.String(), errOut.String()
}
