package claudecode_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/formats/claudecode"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/importer"
)

// codeLine returns a line of a transcript, with any further members.
func codeLine(kind, id string, second int, content string, members ...string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"parentUuid":null,"sessionId":"s","cwd":"/src/kiln",`+
		`"timestamp":"2025-01-01T00:00:%02dZ",%s"message":{"id":"shared","content":%s}}`+"\n",
		kind, id, second, strings.Join(append(members, ""), ","), content)
}

var codeSession = codeLine("user", "1", 1, `[{"type":"text","text":"<ide_opened_file>a.go</ide_opened_file>"},`+
	`{"type":"text","text":"<system-reminder>x</system-reminder>\nfix it"}]`) +
	codeLine("assistant", "2", 3, `[{"type":"thinking","thinking":"hm"},{"type":"text","text":"looking"}]`) +
	codeLine("user", "3", 4, `[{"type":"tool_result","content":[{"type":"text","text":"output"}]}]`) +
	codeLine("assistant", "4", 2, `[{"type":"text","text":"fixed"}]`) +
	codeLine("assistant", "4", 2, `"a repeat"`) +
	codeLine("user", "5", 5, `"caveat"`, `"isMeta":true`) +
	codeLine("user", "6", 5, `"to a subagent"`, `"isSidechain":true`) +
	codeLine("user", "7", 5, `"so far"`, `"isCompactSummary":true`) +
	codeLine("user", "8", 5, `"<command-name>/clear</command-name>"`) +
	codeLine("user", "9", 5, `[{"type":"text","text":"[Request interrupted by user]"}]`) +
	codeLine("attachment", "10", 6, `null`, `"attachment":{"type":"queued_command","prompt":"and test it"}`) +
	codeLine("attachment", "11", 6, `null`, `"attachment":{"type":"queued_command","prompt":"from an agent",`+
		`"origin":{"kind":"peer"}}`) +
	`{"type":"ai-title","sessionId":"s","aiTitle":"Kiln repair"}` + "\n"

func TestTranscriptKeepsOnlySpeech(t *testing.T) {
	got := ReadText(t, codeSession)
	got.WantTexts(t, "fix it", "looking", "fixed", "and test it")
	got.WantNotes(t)
	if m := got.Messages[0]; m.Title != "Kiln repair" || m.Conversation != "s" ||
		m.Metadata != `{"folder":"/src/kiln"}` {
		t.Errorf("got %+v", m)
	}
	if m := got.Messages[2]; m.Time.Unix() != Epoch+2 || m.Position.Unix() != Epoch+3 || m.Title != "" {
		t.Errorf("got %+v", m)
	}
	resumed := ReadText(t, strings.ReplaceAll(codeSession, `"sessionId":"s"`, `"sessionId":"next"`))
	if resumed.Messages[0].ID != got.Messages[0].ID {
		t.Error("a resumed session would repeat its history")
	}
}

func TestTranscriptSurvivesBadLines(t *testing.T) {
	cut := codeLine("user", "0", 0, `"lost"`)[:15]
	long := codeLine("user", "2", 2, `[{"type":"tool_result","content":"`+strings.Repeat("x", 13<<20)+`"}]`)
	got := ReadText(t, cut+"\r\n"+codeLine("user", "1", 1, `"one"`)+long+"42\n"+`{"a":b}`+"\n"+
		codeLine("user", "3", 3, `"two"`)+cut)
	got.WantTexts(t, "one", "two")
	got.WantNotes(t, "line 1 is cut short", "line 4 is not a JSON object", "line 5 is not valid JSON",
		"line 7 is cut short")
	if got.Report.Damaged() {
		t.Error("a session that is still being written is not damaged")
	}
}

func TestTranscriptMayHoldNoConversation(t *testing.T) {
	ReadText(t, `{"type":"summary","summary":"Elsewhere","leafUuid":"x"}`).WantTexts(t)
	if _, err := formats.All.Read(t.Context(), []string{Write(t, t.TempDir(), "a", "")}, &Result{},
		importer.Options{AllowNothing: true}); err != nil {
		t.Error(err)
	}
}

func TestOnlyThePersonsWordsAreTheirs(t *testing.T) {
	const (
		refused = `[{"type":"tool_result","is_error":true,` +
			`"content":"The user doesn't want to proceed with this tool use. `
		reason                 = `To tell you how to proceed, the user said:\nkeep it`
		program, agents, tools = "text written by Claude Code", "messages of other agents", "tool calls and results"
	)
	for name, tc := range map[string]struct{ content, members, want, leftOut string }{
		"teammate":         {`"<teammate-message teammate_id=\"a\">done</teammate-message>"`, "", "", agents},
		"peer":             {`"Another Claude session sent a message:\n<cross-session-message>hi"`, "", "", agents},
		"new wrapper":      {`"<wake-up at=\"9\">go on</wake-up>"`, "", "", program},
		"new origin":       {`"go on"`, `"origin":{"kind":"timer"}`, "", program},
		"typed markup":     {`"<my-tag>hi</my-tag>"`, `"origin":{"kind":"human"}`, "<my-tag>hi</my-tag>", ""},
		"about markup":     {`"<my-tag> is broken"`, "", "<my-tag> is broken", ""},
		"reminder after":   {`"fix it\n<system-reminder>x</system-reminder>"`, "", "fix it", ""},
		"arguments":        {`"<command-name>/a</command-name><command-args>b c</command-args>"`, "", "b c", ""},
		"bare command":     {`"<command-name>/a</command-name>"`, "", "", "commands without words"},
		"shell":            {`"<bash-input>ls</bash-input>"`, "", "!ls", ""},
		"rejection":        {refused + reason + `\n\nNote: The user's next message may correct."}]`, "", "keep it", ""},
		"bare rejection":   {refused + `STOP what you are doing."}]`, "", "", tools},
		"quoted rejection": {strings.Replace(refused, "true", "false", 1) + reason + `"}]`, "", "", tools},
		"answers": {`[{"type":"tool_result","content":"answered"}]`,
			`"toolUseResult":{"questions":[{}],"answers":{"Which?":"the blue one"}}`, "the blue one", tools},
	} {
		t.Run(name, func(t *testing.T) {
			got := ReadText(t, codeLine("user", "1", 1, tc.content, cmp.Or(tc.members, `"isMeta":false`)))
			if tc.want == "" {
				got.WantTexts(t)
			} else if got.WantTexts(t, tc.want); got.Messages[0].Role != "user" {
				t.Errorf("got %+v", got.Messages)
			}
			if tc.leftOut == "" {
				got.WantLeftOut(t, nil)
			} else {
				got.WantLeftOut(t, map[string]int{tc.leftOut: 1})
			}
		})
	}
}

func FuzzClaudeCode(f *testing.F) {
	Fuzz(f, claudecode.Formats[0], codeSession)
}
