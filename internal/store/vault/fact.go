package vault

import (
	"iter"

	"mycelium/internal/memory"
)

func factKey(category, key string) string { return memory.FactRef(fold(category), fold(key)).ID }

// Fact returns a fact.
func (r *Reader) Fact(h Handle) memory.Fact {
	const query = "SELECT category, key, confidence, since, updated, pinned, sensitive, value FROM facts WHERE num = ?"
	return must(r, scanned(r.rows(query, h.Num), func(row *row) memory.Fact {
		return memory.Fact{
			Category: row.text(), Key: row.text(), Confidence: row.text(),
			Since: row.time(r.vault.zone), Updated: row.time(r.vault.zone), Marks: row.marks(), Value: row.text(),
		}
	}))
}

// Facts returns the facts, pinned ones first and then the most recently stated.
func (r *Reader) Facts(withSensitive bool) []Handle {
	return r.handles(memory.KindFact, "SELECT num FROM facts WHERE ? OR NOT sensitive ORDER BY pinned DESC, updated DESC, num DESC", withSensitive)
}

// FactHistory yields a fact's earlier values, newest first.
func (r *Reader) FactHistory(h Handle) iter.Seq[memory.PastValue] {
	return scanned(r.rows("SELECT confidence, since, until, value FROM fact_history WHERE fact = ? ORDER BY num DESC", h.Num),
		func(row *row) memory.PastValue {
			return memory.PastValue{Confidence: row.text(), Since: row.time(r.vault.zone), Until: row.time(r.vault.zone), Value: row.text()}
		})
}

// Change says what a save did to an item.
type Change int

// The changes a save can make.
const (
	Created Change = iota
	Revised
	Unchanged
)

// SaveFact stores a value under a category and key, which are matched ignoring
// case and keep their first spelling. A value it replaces moves to the history.
func (w *Writer) SaveFact(category, key, value, confidence string) (Handle, Change) {
	folded := factKey(category, key)
	h, exists := w.lookup(memory.KindFact, folded)
	if !exists {
		h.Num = w.insert("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, 0, 0, ?)", folded, category, key, confidence, w.Now, w.Now, value)
		w.index(h)
		return h, Created
	}
	old := w.Fact(h)
	w.exec("UPDATE facts SET confidence = ?, updated = ? WHERE num = ?", confidence, w.Now, h.Num)
	if old.Value == value {
		return h, Unchanged
	}
	w.unindex(h)
	w.exec("INSERT INTO fact_history VALUES (NULL, ?, ?, ?, ?, ?)", h.Num, old.Confidence, old.Since, w.Now, old.Value)
	w.exec("UPDATE facts SET since = ?, value = ? WHERE num = ?", w.Now, value, h.Num)
	w.index(h)
	return h, Revised
}
