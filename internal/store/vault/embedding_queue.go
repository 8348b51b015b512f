package vault

import (
	"math/bits"

	"mycelium/internal/memory"
)

// queueBlock is how many items share a row of the queue, so that an import
// writes few rows to it.
const queueBlock = 32

// arrivals gathers items of one kind for the queue, by block.
type arrivals map[uint32]arrival

type arrival struct {
	mask   uint32
	later  uint32 // those of mask that wait for all else
	newest int64
}

// add takes an item. One for later waits until all others are embedded.
func (a arrivals) add(num uint32, unixMilli int64, later bool) arrivals {
	block, seen := a[num/queueBlock]
	if !seen || unixMilli > block.newest {
		block.newest = unixMilli
	}
	if block.mask |= 1 << (num % queueBlock); later {
		block.later |= 1 << (num % queueBlock)
	}
	a[num/queueBlock] = block
	return a
}

func (r *Reader) queued(kind memory.Kind, block uint32) (mask uint32) {
	return r.num("SELECT mask FROM unembedded WHERE kind = ? AND block = ?", kind, block)
}

func (w *Writer) enqueue(kind memory.Kind, items arrivals) {
	added := 0
	for block, a := range items {
		added += bits.OnesCount32(a.mask &^ w.queued(kind, block))
		w.exec(`INSERT OR FAIL INTO unembedded (kind, block, mask, later, newest) VALUES (?, ?, ?, ?, ?) ON CONFLICT
			DO UPDATE SET mask = mask | excluded.mask, later = later | excluded.later,
			newest = max(newest, excluded.newest)`, kind, block, a.mask, a.later, a.newest)
	}
	if added > 0 {
		w.exec("UPDATE embedding SET waiting = waiting + ?", added)
	}
}

func (w *Writer) dequeue(h Handle) {
	block, bit := h.Num/queueBlock, uint32(1)<<(h.Num%queueBlock)
	switch mask := w.queued(h.Kind, block); {
	case mask&bit == 0:
		return
	case mask == bit:
		w.exec("DELETE FROM unembedded WHERE kind = ? AND block = ?", h.Kind, block)
	default:
		w.exec("UPDATE unembedded SET mask = ?1, later = later & ?1 WHERE kind = ?2 AND block = ?3",
			mask&^bit, h.Kind, block)
	}
	w.exec("UPDATE embedding SET waiting = waiting - 1")
}

// redate takes an item's time out of its block of the queue.
func (w *Writer) redate(h Handle) {
	t := h.kind()
	w.exec("UPDATE unembedded SET newest = (SELECT coalesce(max("+t.time+"), 0) FROM "+t.table+
		" WHERE num BETWEEN 32 * ?2 AND 32 * ?2 + 31 AND mask >> (num % 32) & 1) WHERE kind = ?1 AND block = ?2",
		h.Kind, h.Num/queueBlock)
}

// Unembedded returns up to n items that await their vectors: the owner's own
// words while any wait, and then other messages. The owner wrote a small part of
// a history, but that part holds most of what is looked for. Within each, the
// newest come first, each with those stored beside it.
func (r *Reader) Unembedded(n int) (waiting []Handle) {
	query := "SELECT kind, block, mask FROM unembedded ORDER BY newest DESC"
	if r.OwnWordsWait() {
		query = "SELECT kind, block, mask & ~later FROM unembedded WHERE mask != later ORDER BY newest DESC"
	}
	for row := range r.rows(query) {
		kind, block, mask := memory.Kind(row.text()), row.num(), row.num()
		for mask != 0 {
			last := uint32(bits.Len32(mask) - 1)
			mask &^= 1 << last
			if waiting = append(waiting, Handle{kind, block*queueBlock + last}); len(waiting) == n {
				return waiting
			}
		}
	}
	return waiting
}

// OwnWordsWait reports whether anything awaits its vectors besides the messages that the owner did not write.
func (r *Reader) OwnWordsWait() bool {
	return r.int("SELECT 1 FROM unembedded WHERE mask != later ORDER BY newest LIMIT 1") != 0
}

// Awaits reports whether an item exists and awaits its vectors.
func (r *Reader) Awaits(h Handle) bool {
	return r.queued(h.Kind, h.Num/queueBlock)>>(h.Num%queueBlock)&1 != 0
}

// Refused returns the items that neither have vectors nor await them, but for
// the sensitive ones, which an outside embedder never saw.
func (r *Reader) Refused() (items []Handle) {
	e, stored := r.Embedding(), 0
	for _, k := range kindsWith((*Kind).Embedded) {
		stored += r.Stored(k.Name)
	}
	if e.Items+e.Waiting == stored {
		return nil
	}
	for _, k := range kindsWith((*Kind).Embedded) {
		items = append(items, r.handles(k.Name, "SELECT num FROM "+k.table+` WHERE NOT sensitive
			AND NOT EXISTS (SELECT 1 FROM unembedded WHERE kind = ? AND block = num / 32 AND mask >> (num % 32) & 1)
			AND NOT EXISTS (SELECT 1 FROM vectors WHERE key = ? + (num << 16) AND space = ?)`,
			k.Name, corpusKey(k.Name), e.Generation)...)
	}
	return items
}

// Requeue makes an item await its vectors behind the rest, if it exists and has none.
func (w *Writer) Requeue(h Handle) {
	if w.int("SELECT 1 FROM "+h.kind().table+" WHERE num = ?", h.Num) != 0 && !w.HasVectors(h) {
		item, _ := w.Indexed(h)
		w.enqueue(h.Kind, arrivals{}.add(h.Num, item.Time, true))
	}
}
