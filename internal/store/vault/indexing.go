package vault

import (
	"slices"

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

// Indexed returns an item as the index should hold it. The text is for ranking,
// and is not masked.
func (r *Reader) Indexed(h Handle) (index.Item, index.Text) {
	item, text := h.kind().indexed(r, h)
	item.Num = h.Num
	return item, text
}

// index adds a stored item to the index, and queues it for embedding.
func (w *Writer) index(h Handle) { w.indexAll(h.kind(), []uint32{h.Num}, true) }

// indexAll adds stored items to the index, given their numbers in ascending order.
func (w *Writer) indexAll(k *Kind, nums []uint32, embed bool) {
	if !k.Searched() {
		return
	}
	if k.extract != nil {
		k.extract(w, nums)
	}
	var batch index.Batch
	arrived := arrivals{}
	for _, num := range nums {
		item, text := w.Indexed(Handle{k.Name, num})
		batch.Add(num, item, text)
		arrived.add(num, item.Time, item.Assistant)
	}
	if w.fail(w.vault.indexes[k.Name].Add(w.store(), &batch)); embed && k.Embedded() {
		w.enqueue(k.Name, arrived)
	}
}

// unindex removes an item from the index, and destroys its vectors. Call it
// before changing the item.
func (w *Writer) unindex(h Handle) { w.unindexAll(h.kind(), []uint32{h.Num}) }

func (w *Writer) unindexAll(k *Kind, nums []uint32) {
	if !k.Searched() || len(nums) == 0 {
		return
	}
	if w.removeFromIndex(k, nums); k.Embedded() {
		w.unembed(k.Name, nums)
	}
}

func (w *Writer) removeFromIndex(k *Kind, nums []uint32) {
	w.fail(w.vault.indexes[k.Name].Remove(w.store(), nums, func(num uint32) index.Text {
		_, text := w.Indexed(Handle{k.Name, num})
		return text
	}))
}

// deriveBatch is how many items are indexed at a time.
const deriveBatch = 10_000

// derive makes again, from the content, what conversations know of their messages
// and the whole keyword index. It returns how many items it indexed.
func (w *Writer) derive(embed bool, progress Progress) (done int) {
	for _, h := range w.handles(memory.KindConversation, "SELECT num FROM conversations") {
		c := w.conversationRow(h)
		if w.recount(c); c.Project == "" {
			const opening = "SELECT metadata FROM messages WHERE conversation = ? ORDER BY position, num LIMIT 1"
			c.Project = projectIn(w.text(opening, h.Num))
		}
		w.updateRow(h, c.columns())
	}
	w.exec("DELETE FROM search_index")
	for _, k := range kindsWith((*Kind).Searched) {
		nums := slices.Collect(scanned(w.rows("SELECT num FROM "+k.table+" ORDER BY num"), (*row).num))
		for i := 0; i < len(nums); i += deriveBatch {
			progress("Indexing", i, len(nums))
			w.indexAll(k, nums[i:min(i+deriveBatch, len(nums))], embed)
		}
		done += len(nums)
	}
	w.joinSpellings()
	return done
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
	return s.entry("SELECT key, value FROM search_index WHERE key >= ? AND key <= ? ORDER BY key DESC LIMIT 1", from,
		to)
}

func (s indexStore) entry(sql string, from, to []byte) (key, value []byte, err error) {
	for row := range s.rows(sql, from, to) {
		key, value = row.bytes(), row.bytes()
	}
	return key, value, s.err
}

func (s indexStore) NextKey(after, to []byte) ([]byte, error) {
	key, _ := first(scanned(s.rows("SELECT key FROM search_index WHERE key > ? AND key < ? ORDER BY key LIMIT 1", after,
		to), (*row).bytes))
	return key, s.err
}

func (s indexStore) Put(key, value []byte) error {
	s.exec("INSERT INTO search_index (key, value) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
		key, value)
	return s.err
}

func (s indexStore) Delete(key []byte) error {
	s.exec("DELETE FROM search_index WHERE key = ?", key)
	return s.err
}
