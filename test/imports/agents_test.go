package imports

import (
	"fmt"
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/test/harness"
)

const (
	codexSession = `{"timestamp":"2025-01-01T00:00:00Z","type":"session_meta","payload":{"id":"c"}}
{"timestamp":"2025-01-01T00:00:01Z","type":"event_msg","payload":{"type":"task_started","turn_id":"t"}}
{"timestamp":"2025-01-01T00:00:01Z","type":"response_item","payload":{"type":"message","role":"user",` +
		`"content":[{"type":"input_text","text":"Open: a.go\n## My request for Codex:\nfire the kiln\n"}]}}
{"timestamp":"2025-01-01T00:00:05Z","type":"response_item","payload":{"type":"message","role":"assistant",` +
		`"content":[{"type":"output_text","text":"Fired."}]}}
`
	geminiSession = `{"sessionId":"g","projectHash":"p","startTime":"2025-01-01T00:00:00Z"}
{"id":"1","timestamp":"2025-01-01T00:00:01Z","type":"user","content":"<hook_context>x</hook_context>\n\nmix the glaze"}
{"id":"2","timestamp":"2025-01-01T00:00:05Z","type":"gemini","content":"Mixed."}
`
)

func TestTurnsThatAHookCapturedAreNotImportedAgain(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.Must("init")
	codex, gemini := write(home, "rollout.jsonl", codexSession), write(home, "session.jsonl", geminiSession)
	for event, client := range map[string]string{
		`"UserPromptSubmit","session_id":"c","turn_id":"t","prompt":"fire the kiln"`: "codex",
		`"Stop","session_id":"c","turn_id":"t","last_assistant_message":"Fired."`:    "codex",
		fmt.Sprintf(`"AfterAgent","session_id":"g","transcript_path":%q`, gemini):    "gemini",
	} {
		equal(t, event, home.Run(`{"hook_event_name":`+event+`}`, "hook", client).Stderr, "")
	}
	equal(t, "import", imported(home, codex, gemini).Messages, memory.Tally{Duplicate: 4})
}

func TestWatchFollowsGrowingSessions(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	write(home, "logs/rollout.jsonl", codexSession[:strings.Index(codexSession, "Fired")])
	write(home, "logs/session.jsonl", geminiSession[:strings.Index(geminiSession, "Mixed")])
	watcher := home.Start("import", "--watch", "logs")
	eventually(t, "the first round", func() bool { return strings.Contains(watcher.Log(), "Watching") })
	has(t, home.Must("status"), "1 from codex", "1 from gemini-cli")
	write(home, "logs/rollout.jsonl", codexSession)
	write(home, "logs/session.jsonl", geminiSession)
	eventually(t, "the replies", func() bool {
		status := home.Must("status")
		return strings.Contains(status, "2 from codex") && strings.Contains(status, "2 from gemini-cli")
	})
	watcher.Stop()
	equal(t, "again", imported(home, "logs").Messages, memory.Tally{Duplicate: 4})
}
