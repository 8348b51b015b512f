package index

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// Hit is a scored item.
type Hit struct {
	Num   uint32
	Score float32
}

// Compare orders hits best first. Recency only breaks ties.
func (s *Scores) Compare(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Or(cmp.Compare(s.Time(b.Num), s.Time(a.Num)), cmp.Compare(b.Num, a.Num))
}

// Matches yields the items that hold every required term, and a term with each
// of the flags. The last stored comes first.
func (s *Scores) Matches(flags uint16) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, word := range slices.Backward(s.touched) {
			for word = bits.Reverse64(word); word != 0; word &= word - 1 {
				num := uint32(64*i + 63 - bits.TrailingZeros64(word))
				if c := s.cells[num]; c.required == s.required && c.flags&flags == flags && !yield(num) {
					return
				}
			}
		}
	}
}

// Best returns the n best items, best first, among those that hold every
// required term and that keep accepts.
func (s *Scores) Best(n int, keep func(num uint32) bool) []Hit {
	// Gather up to twice n, then cut to the best n and raise the bar to theirs.
	hits := make([]Hit, 0, min(2*n, s.view.count))
	bar := float32(math.SmallestNonzeroFloat32)
	cut := func() {
		slices.SortFunc(hits, s.Compare)
		hits = hits[:min(n, len(hits))]
	}
	// Newest first, so that a run of equal scores rarely displaces a hit.
	for i, word := range slices.Backward(s.touched) {
		if word == 0 {
			continue
		}
		// Reading all 64 is quicker than picking them by their bits, as the processor foresees each step.
		cells := (*[64]cell)(s.cells[64*i:])
		for j := len(cells) - 1; j >= 0; j-- {
			if cells[j].score < bar || cells[j].required != s.required {
				continue
			}
			hit := Hit{uint32(64*i + j), cells[j].score}
			if hit.Score == bar && len(hits) >= n && s.Compare(hit, hits[n-1]) > 0 || !keep(hit.Num) {
				continue
			}
			if hits = append(hits, hit); len(hits) == 2*n {
				cut()
				bar = hits[n-1].Score
			}
		}
	}
	cut()
	return hits
}

// Of returns an item's score, which is 0 if it holds no term of the query.
func (s *Scores) Of(num uint32) float32 { return s.cells[num].score }

// OfThread returns a thread's score, which is 0 for thread 0.
func (s *Scores) OfThread(thread uint32) float32 {
	if thread == 0 {
		return 0
	}
	return s.threads[thread].score
}

// Flags returns the flags of all the terms that an item holds.
func (s *Scores) Flags(num uint32) uint16 { return s.cells[num].flags }

// Item returns an item, which is zero if there is none.
func (s *Scores) Item(num uint32) Item { return s.view.item(num) }

// Before returns the item before num in its thread, or 0. Before(0) is 0.
func (s *Scores) Before(num uint32) uint32 { return s.view.near(num).before }

// After returns the item after num in its thread, or 0. After(0) is 0.
func (s *Scores) After(num uint32) uint32 { return s.view.near(num).after }

// IsAssistant reports whether an assistant wrote an item.
func (s *Scores) IsAssistant(num uint32) bool {
	return s.view.chunks[num/chunkSize].weights[num%chunkSize].side() == 1
}

// Time returns an item's [Item.Time].
func (s *Scores) Time(num uint32) int64 { return s.view.chunks[num/chunkSize].times[num%chunkSize] }

// Items returns all the items that were scored.
func (s *Scores) Items() Items { return Items{s.view} }

// Slots is a multiple of 64 that is above every item's number.
func (s *Scores) Slots() int { return len(s.cells) }

// Count returns how many items were scored.
func (s *Scores) Count() int { return s.view.count }

// Rarest returns the rarity of a term that one item holds.
func (s *Scores) Rarest() float64 { return rarity(max(s.view.count, 1), 1) }
