package geminicli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/transfer/formats"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/geminicli"
	"mycelium/test/samples"
)

const headerFields = `"sessionId":"g1","projectHash":"ab","startTime":"2025-01-01T00:00:00Z"`

func says(id int, kind, content string) string {
	return fmt.Sprintf(`{"id":"m%d","timestamp":%q,"type":%q,"content":%s}`, id, At(id).Format(time.RFC3339),
		kind, content)
}

func lines(records ...string) string {
	return "{" + headerFields + "}\n" + strings.Join(records, "\n") + "\n"
}

var session = lines(
	says(1, "user", `[{"text":"<session_context>This is it</session_context>"}]`),
	says(2, "user", `[{"text":"read @a.go"},{"text":"\n--- Content from referenced files ---"},{"text":"package a"}]`),
	says(3, "gemini", `""`),
	says(3, "gemini", `[{"text":"hm","thought":true},{"text":"It is "},{"text":"empty."},{"functionCall":{}}]`),
	says(4, "user", `[{"functionResponse":{"name":"ls"}}]`),
	says(5, "info", `"Update available"`),
	says(6, "user", `"/help"`),
	says(7, "user", `"Expanded prompt","displayContent":{"text":"delete it"}`),
	says(8, "gemini", `"Deleted."`),
	`{"$rewindTo":"m7"}`,
	says(9, "user", `[{"text":"/etc/hosts is wrong"},{"text":"<hook_context>a briefing</hook_context>"}]`),
	`{"$set":{"summary":"Tidying"}}`,
)

func TestSession(t *testing.T) {
	dir := t.TempDir()
	Write(t, dir, "kiln/.project_root", "/home/ana/kiln\n")
	Write(t, dir, "kiln/chats/session-1.jsonl", session)
	Write(t, dir, "kiln/logs.json",
		`[{"sessionId":"g1","messageId":0,"type":"user","message":"delete it","timestamp":"2025-01-01T00:00:07Z"}]`)
	got := MustRead(t, dir)
	got.WantTranscript(t, "user: read @a.go", "assistant: It is empty.", "~user: delete it", "~assistant: Deleted.",
		"user: /etc/hosts is wrong")
	got.WantCounted(t, map[string]int{
		"instructions and context": 1, "tool calls and results": 1, "notices": 1, "slash commands": 1,
		"lists of past prompts": 1,
	})
	if m := got.Messages[0]; m.Title != "Tidying" || m.Conversation != "g1" || m.Source != "gemini-cli" ||
		m.Metadata != `{"folder":"/home/ana/kiln"}` || !m.Time.Equal(At(2)) {
		t.Errorf("got %+v", m)
	}
}

func TestGrowingFileKeepsItsIDs(t *testing.T) {
	whole := ReadText(t, session).IDs()
	for n := len(headerFields) + 3; n < len(session); n += 11 {
		got, report := ReadBytes(t, formats.All, []byte(session[:n]))
		isNew := func(id string) bool { return !slices.Contains(whole, id) }
		if ids := got.IDs(); slices.ContainsFunc(ids, isNew) || report.Damage != nil {
			t.Fatalf("cut at %d: got %q, %+v", n, ids, report)
		}
	}
}

func TestResumedSessionKeepsItsIDs(t *testing.T) {
	ask, answer := says(1, "user", `"hi"`), says(2, "gemini", `"hello"`)
	old := ReadText(t, "{\n"+headerFields+`,"messages":`+Array(ask, answer)+"}")
	old.WantTranscript(t, "user: hi", "assistant: hello")
	ReadText(t, lines(ask, answer)).WantSameIDs(t, old)
}

func TestReplacedList(t *testing.T) {
	a, b, c := says(1, "user", `"one"`), says(2, "gemini", `"two"`), says(3, "user", `"three"`)
	set := func(list ...string) string { return `{"$set":{"messages":` + Array(list...) + `}}` }
	for _, summary := range []string{`"<state_snapshot>They count.</state_snapshot>"`, `"They count."`} {
		ReadText(t, lines(a, b, c, set(says(4, "user", summary),
			says(5, "gemini", `"Got it. Thanks for the additional context!"`), says(6, "user", `"three"`)),
		)).WantTranscript(t, "user: one", "assistant: two", "user: three")
	}
	ReadText(t, lines(set(a), b, c, set(a, b))).WantTranscript(t, "user: one", "assistant: two", "~user: three")
}

func TestSubagentIsNotThePerson(t *testing.T) {
	got := ReadText(t, "{"+headerFields+`,"kind":"subagent"}`+"\n"+says(1, "user", `"search"`))
	got.WantTranscript(t)
	got.WantCounted(t, map[string]int{"messages of subagents": 1})
}

const saved = `[{"role":"user","parts":[{"text":"This is the Gemini CLI. We are setting up."}]},
{"role":"model","parts":[{"text":"Got it. Thanks for the context!"}]},
{"role":"user","parts":[{"text":"hi"}]},{"role":"model","parts":[{"text":"hello"}]}]`

func TestSavedChat(t *testing.T) {
	path := Write(t, t.TempDir(), "checkpoint-a.json", saved)
	if err := os.Chtimes(path, At(9), At(9)); err != nil {
		t.Fatal(err)
	}
	got := MustRead(t, path)
	got.WantTranscript(t, "user: hi", "assistant: hello")
	if m := got.Messages[0]; !m.Time.Equal(At(9)) || !strings.Contains(m.Metadata, "timeBorrowed") {
		t.Errorf("got %+v", m)
	}
	ReadText(t, `{"history":`+saved+`}`).WantSameIDs(t, got)
}

func TestSample(t *testing.T) {
	MustRead(t, filepath.Join(samples.Dir(t), "more-formats", "gemini-cli")).
		WantTranscript(t, "user: Say hello and list files.", "assistant: Hello! I listed the files.")
}

func FuzzGeminiCLI(f *testing.F) { Fuzz(f, geminicli.Formats[0], session, saved) }
