package vault

import (
	"fmt"
	"testing"

	"mycelium/internal/memory"
)

// formatOne makes a vault of format 1 with rows that its migration must change.
func formatOne(t *testing.T) (path string) {
	path = newPath(t)
	old, err := openFormat(t.Context(), path, testOptions, migrations()[:1])
	ok(t, err)
	ok(t, old.writer.transact(t.Context(), "BEGIN IMMEDIATE", func(tx *tx) error {
		return tx.conn.Exec(`
			INSERT INTO speakers VALUES (1, 'chatgpt', 'user', '', '', 3), (2, 'muse', 'user', 'bridge', '', 1);
			INSERT INTO conversations VALUES (1, 'given'), (2, 'made'), (3, 'private');
			INSERT INTO messages VALUES
				(1, 'a', 1, 1, 1000, 1000, 0, 0, 'Kiln repair', '{"folder":"/src/kiln"}', 'It cracked'),
				(2, 'b', 2, 1, 2000, 2000, 0, 0, 'My door code…', '', char(10) || 'My door' || char(10) || 'code is 4471'),
				(3, 'c', 3, 1, 3000, 3000, 0, 1, 'Biopsy', '', 'The results'),
				(4, 'd', 0, 2, 4000, 4000, 0, 0, '', '', 'From a stranger');
			INSERT INTO facts VALUES
				(1, 'identity/home city', 'identity', 'Home city', 'stated', 1000, 1000, 0, 1, 'Berlin'),
				(2, 'identity/home_city', 'identity', 'home_city', 'stated', 2000, 2000, 1, 0, 'Lisbon');
			INSERT INTO documents VALUES (1, 'states/dreams', 1, 1000, 1000, 0, 1, '', '', '', '', 'A dream');
			INSERT INTO mind_files VALUES (1, 'dreams.md', '', 1000, 'A dream')`)
	}))
	ok(t, old.Close())
	return path
}

func TestFormatOneIsCorrectedAsItMigrates(t *testing.T) {
	path := formatOne(t)
	v := open(t, path)
	for _, id := range []string{"a", "b"} {
		write(t, v, func(w *Writer) {
			thread := w.Message(Handle{memory.KindMessage,
				w.num("SELECT num FROM messages WHERE id = ?", id)}).Conversation
			addMessage(t, w, memory.Message{ID: id + "2", Conversation: thread, Content: "Later"})
		})
		_, err := v.Forget(t.Context(), memory.Owner, Named(memory.Ref{Kind: memory.KindMessage, ID: id}))
		ok(t, err)
	}
	ok(t, v.Read(t.Context(), memory.Assistant, func(r *Reader) error {
		var conversations []string
		for h := range r.Conversations(ConversationFilter{}) {
			c := r.Conversation(h)
			conversations = append(conversations, c.ID+": "+c.Title+c.Project)
		}
		facts := r.Asking(true).Facts()
		fact := r.factRecord(facts[0])
		got := fmt.Sprint(conversations, len(facts), fact.Value, fact.Past[0].Value, fact.Marks,
			len(r.MindFiles()), len(r.Unasked().RecentMessages(9)))
		if want := fmt.Sprint([]string{"made: Later", "given: Kiln repair/src/kiln"}, 1, "Lisbon", "Berlin",
			memory.Marks{Pinned: true, Sensitive: true}, 0, 2); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		return nil
	}))
	if found := problems(t, path); found != nil {
		t.Error(found)
	}
}
