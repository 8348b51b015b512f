package sink

import (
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
