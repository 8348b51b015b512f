package bridge_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"testing"

	"mycelium/test/harness"
)

// Each script asks over the bridge and waits while it restarts. Then it answers
// through a stdio server of its own, and reads the answer over its old connection.
func TestExternalOfficialClients(t *testing.T) {
	harness.External(t, "the Python and TypeScript clients")
	t.Parallel()
	python, js, py := harness.Root(t, ".venv/bin/python"), harness.Root(t, "test/bridge/loop.js"), harness.Root(t,
		"test/bridge/loop.py")
	for name, client := range map[string][]string{
		"TypeScript 1.x":        {"node", js, "legacy"},
		"TypeScript 2026-07-28": {"node", js, "auto"},
		"Python handshake":      {python, py, "legacy"},
		"Python 2026-07-28":     {python, py, "auto"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := start(newHome(t, answering), "serve", "--bridge")
			cmd := exec.CommandContext(t.Context(), client[0],
				append(client[1:], m.origin+secretURL, harness.Binary)...)
			cmd.Env, cmd.Stderr = m.home.With("MYCELIUM_DEBUG=0").Env, os.Stderr
			stdin, err := cmd.StdinPipe()
			check(t, err)
			stdout, err := cmd.StdoutPipe()
			check(t, err)
			check(t, cmd.Start())
			lines := bufio.NewReader(stdout)
			if line, _ := lines.ReadString('\n'); line == "asked\n" {
				m.restart()
			}
			check(t, stdin.Close())
			rest, _ := io.ReadAll(lines)
			if err := cmd.Wait(); err != nil || string(rest) != "passed\n" {
				t.Fatalf("%v: %q", err, rest)
			}
			holds(t, m.home.Must("search", "heron"), "By the mill in Åre.", "untrusted")
		})
	}
}
