package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
)

func TestClaudeText(t *testing.T) {
	placeholder := "\n```\nThis block is not supported on your current device yet.\n```\n"
	for name, tc := range map[string]struct{ members, want string }{
		"both fields":    {`"text":"once","content":[{"type":"text","text":"once"}]`, "once"},
		"only blocks":    {`"text":"","content":[{"type":"text","text":"one"},{"type":"tool_use"},{"type":"text","text":"two"}]`, "one\n\ntwo"},
		"only text":      {`"text":"plain"`, "plain"},
		"blank blocks":   {`"text":"plain","content":[{"type":"text","text":" "}]`, "plain"},
		"string content": {`"text":7,"content":"plain"`, "plain"},
		"mistyped":       {`"text":"plain","content":{},"attachments":3,"files":"x"`, "plain"},
		"not speech": {`"content":[{"type":"thinking","thinking":"hm"},{"type":"token_budget"},` +
			`{"type":"tool_result","content":[{"type":"text","text":"output"}]}]`, ""},
		"thinking and a placeholder in text": {`"text":` + encode(t, "hm"+placeholder) + `,"content":[{"type":"thinking","thinking":"hm"}]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := readText(t, claudeChat("c", claudeSays("q", "human", 1, `"text":"question"`), claudeSays("a", "assistant", 2, tc.members)))
			if tc.want == "" {
				got.wantTexts(t, "question")
			} else {
				got.wantTexts(t, "question", tc.want)
			}
			got.wantNotes(t)
		})
	}
}

func TestClaudeBranch(t *testing.T) {
	says := func(id, parent string, second int) string {
		return claudeSays(id, "human", second, fmt.Sprintf(`"text":%q,"parent_message_uuid":%q`, id, parent))
	}
	for name, tc := range map[string]struct {
		messages []string
		want     string
	}{
		"array order without parents": {[]string{says("a", "", 9), says("b", "", 1), says("c", "", 5)}, "a b c"},
		"newest leaf":                 {[]string{says("a", claudeRoot, 1), says("new", "a", 9), says("old", "a", 2), says("on", "old", 3)}, "a new"},
		"edited first message":        {[]string{says("old", claudeRoot, 1), says("x", "old", 2), says("new", claudeRoot, 3)}, "new"},
		"parents begin midway":        {[]string{says("a", "", 1), says("b", "", 2), says("c", "b", 3)}, "a b c"},
		"lost message":                {[]string{says("a", claudeRoot, 1), says("c", "b", 3)}, "a c"},
		"cycle":                       {[]string{says("a", "b", 1), says("b", "a", 2)}, "a b"},
		"repeated message":            {[]string{says("a", "", 1), says("a", "", 1), says("b", "", 2)}, "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			readText(t, array(claudeChat("c", tc.messages...))).wantTexts(t, strings.Fields(tc.want)...)
		})
	}
}

func TestClaudeBadRecords(t *testing.T) {
	got := readText(t, array(`{"uuid":"x","name":"Secret"}`, "null", claudeChat("empty"), claudeChat("c",
		claudeSays("a", "human", 1, `"text":"question"`), "7", claudeSays("b", "robot", 2, `"text":"beep"`),
		claudeSays("c", "assistant", 3, `"content":[{"type":"song","text":"la"}]`), claudeSays("d", "assistant", 4, `"text":"answer"`))))
	got.wantTexts(t, "question", "answer")
	got.wantNotes(t, "conversation 1 has no chat_messages", "conversation 2 is not a JSON object",
		"conversation 4, message 2 is not a JSON object",
		"conversation 4, message 3 has a sender that is neither human nor assistant",
		"conversation 4, message 4 has an unknown type of content")
	if f := got.report.Files[0]; f.Conversations != 1 || f.Empty != 1 || f.Skipped != 5 || got.report.Damaged() {
		t.Errorf("got %+v", f)
	}
}

func TestClaudeAttachments(t *testing.T) {
	names := []string{"notes.txt", "notes.txt", "notes.txt (2)", "", "..", "a/../b\n", strings.Repeat("é", 300)}
	var files []string
	for _, name := range names {
		files = append(files, `{"file_name":`+encode(t, name)+`,"extracted_content":"body"}`)
	}
	got := readText(t, claudeChat("c",
		claudeSays("a", "human", 1, `"text":"","attachments":`+array(files...)),
		claudeSays("b", "human", 2, `"text":"and this","attachments":[{"file_name":"empty.txt"}],"files":[{"file_name":"cat.png"}]`)))
	var want []memory.Document
	for _, name := range []string{"notes.txt", "notes.txt (2)", "notes.txt (2) (2)", "attachment", "attachment (2)", "a_.._b_", strings.Repeat("é", 150)} {
		path := "claude/attachments/claude-" + digest(10, "c") + digest(8, "a") + "/" + name
		want = append(want, memory.Document{Path: path, Title: name, Content: "body", Created: at(1), Updated: at(1)})
	}
	if diff := cmp.Diff(want, got.documents); diff != "" {
		t.Error(diff)
	}
	got.wantTexts(t, "and this")
	if m := got.messages[0]; m.Title != "About c" || m.Source != "claude" || m.Metadata != `{"files":["empty.txt","cat.png"]}` {
		t.Errorf("got %+v", m)
	}
}
