package vault

import (
	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// Outcome says what became of a record that was offered to the vault.
type Outcome int

// The outcomes of adding a record.
const (
	Added     Outcome = iota
	Duplicate         // its id is already stored; nothing changed
	Forgotten         // its id was forgotten, and stays so
	Updated           // it was already stored, and has changed
)

// Admission returns a test of what would become of an imported item of this
// kind, given its id or path.
func (r *Reader) Admission(kind memory.Kind) func(key string) Outcome {
	t, forgotten := tables[kind], r.tombstones(kind)
	query := "SELECT 1 FROM " + t.name + " WHERE " + t.key + " = ?"
	return func(key string) Outcome {
		switch {
		case r.int(query, key) != 0:
			return Duplicate
		case forgotten(key):
			return Forgotten
		}
		return Added
	}
}

// speaker is the fields that many messages share, stored once.
type speaker struct{ source, role, author, agent string }

// AddMessages stores and indexes messages, and says what became of each.
func (w *Writer) AddMessages(messages []memory.Message) ([]Outcome, error) {
	var (
		outcomes      = make([]Outcome, len(messages))
		admit         = w.Admission(memory.KindMessage)
		forgotten     = w.tombstones(memory.KindMessage)
		speakers      = map[speaker]uint32{}
		spoken        = map[uint32]int{}
		conversations = map[string]uint32{"": 0}
		batch         index.Batch
		arrived       = arrivals{}
	)
	for i, m := range messages {
		if err := m.Check(); err != nil {
			return nil, err
		}
		// While messages are new and need no new label, the insert alone can
		// tell a duplicate, which saves a look-up.
		_, threadKnown := conversations[m.Conversation]
		label := speaker{m.Source, m.Role, m.Author, m.Agent}
		if i == 0 || outcomes[i-1] != Added || !threadKnown || speakers[label] == 0 || forgotten(m.ID) {
			if outcomes[i] = admit(m.ID); outcomes[i] != Added {
				continue
			}
		}
		if m.Position.IsZero() {
			m.Position = m.Time
		}
		who := cached(speakers, label, w.speakerNum)
		thread := cached(conversations, m.Conversation, w.conversationNum)
		// Without OR FAIL, SQLite journals each statement so that it can undo
		// it alone. Here any failure undoes the whole transaction.
		num := w.insert("INSERT OR FAIL INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
			m.ID, thread, who, m.Time, m.Position, m.Pinned, m.Sensitive, m.Title, m.Metadata, m.Content)
		if w.err != nil {
			return nil, w.err
		}
		if num == 0 {
			outcomes[i] = Duplicate
			continue
		}
		spoken[who]++
		item, text := indexedMessage(&m, thread, who)
		batch.Add(num, item, text)
		arrived.add(num, item.Time)
	}
	for who, count := range spoken {
		w.exec("UPDATE speakers SET messages = messages + ? WHERE num = ?", count, who)
	}
	w.fail(w.vault.indexes[memory.KindMessage].Add(w.store(), &batch))
	w.enqueue(memory.KindMessage, arrived)
	return outcomes, w.err
}

func cached[K comparable](cache map[K]uint32, key K, find func(K) uint32) uint32 {
	num, ok := cache[key]
	if !ok {
		num = find(key)
		cache[key] = num
	}
	return num
}

func (w *Writer) speakerNum(s speaker) uint32 {
	if num := w.num("SELECT num FROM speakers WHERE (source, role, author, agent) = (?, ?, ?, ?)", s.source, s.role, s.author, s.agent); num != 0 {
		return num
	}
	return w.insert("INSERT INTO speakers VALUES (NULL, ?, ?, ?, ?, 0)", s.source, s.role, s.author, s.agent)
}

func (w *Writer) conversationNum(id string) uint32 {
	if num := w.Thread(id); num != 0 {
		return num
	}
	return w.insert("INSERT INTO conversations VALUES (NULL, ?)", id)
}

// deleteMessageLabels removes the speaker and conversation that a deleted
// message leaves without any.
func (w *Writer) deleteMessageLabels(item index.Item) {
	w.exec("UPDATE speakers SET messages = messages - 1 WHERE num = ?", item.Speaker)
	w.exec("DELETE FROM speakers WHERE num = ? AND messages = 0", item.Speaker)
	w.exec("DELETE FROM conversations WHERE num = ?1 AND NOT EXISTS (SELECT 1 FROM messages WHERE conversation = ?1)", item.Thread)
}
