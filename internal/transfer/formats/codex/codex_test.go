package codex_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/formats/codex"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/test/samples"
)

func line(second float64, kind, payload string) string {
	at := At(0).Add(time.Duration(second * float64(time.Second))).Format(time.RFC3339Nano)
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`+"\n", at, kind, payload)
}

func says(second float64, role string, texts ...string) string {
	var blocks []string
	for _, text := range texts {
		blocks = append(blocks, fmt.Sprintf(`{"type":"input_text","text":%q}`, text))
	}
	return line(second, "response_item", `"type":"message","role":"`+role+`","content":`+Array(blocks...))
}

func event(second float64, kind, text string) string {
	return line(second, "event_msg", fmt.Sprintf(`"type":%q,"message":%q`, kind, text))
}

var (
	header  = line(0, "session_meta", `"id":"s1","cwd":"/home/ana/kiln","source":"cli"`)
	session = header +
		says(0, "developer", "Be brief.") +
		says(0, "user", "# AGENTS.md instructions for /x\n\nUse tabs", "<environment_context>x</environment_context>") +
		line(1, "turn_context", `"cwd":"/home/ana/kiln","model":"gpt-5"`) +
		event(1, "user_message", "fix the glaze") +
		says(1.1, "user", "<image name=[Image #1]>", "</image>",
			"# Context\n\n## My request for Codex:\nfix the glaze") +
		line(2, "response_item", `"type":"reasoning","summary":[{"text":"hm"}]`) +
		line(3, "response_item", `"type":"function_call","name":"shell"`) +
		event(4, "agent_message", "Fixed.") + says(4.1, "assistant", "Fixed.") +
		says(5, "user", "<future_context>new</future_context>") +
		says(6, "user", "<my_data>7</my_data>") + event(6, "user_message", "<my_data>7</my_data>") +
		says(7, "user", "<turn_aborted>x</turn_aborted>") + says(8, "assistant", "Seven.") +
		line(9, "event_msg", `"type":"thread_rolled_back","num_turns":1`) +
		line(10, "compacted", `"replacement_history":[{"type":"message","role":"user","content":"fix the glaze"}]`) +
		says(11, "user", "go") + says(11, "user", "go")
)

func TestSession(t *testing.T) {
	home := t.TempDir()
	Write(t, home, "sessions/2025/01/01/rollout-1.jsonl", session)
	Write(t, home, "session_index.jsonl", `{"id":"s1","thread_name":"Old"}`+"\n"+`{"id":"s1","thread_name":"Glaze"}`)
	Write(t, home, "history.jsonl", `{"session_id":"s1","ts":1735689601,"text":"fix the glaze"}`)
	got := MustRead(t, home)
	got.WantTranscript(t, "user: fix the glaze", "assistant: Fixed.", "~user: <my_data>7</my_data>",
		"~assistant: Seven.", "user: go", "user: go")
	got.WantCounted(t, map[string]int{
		"instructions and context": 4, "reasoning": 1, "tool calls and results": 1, "summaries of earlier turns": 1,
		"lists of titles and past prompts": 2,
	})
	if first, reply := got.Messages[0], got.Messages[1]; first.Title != "Glaze" || first.Conversation != "s1" ||
		first.Source != "codex" || reply.Metadata != `{"model":"gpt-5","folder":"/home/ana/kiln"}` {
		t.Errorf("got %+v", got.Messages[:2])
	}
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	ReadText(t, string(packer.EncodeAll([]byte(session), nil))).WantSameIDs(t, got)
}

func TestGrowingFileKeepsItsIDs(t *testing.T) {
	whole := ReadText(t, session).IDs()
	for n := len(header); n < len(session); n += 23 {
		got, report := ReadBytes(t, formats.All, []byte(session[:n]))
		if ids := got.IDs(); !slices.Equal(ids, whole[:len(ids)]) || report.Damage != nil {
			t.Fatalf("cut at %d: got %q, %+v", n, ids, report)
		}
	}
}

func TestForkLeavesOutItsParent(t *testing.T) {
	got := ReadText(t, line(60, "session_meta", `"id":"s2","forked_from_id":"s1"`)+line(60, "session_meta",
		`"id":"s1"`)+
		says(60.01, "user", "old")+says(60.02, "assistant", "older")+says(60.2, "user", "new")+says(63,
		"assistant", "yes"))
	got.WantTranscript(t, "user: new", "assistant: yes")
	got.WantCounted(t, map[string]int{"messages copied from the session that was forked": 2})
	if got.Messages[0].Conversation != "s2" {
		t.Errorf("got %+v", got.Messages[0])
	}
}

func TestSubagentIsNotThePerson(t *testing.T) {
	got := ReadText(t, line(0, "session_meta", `"id":"s3","source":{"subagent":{"thread_spawn":{"depth":1}}}`)+
		says(1, "user", "search the tree")+says(2, "assistant", "found"))
	got.WantTranscript(t)
	got.WantCounted(t, map[string]int{"messages of subagents": 2})
}

func TestEventsAlone(t *testing.T) {
	ReadText(t, header+event(1, "user_message", "hi")+line(2, "event_msg",
		`"type":"item_completed","item":{"type":"AgentMessage","content":[{"type":"Text","text":"hello"}]}`),
	).WantTranscript(t, "user: hi", "assistant: hello")
}

const early = `{"id":"e1","timestamp":"2025-01-01T00:00:00Z","instructions":null}
{"record_type":"state"}
{"type":"message","id":null,"role":"user","content":[{"type":"input_text","text":"yes"}]}
{"type":"message","id":"m","role":"assistant","content":[{"type":"output_text","text":"Done."}]}
{"type":"message","id":null,"role":"user","content":[{"type":"input_text","text":"yes"}]}
`

func TestEarlyFile(t *testing.T) {
	got := ReadText(t, early)
	got.WantTranscript(t, "user: yes", "assistant: Done.", "user: yes")
	got.WantSameIDs(t, got)
	if m := got.Messages[2]; !m.Time.Equal(At(0)) || m.Conversation != "e1" || !strings.Contains(m.Metadata,
		"Borrowed") {
		t.Errorf("got %+v", m)
	}
}

func TestSample(t *testing.T) {
	got := MustRead(t, filepath.Join(samples.Dir(t), "more-formats", "codex"))
	want := []string{"user: Start", "assistant: Acknowledged.", "assistant: Captured multiline output."}
	for step := range 5 {
		want = append(want, fmt.Sprint("user: Step ", step+1), "assistant: Ok")
	}
	got.WantTranscript(t, want...)
	got.WantSameIDs(t, got)
}

func FuzzCodex(f *testing.F) { Fuzz(f, codex.Formats[0], session, early) }
