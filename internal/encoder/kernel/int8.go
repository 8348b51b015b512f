package kernel

import "math"

// A Panel8 is a panel rounded to bytes, each lane over its own range. A lane's
// bytes for four rows in turn lie together, as the processors' dot products want.
type Panel8 struct {
	steps [2 * Lanes]float32 // each lane's step, then the value of its byte 0
	bytes []uint8
}

// A Matrix8 is a weight matrix rounded to bytes, each row on its own scale.
//
// Without VNNI, x86 sums eight products in 16 bits: of each block of weights,
// those at 0 and 1 modulo 4, and apart from them those at 2 and 3. A row is
// scaled so that neither the positive nor the negative weights of such a group
// total more than groupLimit, so no activations can overflow the sum. Every
// processor uses these weights, so one accuracy check holds for all.
type Matrix8 struct {
	depth   int
	weights []int8
	terms   []float32 // for each row: its step, the sum of its bytes, its bias
}

const groupLimit = math.MaxInt16 / math.MaxUint8

// NewMatrix8 returns a matrix of zeros. The depth must be a multiple of [Block].
func NewMatrix8(rows, depth int) *Matrix8 {
	if depth%Block != 0 {
		panic("kernel: ragged matrix")
	}
	return &Matrix8{depth: depth, weights: make([]int8, rows*depth), terms: make([]float32, 3*rows)}
}

// SetRow rounds weights into row r. Different rows may be set concurrently.
// A weight that is not finite makes the row's results NaN.
func (m *Matrix8) SetRow(r int, weights []float32, bias float32) {
	// The larger of a group's two totals is (Σ|w| + |Σw|) / 2.
	var widest, all float32
	for i := 0; i < m.depth; i += Block {
		block := weights[i : i+Block]
		for _, w := range [2]*[14]float32{(*[14]float32)(block), (*[14]float32)(block[2:])} {
			sum := (w[0] + w[1]) + (w[4] + w[5]) + (w[8] + w[9]) + (w[12] + w[13])
			size := (abs(w[0]) + abs(w[1])) + (abs(w[4]) + abs(w[5])) + (abs(w[8]) + abs(w[9])) + (abs(w[12]) + abs(w[13]))
			if total := (size + abs(sum)) / 2; total > widest {
				widest = total
			}
			all += size
		}
	}
	row, terms := m.weights[r*m.depth:][:m.depth], m.terms[3*r:][:3]
	if !(all <= math.MaxFloat32/2) {
		terms[2] = float32(math.NaN())
		return
	}
	// Rounding adds at most a half to each of a group's eight weights.
	step := max(widest, 1e-20) / (groupLimit - 4)
	inverse, sum := 1/step, int32(0)
	for i, w := range weights[:len(row)] {
		q := nearest(w * inverse)
		row[i] = int8(q) //nolint:gosec // within groupLimit
		sum += q
	}
	terms[0], terms[1], terms[2] = step, float32(sum), bias
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// nearest rounds a float below 2^22 in size, by pushing its fraction off the end.
func nearest(x float32) int32 {
	const rounder = 3 << 22
	return int32(math.Float32bits(x+rounder) - math.Float32bits(rounder)) //nolint:gosec // wraps on purpose
}
