package index

import "math"

// BM25's usual constants: how fast repeats stop counting, and how much a long
// item is discounted.
const (
	saturation = 1.2
	lengthBias = 0.75
)

// AssistantShare is what an assistant's words count for, beside a person's. A
// person's turn holds the facts, and the answer mostly dwells on them.
const AssistantShare = 0.55

// rarity is the inverse document frequency that never goes negative.
func rarity(items int, holders float64) float64 {
	return math.Log(1 + (float64(items)-holders+0.5)/(holders+0.5))
}

// bm25 scores one term's occurrences.
type bm25 struct{ gain, base, perLength float32 }

func newBM25(weight float64, totalLength uint64, count int) bm25 {
	return bm25{
		gain:      float32(weight * (saturation + 1)),
		base:      saturation * (1 - lengthBias),
		perLength: float32(saturation * lengthBias * float64(count) / float64(totalLength)),
	}
}

func (b bm25) score(freq, length uint32) float32 {
	return b.gain * float32(freq) / (float32(freq) + b.base + b.perLength*float32(length))
}

// formulas returns how a term is scored in people's items and in assistants'.
func (v *view) formulas(weight float64, h holders) (formulas [2]bm25) {
	weights := [2]float64{weight, weight * AssistantShare}
	for i, holders := range [2]int{h.count - h.assistants, h.assistants} {
		if side := v.sides[i]; holders > 0 && side.count > 0 {
			// The holders are scaled up to the whole corpus, so that the sides' scores compare.
			// The first is not: one holder does not show that a term is common on a small side.
			scaled := 1 + float64(holders-1)*float64(v.count)/float64(side.count)
			formulas[i] = newBM25(weights[i]*rarity(v.count, scaled), side.length, side.count)
		}
	}
	return formulas
}

// assistantsIn counts the postings that are of assistants' items.
func (v *view) assistantsIn(l list) int {
	if v.sides[1].count == 0 {
		return 0
	}
	var count uint64
	for num := range l.all() {
		if chunk := int(num / chunkSize); chunk < len(v.chunks) {
			count += v.chunks[chunk].assistants[num%chunkSize/64] >> (num % 64) & 1
		}
	}
	return int(count)
}
