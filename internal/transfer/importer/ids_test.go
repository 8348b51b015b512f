package importer

import (
	"strings"
	"testing"
)

// Vaults hold these ids, so a change would import everything a second time.
func TestIDIsFrozen(t *testing.T) {
	if got := readText(t, oneLiner("c", "hello")).messages[0].ID; got != "chatgpt-xcu7cnsissord7dvxh" {
		t.Errorf("got %s", got)
	}
}

func TestLongerExportKeepsIDs(t *testing.T) {
	question, answer := gptSays("q", "root", "user", 1, "question"), gptSays("a", "q", "assistant", 2, "answer")
	yes := claudeSays("", "human", 1, `"text":"yes"`)
	renamed := func(s string) string { return strings.Replace(s, "About", "Renamed", 1) }
	for _, id := range []string{"c", "", "two\nlines", strings.Repeat("x", 300)} {
		for _, exports := range [][2]string{
			{gptChat(id, "q", question), gptChat(id, "a", question, answer)},
			{claudeChat(id, yes, yes), claudeChat(id, yes, yes, yes)},
		} {
			before, after := readText(t, exports[0]).messages, readText(t, renamed(exports[1])).messages
			if len(after) != len(before)+1 {
				t.Fatalf("id %q: got %d then %d messages", id, len(before), len(after))
			}
			for i, m := range before {
				if m.ID != after[i].ID || m.Conversation != after[i].Conversation || m.Conversation == "" {
					t.Errorf("id %q: %+v became %+v", id, m, after[i])
				}
			}
		}
	}
}

func TestIDsAreUnique(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a", array(oneLiner("c", "one"), oneLiner("d", "one"), oneLiner("", "one"), oneLiner("", "two")))
	write(t, dir, "b", claudeChat("c", claudeSays("u", "human", 1, `"text":"one"`), claudeSays("u", "human", 1, `"text":"two"`)))
	ids := map[string]bool{}
	for _, m := range mustRead(t, dir).messages {
		ids[m.ID] = true
	}
	if len(ids) != 6 {
		t.Errorf("got ids %v, want 6", ids)
	}
}
