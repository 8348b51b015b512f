package mindscape

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/test/harness"
	"mycelium/test/mindscape/planted"
)

const secret = "zanzibarx"

// withSecret returns messages of which the last three are alike, and say little but the secret.
func withSecret() []planted.Message {
	world := planted.New(1, 16, 9, 2)
	world.Noise = 0.3
	messages := slices.DeleteFunc(world.History(90, monday.AddDate(0, 0, -21), monday), func(m planted.Message) bool {
		return m.Topic == 8
	})
	for i := range 8 {
		m := world.Message(8, monday)
		if i > 0 {
			m.Vector = messages[len(messages)-1].Vector
		}
		if m.Content = "harbour, ferry"; i >= 5 {
			m.Content = "Zanzibarx, " + secret + ", " + secret + ", harbour"
		}
		messages = append(messages, m)
	}
	return messages
}

// pagesWith counts the pages of the vault that hold text once decrypted.
func (h home) pagesWith(text string) (pages int) {
	key, _ := keys.Parse(harness.Key)
	file, err := sealedfs.Open(filepath.Join(h.Data, "mycelium.db"),
		sealedfs.Keys{Master: key, System: key.System()}, false)
	if err == nil {
		err = errors.Join(file.Pages(func(p sealedfs.Page) error {
			if bytes.Contains(p.Data, []byte(text)) {
				pages++
			}
			return p.Err
		}), file.Close())
	}
	if err != nil {
		h.T.Fatal(err)
	}
	return pages
}

// withdraw forgets a message, or marks it sensitive.
func (h home) withdraw(tool string, m planted.Message) {
	h.T.Helper()
	arguments := args{"type": "message", "id": m.ID}
	if tool == "mark" {
		arguments["sensitive"] = true
	}
	h.call(tool, arguments)
}

func TestWithdrawnMessagesLeaveNoWord(t *testing.T) {
	for _, tool := range []string{"forget", "mark"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			messages := withSecret()
			h, holders := mapped(t, messages), messages[len(messages)-3:]
			withdraw := func(m planted.Message) { h.withdraw(tool, m) }
			names := func() string {
				return h.territories() + h.call("searchMindscape", args{"scope": "themes"}) + h.call("mindscape", nil)
			}
			expect(t, names(), "**harbour, ferry, "+secret+"**")

			withdraw(holders[0])
			expect(t, h.call("mindscape", args{"view": "territory", "territory": secret}), "![message:"+holders[0].ID+
				"]", "[message:"+holders[1].ID+"]")
			withdraw(holders[1])
			expect(t, names(), "!"+secret, "**harbour, ferry**")
			if h.pagesWith(secret) == 0 {
				t.Error("the search of pages misses the message that is left")
			}
			withdraw(holders[2])
			expect(t, h.everything(), "!"+secret, "!omits")
			expect(t, h.call("mindscape", args{"view": "territory", "territory": "ferry"}), map[string]string{
				"forget": "; 5 messages", "mark": "; 8 messages",
			}[tool])
			if pages := h.pagesWith(secret); tool == "forget" && pages > 0 {
				t.Errorf("%d pages still hold the word", pages)
			}
			h.Must("enrich")
			expect(t, h.everything(), "!"+secret)
		})
	}
}

func TestTheBridgesMessagesNameNothing(t *testing.T) {
	t.Parallel()
	messages := withSecret()
	for i := range 3 {
		messages[len(messages)-1-i].Source = memory.SourceMuse
	}
	expect(t, mapped(t, messages).everything(), "!"+secret, "**ferry, harbour**")
}

func TestForgettingEmptiesATerritoryAndThenTheMap(t *testing.T) {
	t.Parallel()
	messages := withSecret()[30:]
	h := mapped(t, messages)
	for i, m := range slices.Backward(messages) {
		if h.call("forget", args{"type": "message", "id": m.ID}); i == len(messages)-8 {
			expect(t, h.everything(), "!harbour", "!omits")
		}
	}
	expect(t, h.everything(), "not ready", "!Mapped")
	// New messages take the numbers of forgotten ones, but not their territories' ids.
	again := withSecret()
	for i := range again {
		again[i].ID += "again"
	}
	h.add(again)
	expect(t, h.territories(), secret, "!(territory 1)")
	h.Must("check")
}
