package vault

import (
	"iter"
	"math"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index/vectors"
)

// Passage is a stretch of an item's [Wording.Text], with its unit vector.
type Passage struct {
	Start, End int // in bytes
	Vector     []float32
}

// MaxPassages is how many passages one item can have.
const MaxPassages = 1 << 16

// Embedded is an item's vectors. With no passages, the item stops waiting and
// is found by keyword alone.
type Embedded struct {
	Handle
	Passages []Passage
}

func corpusKey(kind memory.Kind) int64 { return int64(KindOf(kind).corpus) << 48 }

// vectorKey is the key of an item's first passage.
func vectorKey(h Handle) int64 { return corpusKey(h.Kind) | int64(h.Num)<<16 }

func codesKey(h Handle) int64 { return corpusKey(h.Kind) | int64(h.Num/vectors.ChunkSize) }

// SaveVectors stores the vectors of items, in the space of [Writer.UseSpace].
func (w *Writer) SaveVectors(items []Embedded) error {
	e := w.Embedding()
	chunks := map[int64]vectors.Codes{}
	for _, item := range items {
		if len(item.Passages) > MaxPassages || slices.ContainsFunc(item.Passages, func(p Passage) bool {
			return e.Generation == 0 || len(p.Vector) != len(e.Centre)
		}) {
			return memory.Errorf(memory.Invalid,
				"the vectors do not fit the vault's embedder, which gives %d dimensions", len(e.Centre))
		}
		w.dequeue(item.Handle)
		key := codesKey(item.Handle)
		codes, loaded := chunks[key]
		if !loaded {
			codes, _ = first(scanned(w.rows("SELECT codes FROM vector_codes WHERE key = ? AND space = ?", key,
				e.Generation), (*row).bytes))
		}
		if w.deleteVectors(item.Handle) {
			codes = codes.Without(item.Num)
		}
		pack := w.packing(item)
		for i, p := range item.Passages {
			rest := vectors.Less(p.Vector, e.Centre)
			w.exec("INSERT OR FAIL INTO vectors (key, space, start, stop, vector) VALUES (?, ?, ?, ?, ?)",
				vectorKey(item.Handle)+int64(i), e.Generation, p.Start, p.End, []byte(pack(rest)))
			codes = codes.Append(vectors.Place{Num: item.Num, Passage: uint16(i)}, rest)
		}
		if chunks[key] = codes; len(item.Passages) > 0 {
			w.countEmbedded(item.Kind, 1)
		}
	}
	for key, codes := range chunks {
		w.saveCodes(key, e.Generation, codes)
	}
	return w.err
}

// packing is coarse for an assistant's long answer. Such answers are most of a
// history, and their fine vectors would take more room than their text.
func (w *Writer) packing(item Embedded) func([]float32) vectors.Packed {
	if item.Kind == memory.KindMessage && len(item.Passages) > 1 {
		if indexed, _ := w.Indexed(item.Handle); indexed.Assistant {
			return vectors.PackCoarse
		}
	}
	return vectors.Pack
}

func (w *Writer) saveCodes(key int64, space int, codes vectors.Codes) {
	w.exec("UPDATE embedding SET stamp = stamp + 1")
	w.exec("INSERT OR REPLACE INTO vector_codes (key, space, stamp, codes) SELECT ?, ?, stamp, coalesce(?, x'') "+
		"FROM embedding", key, space, []byte(codes))
}

func (w *Writer) countEmbedded(kind memory.Kind, change int) {
	w.exec("UPDATE embedding SET items = items + ?1, messages = messages + ?1 * ?2", change, kind == memory.KindMessage)
}

// HasVectors reports whether an item has vectors from the vault's embedder.
func (r *Reader) HasVectors(h Handle) bool {
	return r.int("SELECT 1 FROM vectors WHERE key = ? AND space = (SELECT space FROM embedding)", vectorKey(h)) != 0
}

// deleteVectors reports whether the item had any, of whatever space.
func (w *Writer) deleteVectors(h Handle) bool {
	if w.HasVectors(h) {
		w.countEmbedded(h.Kind, -1)
	}
	return w.exec("DELETE FROM vectors WHERE key >= ?1 AND key < ?1 + ?2", vectorKey(h), MaxPassages)
}

// unembed destroys all that was made from items' text by any embedder.
func (w *Writer) unembed(kind memory.Kind, nums []uint32) {
	embedded := map[int64][]uint32{} // by the key of their codes
	for i, num := range nums {
		h := Handle{kind, num}
		if w.dequeue(h); i == len(nums)-1 || nums[i+1]/queueBlock != num/queueBlock {
			w.redate(h)
		}
		if w.deleteVectors(h) {
			embedded[codesKey(h)] = append(embedded[codesKey(h)], num)
		}
	}
	for key, nums := range embedded {
		var space int
		var codes vectors.Codes
		for row := range w.rows("SELECT space, codes FROM vector_codes WHERE key = ?", key) {
			space, codes = row.int(), row.bytes()
		}
		for _, num := range nums {
			codes = codes.Without(num)
		}
		w.saveCodes(key, space, codes)
	}
}

// Point is an embedded message.
type Point struct {
	Handle
	Time      time.Time
	Sensitive bool
	// Vector is the mean of the message's passages, at unit length. It is the caller's to keep.
	Vector []float32
}

// Points yields the embedded messages numbered above after, in order of number.
// A long read delays the last step of a forget, so read a large vault in several.
func (r *Reader) Points(after uint32) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		items, err := r.vault.indexes[memory.KindMessage].Items(r.store())
		r.fail(err)
		for h, vector := range r.meanVectors(memory.KindMessage, int64(after)+1, math.MaxUint32) {
			item, ok := items.At(h.Num)
			if !ok {
				r.fail(errStrayVector)
				return
			}
			if !yield(Point{h, time.UnixMilli(item.Time).In(r.vault.zone), item.Sensitive, vector}) {
				return
			}
		}
	}
}

// Vector returns the mean of an item's passages at unit length, or nil if it has none.
func (r *Reader) Vector(h Handle) []float32 {
	for _, vector := range r.meanVectors(h.Kind, int64(h.Num), int64(h.Num)) {
		return vector
	}
	return nil
}

var errStrayVector = memory.Errorf(memory.Damaged,
	"the vault is damaged: a vector fits neither an item nor the embedder; run `mycelium check`")

func (r *Reader) meanVectors(kind memory.Kind, from, to int64) iter.Seq2[Handle, []float32] {
	return func(yield func(Handle, []float32) bool) {
		e := r.Embedding()
		var h Handle
		var sum []float32
		flush := func() bool { return sum == nil || !vectors.Normalise(sum) || yield(h, sum) }
		for row := range r.rows("SELECT key >> 16 & 0xffffffff, vector FROM vectors WHERE key >= ? AND key < ? "+
			"AND space = ? ORDER BY key",
			corpusKey(kind)+from<<16, corpusKey(kind)+(to+1)<<16, e.Generation) {
			if num := row.num(); num != h.Num {
				if !flush() {
					return
				}
				h, sum = Handle{kind, num}, make([]float32, len(e.Centre))
			}
			r.packed(row, len(sum)).AddTo(sum)
			for i, x := range e.Centre {
				sum[i] += x
			}
		}
		flush()
	}
}

// packed reads a vector that is valid until the next row.
func (r *Reader) packed(row *row, dim int) vectors.Packed {
	p := vectors.Packed(row.stmt.ColumnRawBlob(row.next()))
	if !p.Fits(dim) {
		r.fail(errStrayVector)
		return vectors.Pack(make([]float32, dim))
	}
	return p
}
