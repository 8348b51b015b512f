package sink

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

func (r *rig) markAll(s vault.Selection) {
	r.change(func(w *vault.Writer) error {
		w.Mark(vault.MarkChange{Sensitive: new(true)}, w.Select(s)...)
		return nil
	})
}

func TestTheFileOfASensitiveChatIsForgottenWithIt(t *testing.T) {
	r := newRig(t)
	r.imports(r.write("WhatsApp Chat with Ana.txt", "13/01/2024, 10:00 - Ana: hello", "13/01/2024, 10:01 - Bo: hi"))
	chat := vault.Selection{Conversation: r.conversations()[0].ID}
	r.markAll(chat)
	r.forgetAll(chat)
	for _, record := range r.records() {
		if i, ok := record.(*memory.Import); ok && strings.Contains(strings.Join(i.Files, ""), "Ana") {
			t.Errorf("the import still names %q", i.Files)
		}
	}
}

func TestWhatWasWrittenInAConversationGoesWithIt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	export := func(artifacts ...string) string {
		var chats []string
		for _, id := range []string{"a", "b"} {
			blocks := `{"type":"text","text":"here"}`
			for _, name := range artifacts {
				blocks += fmt.Sprintf(`,{"type":"tool_use","name":"artifacts","input":
					{"command":"create","id":%q,"title":%[1]q,"content":"%s %[1]s"}}`, name, id)
			}
			chats = append(chats, fmt.Sprintf(`{"uuid":%q,"name":"Talk","created_at":"2025-02-01T09:00:00Z",
				"chat_messages":[{"uuid":"m","sender":"assistant","content":[%s]}]}`, id, blocks))
		}
		return r.write("conversations.json", "["+strings.Join(chats, ",")+"]")
	}
	documents := func(want ...string) {
		t.Helper()
		var got []string
		for _, record := range r.records() {
			if d, ok := record.(*memory.Document); ok {
				got = append(got, fmt.Sprint(d.Content, " ", d.Sensitive))
			}
		}
		slices.Sort(got)
		r.same("documents", got, want)
	}
	r.imports(export("will"))
	r.markAll(vault.Selection{Conversation: "a"})
	r.imports(export("will", "plan"))
	documents("a plan true", "a will true", "b plan false", "b will false")
	r.forgetAll(vault.Selection{Conversation: "a"})
	r.imports(export("will", "plan", "poem"))
	documents("b plan false", "b poem false", "b will false")
}
