package chat_test

import (
	"strings"
	"testing"

	. "mycelium/internal/transfer/formats/formattest"
)

// Vaults hold these ids, so a change would import everything a second time.
func TestIDIsFrozen(t *testing.T) {
	if got := ReadText(t, OneLiner("c", "hello")).Messages[0].ID; got != "chatgpt-xcu7cnsissord7dvxh" {
		t.Errorf("got %s", got)
	}
}

func TestLongerExportKeepsIDs(t *testing.T) {
	question, answer := GPTSays("q", "root", "user", 1, "question"), GPTSays("a", "q", "assistant", 2, "answer")
	yes := ClaudeSays("", "human", 1, `"text":"yes"`)
	renamed := func(s string) string { return strings.Replace(s, "About", "Renamed", 1) }
	for _, id := range []string{"c", "", "two\nlines", strings.Repeat("x", 300)} {
		for _, exports := range [][2]string{
			{GPTChat(id, "q", question), GPTChat(id, "a", question, answer)},
			{ClaudeChat(id, yes, yes), ClaudeChat(id, yes, yes, yes)},
		} {
			before, after := ReadText(t, exports[0]).Messages, ReadText(t, renamed(exports[1])).Messages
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
	Write(t, dir, "a", Array(OneLiner("c", "one"), OneLiner("d", "one"), OneLiner("", "one"), OneLiner("", "two")))
	Write(t, dir, "b", ClaudeChat("c", ClaudeSays("u", "human", 1, `"text":"one"`),
		ClaudeSays("u", "human", 1, `"text":"two"`)))
	ids := map[string]bool{}
	for _, m := range MustRead(t, dir).Messages {
		ids[m.ID] = true
	}
	if len(ids) != 6 {
		t.Errorf("got ids %v, want 6", ids)
	}
}
