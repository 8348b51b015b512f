package vault

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
)

// Space describes the embedder whose vectors the vault holds.
type Space struct {
	// Model tags the vectors. It is empty until the first are made.
	Model string
	// Centre is the mean vector of some fixed texts, and gives the dimension.
	Centre []float32
	// Chance is the mean similarity of unrelated texts, and Spread its standard deviation.
	Chance, Spread float64
	// Witness is an outside embedder's vector for one fixed text.
	Witness []float32
}

// Embedding says which vectors the vault holds, and how many it lacks.
type Embedding struct {
	Space
	// Generation changes whenever the space does.
	Generation int
	Messages   int // that have vectors
	Items      int // of any kind that have vectors
	Waiting    int // items that await them
}

// Embedding reads one row, so it is cheap.
func (r *Reader) Embedding() (e Embedding) {
	for row := range r.rows("SELECT space, messages, items, waiting, model, chance, spread, centre, witness FROM embedding") {
		e = Embedding{Generation: row.int(), Messages: row.int(), Items: row.int(), Waiting: row.int()}
		e.Space = Space{Model: row.text(), Chance: row.float(), Spread: row.float(), Centre: row.floats(), Witness: row.floats()}
	}
	return e
}

func (r *row) floats() []float32 {
	data := r.bytes()
	values := make([]float32, len(data)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return values
}

func floatBytes(values []float32) []byte {
	data := []byte{}
	for _, x := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}

// UseSpace changes the embedder. Earlier vectors are ignored from now on, and
// every item awaits new ones.
func (w *Writer) UseSpace(s Space) {
	if w.Embedding().Generation > 0 { // before the first, every item is waiting already
		w.exec("DELETE FROM unembedded")
		w.exec("UPDATE embedding SET waiting = 0")
		for _, k := range kindsWith((*Kind).Embedded) {
			w.exec(`INSERT INTO unembedded (kind, block, mask, newest)
				SELECT ?, num / 32, sum(1 << (num % 32)), max(`+k.time+") FROM "+k.table+" GROUP BY 2", k.Name)
			w.exec("UPDATE embedding SET waiting = waiting + ?", w.Stored(k.Name))
		}
	}
	w.exec("UPDATE embedding SET space = space + 1, messages = 0, items = 0, model = ?, chance = ?, spread = ?, centre = ?, witness = ?",
		s.Model, s.Chance, s.Spread, floatBytes(s.Centre), floatBytes(s.Witness))
}

// queueBlock is how many items share a row of the queue, so that an import
// writes few rows to it.
const queueBlock = 32

// arrivals gathers items of one kind for the queue, by block.
type arrivals map[uint32]arrival

type arrival struct {
	mask   uint32
	newest int64
}

func (a arrivals) add(num uint32, unixMilli int64) arrivals {
	block, seen := a[num/queueBlock]
	if !seen || unixMilli > block.newest {
		block.newest = unixMilli
	}
	block.mask |= 1 << (num % queueBlock)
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
		w.exec(`INSERT OR FAIL INTO unembedded (kind, block, mask, newest) VALUES (?, ?, ?, ?) ON CONFLICT
			DO UPDATE SET mask = mask | excluded.mask, newest = max(newest, excluded.newest)`, kind, block, a.mask, a.newest)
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
		w.exec("UPDATE unembedded SET mask = ? WHERE kind = ? AND block = ?", mask&^bit, h.Kind, block)
	}
	w.exec("UPDATE embedding SET waiting = waiting - 1")
}

// redate takes an item's time out of its block of the queue.
func (w *Writer) redate(h Handle) {
	t := h.kind()
	w.exec("UPDATE unembedded SET newest = (SELECT coalesce(max("+t.time+"), 0) FROM "+t.table+
		" WHERE num BETWEEN 32 * ?2 AND 32 * ?2 + 31 AND mask >> (num % 32) & 1) WHERE kind = ?1 AND block = ?2", h.Kind, h.Num/queueBlock)
}

// Unembedded returns up to n items that await their vectors. The newest come
// first, each with those stored beside it.
func (r *Reader) Unembedded(n int) []Handle {
	var waiting []Handle
	for row := range r.rows("SELECT kind, block, mask FROM unembedded ORDER BY newest DESC") {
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
			AND NOT EXISTS (SELECT 1 FROM vectors WHERE key = ? + (num << 16) AND space = ?)`, k.Name, corpusKey(k.Name), e.Generation)...)
	}
	return items
}

// Requeue makes an item await its vectors, if it exists and has none.
func (w *Writer) Requeue(h Handle) {
	t := h.kind()
	if at, exists := first(scanned(w.rows("SELECT "+t.time+" FROM "+t.table+" WHERE num = ?", h.Num), func(row *row) time.Time {
		return row.time(time.UTC)
	})); exists && !w.HasVectors(h) {
		w.enqueue(h.Kind, arrivals{}.add(h.Num, at.UnixMilli()))
	}
}

// Wording is an item as a model should read it. It holds no other item's words,
// so that forgetting one item never calls for embedding another again.
type Wording struct {
	// Label says whose or what the text is, and goes before each of its passages.
	Label string
	// Text is a message's or document's content, a fact's value or an entity's summary.
	Text      string
	Sensitive bool
}

// Wording returns an item of an embedded kind as a model should read it. Its
// credentials are blanked out, byte for byte.
func (r *Reader) Wording(h Handle) Wording {
	item, text := r.Indexed(h)
	return Wording{credentials.Blank(h.kind().label(text)), credentials.Blank(text.Fields[0]), item.Sensitive}
}
