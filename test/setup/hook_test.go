package setup

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheHookBriefsAndCaptures(t *testing.T) {
	home := newcomer(t)
	settings := filepath.Join(home.Dir, ".claude/settings.json")
	const theirs = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}`
	write(t, settings, theirs)
	home = home.With("MYCELIUM_DATA_DIR=" + filepath.Join(home.Dir, "it's a $vault"))
	home.Must("connect", "claude-code", "--hook")
	mustHold(t, home.Must("connect", "claude-code"), "already in place")

	var stored struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(read(t, settings)), &stored); err != nil || len(stored.Hooks["Stop"]) != 2 {
		t.Fatalf("%v:\n%s", err, read(t, settings))
	}
	transcript := filepath.Join(home.Dir, "session.jsonl")
	fire := func(event string) string {
		t.Helper()
		groups := stored.Hooks[event]
		cmd := exec.Command("sh", "-c", groups[len(groups)-1].Hooks[0].Command)
		cmd.Env = []string{"HOME=" + home.Dir}
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"transcript_path":%q}`, event, transcript))
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", event, err, output)
		}
		return string(output)
	}
	fire("SessionEnd") // there is no transcript yet
	write(t, transcript, `{"type":"queue-operation","sessionId":"s"}`+"\n")
	fire("SessionEnd") // nor anything said in it
	lines := ""
	for i := range 12 {
		lines += fmt.Sprintf(`{"type":"user","uuid":"u%d","sessionId":"s","timestamp":"2026-01-01T10:00:%02dZ","message":{"role":"user","content":"turn %d"}}`+"\n", i, i, i)
	}
	write(t, transcript, lines)
	if output := fire("Stop") + fire("SessionEnd"); output != "" {
		t.Errorf("capturing printed %q", output)
	}
	mustHold(t, home.Must("status"), "12 from claude-code")
	mustHold(t, fire("SessionStart"), "do not call captureMessage", "turn 11")

	home.Must("call", "writeMindFileWhole", `{"filename":"model.md","content":"`+strings.Repeat(`a long note\n`, 1500)+`"}`)
	if briefing := fire("SessionStart"); len(briefing) > 10_000 || !strings.Contains(briefing, "getContext for the rest") {
		t.Errorf("a long briefing has %d bytes", len(briefing))
	}
	home.Must("connect", "claude-code", "--remove")
	if got := read(t, settings); strings.Join(strings.Fields(got), "") != strings.Join(strings.Fields(theirs), "") {
		t.Errorf("left behind:\n%s", got)
	}
}
