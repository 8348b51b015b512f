// Package vectors stores embeddings compactly and finds the nearest ones without
// a graph index.
//
// Each vector is kept twice, both times as its difference from a centre: as one
// sign bit a dimension, which is scanned in memory, and as eight or two bits a
// dimension, which are read only for the few that the scan puts first.
package vectors

import "math"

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
