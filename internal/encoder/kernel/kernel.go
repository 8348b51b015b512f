// Package kernel is the arithmetic of a transformer, in assembly where the
// processor allows and in Go elsewhere.
//
// Activations are held in panels. A panel has a row for each feature, and a row
// has one lane for each of 16 tokens. So a weight matrix is used just as a model
// file stores it, and nothing is ever summed across lanes: a token's result
// does not depend on which others share its panel.
package kernel

//go:generate go run ./gen

// Lanes is the number of tokens in a panel.
const Lanes = 16

// Block divides the depth of every weight matrix.
const Block = 16

// A Set is the kernels of one instruction set. Its methods panic, as slicing
// does, if an operand is too short or empty.
type Set struct {
	Name     string
	FastInt8 bool // Dense8 is faster than Dense

	shortSums bool // see shortStep

	dense    func(c, a, b, bias []float32, rows, depth, stride int)
	dense8   func(c []float32, a []int8, b []uint8, terms, steps []float32, rows, depth, stride int)
	strided  func(c, a, b []float32, rows, depth, rowStep, depthStep int)
	gelu     func(x []float32)
	softmax  func(x []float32, scale float32)
	addNorm  func(x, y, gain, bias []float32, share, epsilon float32)
	quantize func(q []uint8, steps, x []float32)
}

// Available returns the sets that this processor runs, fastest first. The last
// is the portable one.
func Available() []*Set { return append(accelerated(), &portable) }

// withInt8From returns s with its int8 kernels taken from other.
func (s *Set) withInt8From(other *Set) *Set {
	mixed := *s
	mixed.FastInt8, mixed.shortSums = other.FastInt8, other.shortSums
	mixed.dense8, mixed.quantize = other.dense8, other.quantize
	return &mixed
}

// Dense multiplies the panel b by the row-major matrix a and adds a bias to
// each row. Row r of the result goes to c[r*stride:].
func (s *Set) Dense(c []float32, stride int, a, bias, b []float32) {
	rows, depth := len(bias), height(b, Block)
	_, _ = c[(rows-1)*stride+Lanes-1], a[rows*depth-1]
	s.dense(c, a, b, bias, rows, depth, stride)
}

// Dense8 is [Set.Dense] for the rows of a from first up to end. Both a and
// b must come from this set, and b be rounded for a's exact features.
func (s *Set) Dense8(c []float32, stride int, a *Matrix8, first, end int, b *Panel8) {
	_, _ = c[(end-first-1)*stride+Lanes-1], b.bytes[a.depth*Lanes-1]
	s.dense8(c, a.weights[first*a.depth:end*a.depth], b.bytes, a.terms[rowTerms*first:rowTerms*end], b.steps[:],
		end-first, a.depth, stride)
}

// Strided fills the panel c with the product of the panel b and the matrix
// whose element (r, k) is a[r*rowStep+k*depthStep].
func (s *Set) Strided(c, a []float32, rowStep, depthStep int, b []float32) {
	rows, depth := height(c, 1), height(b, 1)
	_ = a[(rows-1)*rowStep+(depth-1)*depthStep]
	s.strided(c, a, b, rows, depth, rowStep, depthStep)
}

// GELU applies the Gaussian error linear unit to the panel x.
func (s *Set) GELU(x []float32) {
	height(x, 1)
	s.gelu(x)
}

// Softmax replaces each lane of x with the softmax of its values times scale.
func (s *Set) Softmax(x []float32, scale float32) {
	height(x, 1)
	s.softmax(x, scale)
}

// AddNorm replaces each lane of x with the layer normalisation of x+y.
func (s *Set) AddNorm(x, y, gain, bias []float32, epsilon float32) {
	rows := height(x, 1)
	_, _, _ = y[len(x)-1], gain[rows-1], bias[rows-1]
	s.addNorm(x, y, gain, bias, 1/float32(rows), epsilon)
}

// Quantize rounds the panel x into q, growing q if needed, for a product with
// the matrix reader. Nothing else may use x meanwhile.
func (s *Set) Quantize(q *Panel8, x []float32, reader *Matrix8) {
	height(x, Block)
	if cap(q.bytes) < len(x) {
		q.bytes = make([]uint8, len(x))
	}
	q.bytes = q.bytes[:len(x)]
	for i, feature := range reader.exact {
		copy(q.steps[(2+i)*Lanes:], x[feature*Lanes:][:Lanes])
		clear(x[feature*Lanes:][:Lanes])
	}
	s.quantize(q.bytes, q.steps[:], x)
	for i, feature := range reader.exact {
		copy(x[feature*Lanes:][:Lanes], q.steps[(2+i)*Lanes:])
	}
}

// height returns the rows of a panel, which must be a positive multiple of unit.
func height(panel []float32, unit int) int {
	if len(panel) == 0 || len(panel)%(unit*Lanes) != 0 {
		panic("kernel: ragged panel")
	}
	return len(panel) / Lanes
}
