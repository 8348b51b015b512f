// Package vectors stores embeddings compactly and finds the nearest ones without
// a graph index.
//
// Each vector is kept twice, both times as its difference from a centre: as one
// sign bit a dimension, which is scanned in memory, and as one byte a dimension,
// which is read only for the few that the scan puts first.
package vectors

import (
	"encoding/binary"
	"math"
)

// Normalise scales v to unit length, and reports whether it could be.
func Normalise(v []float32) bool {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	if sum == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return false
	}
	scale := 1 / math.Sqrt(sum)
	for i, x := range v {
		v[i] = float32(float64(x) * scale)
	}
	return true
}

// Dot returns the inner product of two vectors of one length.
func Dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// Less returns v less centre.
func Less(v, centre []float32) []float32 {
	rest := make([]float32, len(v))
	for i, x := range v {
		rest[i] = x - centre[i]
	}
	return rest
}

// Packed is a vector in a byte a dimension: a float32 scale, then int8s.
type Packed []byte

const scaleSize = 4

// Pack quantises v.
func Pack(v []float32) Packed {
	var peak float32
	for _, x := range v {
		peak = max(peak, x, -x)
	}
	scale := max(peak/math.MaxInt8, math.SmallestNonzeroFloat32)
	p := binary.LittleEndian.AppendUint32(make([]byte, 0, scaleSize+len(v)), math.Float32bits(scale))
	for _, x := range v {
		p = append(p, byte(int8(math.Round(float64(x/scale)))))
	}
	return p
}

// Dim returns the vector's length, which is negative if p is not one.
func (p Packed) Dim() int { return len(p) - scaleSize }

func (p Packed) scale() float32 { return math.Float32frombits(binary.LittleEndian.Uint32(p)) }

// AddTo adds the vector to sum.
func (p Packed) AddTo(sum []float32) {
	scale := p.scale()
	for i, b := range p[scaleSize:] {
		sum[i] += scale * float32(int8(b))
	}
}

// Dot returns the vector's inner product with v.
func (p Packed) Dot(v []float32) float32 {
	var sum float32
	for i, b := range p[scaleSize:] {
		sum += v[i] * float32(int8(b))
	}
	return sum * p.scale()
}
