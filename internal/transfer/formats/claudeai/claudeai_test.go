package claudeai_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/claudeai"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/importer"
)

func TestClaudeText(t *testing.T) {
	placeholder := "\n```\nThis block is not supported on your current device yet.\n```\n"
	for name, tc := range map[string]struct{ members, want string }{
		"both fields": {`"text":"once","content":[{"type":"text","text":"once"}]`, "once"},
		"only blocks": {`"text":"","content":[{"type":"text","text":"one"},{"type":"tool_use"},{"type":"text",` +
			`"text":"two"}]`, "one\n\ntwo"},
		"only text":      {`"text":"plain"`, "plain"},
		"blank blocks":   {`"text":"plain","content":[{"type":"text","text":" "}]`, "plain"},
		"string content": {`"text":7,"content":"plain"`, "plain"},
		"mistyped":       {`"text":"plain","content":{},"attachments":3,"files":"x"`, "plain"},
		"not speech": {`"content":[{"type":"thinking","thinking":"hm"},{"type":"token_budget"},` +
			`{"type":"tool_result","content":[{"type":"text","text":"output"}]}]`, ""},
		"thinking and a placeholder in text": {`"text":` + Encode(t, "hm"+placeholder) +
			`,"content":[{"type":"thinking","thinking":"hm"}]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := ReadText(t, ClaudeChat("c", ClaudeSays("q", "human", 1, `"text":"question"`),
				ClaudeSays("a", "assistant", 2, tc.members)))
			if tc.want == "" {
				got.WantTexts(t, "question")
			} else {
				got.WantTexts(t, "question", tc.want)
			}
			got.WantNotes(t)
		})
	}
}

const rootParent = "00000000-0000-4000-8000-000000000000"

func TestClaudeBranch(t *testing.T) {
	says := func(id, parent string, second int) string {
		return ClaudeSays(id, "human", second, fmt.Sprintf(`"text":%q,"parent_message_uuid":%q`, id, parent))
	}
	for name, tc := range map[string]struct {
		messages []string
		want     string
	}{
		"array order without parents": {[]string{says("a", "", 9), says("b", "", 1), says("c", "", 5)}, "a b c"},
		"newest leaf": {[]string{says("a", rootParent, 1), says("new", "a", 9), says("old", "a", 2),
			says("on", "old", 3)}, "a new ~old ~on"},
		"edited first message": {[]string{says("old", rootParent, 1), says("x", "old", 2),
			says("new", rootParent, 3)}, "new ~old ~x"},
		"parents begin midway": {[]string{says("a", "", 1), says("b", "", 2), says("c", "b", 3)}, "a b c"},
		"lost message":         {[]string{says("a", rootParent, 1), says("c", "b", 3)}, "a c"},
		"cycle":                {[]string{says("a", "b", 1), says("b", "a", 2)}, "a b"},
		"repeated message":     {[]string{says("a", "", 1), says("a", "", 1), says("b", "", 2)}, "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			ReadText(t, Array(ClaudeChat("c", tc.messages...))).WantTexts(t, strings.Fields(tc.want)...)
		})
	}
}

func TestClaudeBadRecords(t *testing.T) {
	got := ReadText(t, Array(`{"uuid":"x","name":"Secret"}`, "null", ClaudeChat("empty"), ClaudeChat("c",
		ClaudeSays("a", "human", 1, `"text":"question"`), "7", ClaudeSays("b", "robot", 2, `"text":"beep"`),
		ClaudeSays("c", "assistant", 3, `"content":[{"type":"song","text":"la"}]`),
		ClaudeSays("d", "assistant", 4, `"text":"answer"`))))
	got.WantTexts(t, "question", "answer")
	got.WantNotes(t, "conversation 1 has no chat_messages", "conversation 2 is not a JSON object",
		"conversation 4, message 2 is not a JSON object",
		"conversation 4, message 3 has a sender that is neither human nor assistant",
		"conversation 4, message 4 has an unknown type of content")
	if f := got.Report.Files[0]; f.Conversations != 1 || f.Empty != 1 || f.Skipped != 5 || got.Report.Damaged() {
		t.Errorf("got %+v", f)
	}
}

func TestClaudeAttachments(t *testing.T) {
	names := []string{"notes.txt", "notes.txt", "notes.txt (2)", "", "..", "a/../b\n", strings.Repeat("é", 300)}
	var files []string
	for _, name := range names {
		files = append(files, `{"file_name":`+Encode(t, name)+`,"extracted_content":"body"}`)
	}
	got := ReadText(t, ClaudeChat("c",
		ClaudeSays("a", "human", 1, `"text":"","attachments":`+Array(files...)),
		ClaudeSays("b", "human", 2, `"text":"and this","attachments":[{"file_name":"empty.txt"}],`+
			`"files":[{"file_name":"cat.png"}]`)))
	var want []memory.Document
	for _, name := range []string{"notes.txt", "notes.txt (2)", "notes.txt (2) (2)", "attachment", "attachment (2)",
		"a_.._b_", strings.Repeat("é", 150)} {
		path := "claude/attachments/claude-" + importer.Digest(10, "c") + importer.Digest(8, "a") + "/" + name
		want = append(want, memory.Document{Path: path, Title: name, Content: "body", Created: At(1), Updated: At(1)})
	}
	if diff := cmp.Diff(want, got.Documents); diff != "" {
		t.Error(diff)
	}
	got.WantTexts(t, "and this")
	if m := got.Messages[0]; m.Title != "About c" || m.Source != "claude" ||
		m.Metadata != `{"files":["empty.txt","cat.png"]}` {
		t.Errorf("got %+v", m)
	}
}

var artifactChat = ClaudeChat("c",
	ClaudeSays("1", "assistant", 1, `"content":[{"type":"text","text":"here"},{"type":"tool_use","name":"artifacts",`+
		`"input":{"id":"poem","command":"create","title":"Kiln song","content":"red red clay"}}]`),
	ClaudeSays("2", "assistant", 2, `"content":[{"type":"tool_use","name":"artifacts","input":{"id":"poem",`+
		`"command":"update","old_str":"red","new_str":"wet"}},`+
		`{"type":"tool_use","name":"create_file","input":{"path":"/out/a.py","file_text":"print(1)"}},`+
		`{"type":"tool_use","name":"str_replace","input":{"path":"/out/a.py","old_str":"2","new_str":"3"}},`+
		`{"type":"tool_use","name":"web_search","input":{"content":"no"}}]`))

func TestArtifacts(t *testing.T) {
	got := ReadText(t, artifactChat)
	got.WantTexts(t, "here")
	got.WantDocuments(t, "Kiln song: wet red clay", "a.py: print(1)")
	got.WantNotes(t, "conversation 1, artifact 2 has an edit that does not match its text, and is kept without it")
}

const (
	projectsFile = `[{"uuid":"p","name":"Kiln","description":"Pots","prompt_template":"Be brief",` +
		`"docs":[{"filename":"a.md","content":"one"},{"filename":"a.md","content":"two"},{"filename":"b"}]}]`
	memoriesFile = `[{"conversations_memory":"Likes clay","project_memories":{"p":"Cone 6"},` +
		`"memory_files":[{"path":"/people/bo.md","content":"A potter"}]}]`
)

func TestProjectsAndMemories(t *testing.T) {
	projects, memories := ReadText(t, projectsFile), ReadText(t, memoriesFile)
	projects.WantDocuments(t, "Kiln: # Kiln\n\nPots\n\n## Instructions\n\nBe brief", "a.md: one", "a.md (2): two")
	memories.WantDocuments(t, "Claude's memory: Likes clay", "Claude's memory of a project: Cone 6",
		"Claude's memory: people_bo.md: A potter")
	if a, b := projects.Documents[0].Path, memories.Documents[1].Path; filepath.Dir(a) != filepath.Dir(b) {
		t.Errorf("%s is not beside %s", b, a)
	}
}

func FuzzConversations(f *testing.F) {
	Fuzz(f, claudeai.Formats[0], artifactChat, ClaudeChat("",
		ClaudeSays("a", "human", 1, `"text":"hi","attachments":[{"file_name":"a/b","extracted_content":"x"}]`),
		ClaudeSays("b", "assistant", 0, `"parent_message_uuid":"a","content":[{"type":"text","text":"ho"}]`)))
}

func FuzzProjects(f *testing.F) {
	Fuzz(f, claudeai.Formats[1], projectsFile)
}

func FuzzMemories(f *testing.F) {
	Fuzz(f, claudeai.Formats[2], memoriesFile)
}
