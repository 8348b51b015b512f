package vault

import (
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// Score scores every item of a kind against a query.
func (r *Reader) Score(kind memory.Kind, query []index.Term) (*index.Scores, error) {
	return r.vault.indexes[kind].Score(r.store(), query)
}

// Rarity returns each term's inverse document frequency among the items of a kind.
func (r *Reader) Rarity(kind memory.Kind, terms []string) ([]float64, error) {
	return r.vault.indexes[kind].Rarity(r.store(), terms)
}

// Indexed returns a message, document, fact or entity as the index should hold it.
func (r *Reader) Indexed(h Handle) (index.Item, index.Text) {
	switch h.Kind {
	case memory.KindMessage:
		var thread, speaker uint32
		for row := range r.rows("SELECT conversation, speaker FROM messages WHERE num = ?", h.Num) {
			thread, speaker = row.num(), row.num()
		}
		m := r.Message(h)
		return indexedMessage(&m, thread, speaker)
	case memory.KindDocument:
		d := r.storedDocument(h)
		return index.Item{Time: d.Updated.UnixMilli(), Sensitive: d.Sensitive},
			index.Text{Fields: []string{d.Content, d.Title, d.Summary, d.Path}}
	case memory.KindFact:
		f := r.Fact(h)
		return index.Item{Time: f.Since.UnixMilli(), Sensitive: f.Sensitive},
			index.Text{Fields: []string{f.Value, f.Key, f.Category}}
	}
	e := r.Entity(h)
	return index.Item{Time: e.Created.UnixMilli(), Sensitive: e.Sensitive},
		index.Text{Fields: []string{e.Summary, e.Name, strings.Join(e.Aliases, "\n")}}
}

func indexedMessage(m *memory.Message, thread, speaker uint32) (index.Item, index.Text) {
	item := index.Item{
		Time: m.Time.UnixMilli(), Position: m.Position.UnixMilli(),
		Thread: thread, Speaker: speaker, Sensitive: m.Sensitive,
	}
	return item, index.Text{Fields: []string{m.Content, m.Title}, Author: m.Author}
}

// index adds a stored item to the index, and queues it for embedding.
func (w *Writer) index(h Handle) {
	var batch index.Batch
	item, text := w.Indexed(h)
	batch.Add(h.Num, item, text)
	w.fail(w.vault.indexes[h.Kind].Add(w.store(), &batch))
	w.enqueue(h.Kind, arrivals{}.add(h.Num, item.Time))
}

// unindex removes an item from the index, and destroys its vectors. Call it
// before changing the item.
func (w *Writer) unindex(h Handle) {
	_, text := w.Indexed(h)
	w.fail(w.vault.indexes[h.Kind].Remove(w.store(), []uint32{h.Num}, func(uint32) index.Text { return text }))
	w.unembed(h)
}

func (t *tx) store() index.Writer { return indexStore{t} }

// indexStore gives the index its ordered key-value store.
type indexStore struct{ *tx }

func (s indexStore) Get(key []byte) ([]byte, error) {
	value, _ := first(scanned(s.rows("SELECT value FROM search_index WHERE key = ?", key), (*row).bytes))
	return value, s.err
}

func (s indexStore) First(from, to []byte) (key, value []byte, err error) {
	return s.entry("SELECT key, value FROM search_index WHERE key >= ? AND key < ? ORDER BY key LIMIT 1", from, to)
}

func (s indexStore) Last(from, to []byte) (key, value []byte, err error) {
	return s.entry("SELECT key, value FROM search_index WHERE key >= ? AND key <= ? ORDER BY key DESC LIMIT 1", from, to)
}

func (s indexStore) entry(sql string, from, to []byte) (key, value []byte, err error) {
	for row := range s.rows(sql, from, to) {
		key, value = row.bytes(), row.bytes()
	}
	return key, value, s.err
}

func (s indexStore) NextKey(after, to []byte) ([]byte, error) {
	key, _ := first(scanned(s.rows("SELECT key FROM search_index WHERE key > ? AND key < ? ORDER BY key LIMIT 1", after, to), (*row).bytes))
	return key, s.err
}

func (s indexStore) Put(key, value []byte) error {
	s.exec("INSERT INTO search_index VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value", key, value)
	return s.err
}

func (s indexStore) Delete(key []byte) error {
	s.exec("DELETE FROM search_index WHERE key = ?", key)
	return s.err
}
