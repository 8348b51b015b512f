package kernel

import "math"

// Exact is how many features of an int8 product stay floats. A trained BERT has
// a few features dozens of times larger than the rest, which would coarsen a
// token's steps and magnify the rounding of the weights that meet them.
const Exact = 2

// A Panel8 is a panel rounded to bytes, each lane over its own range. A lane's
// bytes for four rows in turn lie together, as the processors' dot products want.
type Panel8 struct {
	steps [(2 + Exact) * Lanes]float32 // each lane's step, the value of its byte 0, its exact features
	bytes []uint8
}

// A Matrix8 is a weight matrix rounded to bytes, each row on its own scale.
type Matrix8 struct {
	depth     int
	exact     [Exact]int
	shortSums bool
	weights   []int8
	terms     []float32 // for each row: its step, the sum of its bytes, its bias, its exact weights
}

const rowTerms = 3 + Exact

// NewMatrix8 returns a matrix of zeros for this set's [Set.Dense8]. The depth
// must be a multiple of [Block], and exact names different features within it.
func (s *Set) NewMatrix8(rows, depth int, exact [Exact]int) *Matrix8 {
	if depth%Block != 0 {
		panic("kernel: ragged matrix")
	}
	return &Matrix8{depth, exact, s.shortSums, make([]int8, rows*depth), make([]float32, rowTerms*rows)}
}

// SetRow rounds weights, which it may overwrite, into row r. Different rows may
// be set concurrently. A weight that is not finite makes the row's results NaN.
func (m *Matrix8) SetRow(r int, weights []float32, bias float32) {
	row, terms := m.weights[r*m.depth:][:m.depth], m.terms[rowTerms*r:][:rowTerms]
	for i, feature := range m.exact {
		terms[3+i], weights[feature] = weights[feature], 0
	}
	var largest uint32 // sizes are in the order of their bits, with NaN last
	for _, w := range weights {
		largest = max(largest, math.Float32bits(abs(w)))
	}
	step := math.Float32frombits(largest) / math.MaxInt8
	if !(step < 1e30) {
		terms[2] = float32(math.NaN())
		return
	}
	if m.shortSums {
		step = shortStep(weights)
	}
	step = max(step, 1e-20)
	inverse, sum := 1/step, int32(0)
	for i, w := range weights[:len(row)] {
		q := nearest(w * inverse)
		row[i] = int8(q)
		sum += q
	}
	terms[0], terms[1], terms[2] = step, float32(sum), bias
}

const groupLimit = math.MaxInt16 / math.MaxUint8

// shortStep is the step for x86 without VNNI, which sums eight products in 16
// bits: of each block of weights, those at 0 and 1 modulo 4, and apart from them
// those at 2 and 3. Neither the positive nor the negative bytes of such a group
// may total more than groupLimit, so that no activations can overflow the sum.
func shortStep(weights []float32) float32 {
	var widest float32
	for i := 0; i < len(weights); i += Block {
		block := weights[i : i+Block]
		for _, w := range [2]*[14]float32{(*[14]float32)(block), (*[14]float32)(block[2:])} {
			// The larger of a group's two totals is (Σ|w| + |Σw|) / 2.
			sum := (w[0] + w[1]) + (w[4] + w[5]) + (w[8] + w[9]) + (w[12] + w[13])
			size := (abs(w[0]) + abs(w[1])) + (abs(w[4]) + abs(w[5])) + (abs(w[8]) + abs(w[9])) +
				(abs(w[12]) + abs(w[13]))
			if total := (size + abs(sum)) / 2; total > widest {
				widest = total
			}
		}
	}
	return widest / (groupLimit - 4) // rounding adds at most a half to each of the eight
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// nearest rounds a float below 2^22 in size, by pushing its fraction off the end.
func nearest(x float32) int32 {
	const rounder = 3 << 22
	return int32(math.Float32bits(x+rounder) - math.Float32bits(rounder))
}
