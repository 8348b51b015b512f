// Package space is the mindscape's linear algebra: compact unit vectors, their
// sums, and tables of their similarities computed in bulk.
package space

import (
	"math"

	"mycelium/internal/mindscape/stat"
)

// Vector is a unit vector held in a byte a dimension.
type Vector struct {
	code  []int8
	scale float64
}

// NewVector returns the direction of x. There is none if x is zero or not finite.
func NewVector[F float32 | float64](x []F) (Vector, bool) {
	var largest float64
	for _, value := range x {
		if size := math.Abs(float64(value)); size > largest || math.IsNaN(size) {
			largest = size
		}
	}
	if !(largest > 0) || math.IsInf(largest, 0) {
		return Vector{}, false
	}
	code, squares, step := make([]int8, len(x)), 0, math.MaxInt8/largest
	for i, value := range x {
		code[i] = int8(math.RoundToEven(float64(value) * step))
		squares += int(code[i]) * int(code[i])
	}
	return Vector{code, 1 / math.Sqrt(float64(squares))}, true
}

// Dim returns the number of dimensions, which is 0 for the zero value.
func (v Vector) Dim() int { return len(v.code) }

// Distance returns 1 − v·w, which is exactly 0 for equal vectors.
func (v Vector) Distance(w Vector) float64 {
	dot, other := 0, w.code[:len(v.code)]
	for i, c := range v.code {
		dot += int(c) * int(other[i])
	}
	return stat.Snap(1 - float64(dot)*v.scale*w.scale)
}

// Sum is a total of vectors, or any other point of their space.
type Sum []float64

// NewSums returns n sums of nothing.
func NewSums(n, dim int) []Sum {
	sums, all := make([]Sum, n), make(Sum, n*dim)
	for i := range sums {
		sums[i] = all[i*dim : (i+1)*dim]
	}
	return sums
}

// SumOf adds up at least one vector.
func SumOf(vectors []Vector) Sum {
	sum := make(Sum, vectors[0].Dim())
	for _, v := range vectors {
		sum.Add(v)
	}
	return sum
}

// Add adds a vector to s.
func (s Sum) Add(v Vector) { s.add(v, v.scale) }

// Remove takes a vector out of s.
func (s Sum) Remove(v Vector) { s.add(v, -v.scale) }

func (s Sum) add(v Vector, scale float64) {
	s = s[:len(v.code)]
	for i, c := range v.code {
		s[i] += float64(c) * scale
	}
}

// AddScaled adds a multiple of other to s.
func (s Sum) AddScaled(factor float64, other Sum) {
	s = s[:len(other)]
	for i, x := range other {
		s[i] += factor * x
	}
}

// Dot returns the inner product.
func (s Sum) Dot(other Sum) (dot float64) {
	other = other[:len(s)]
	for i, x := range s {
		dot += x * other[i]
	}
	return dot
}

// Unit returns s at length 1, or zeros if it has no direction.
func (s Sum) Unit() Sum {
	unit := make(Sum, len(s))
	if squares := s.Dot(s); squares > stat.Tiny {
		unit.AddScaled(1/math.Sqrt(squares), s)
	}
	return unit
}

// Coherence returns the mean pairwise cosine of the n unit vectors that add up
// to s, or 0 for fewer than two.
func (s Sum) Coherence(n int) float64 {
	if n < 2 {
		return 0
	}
	count := float64(n)
	return min(1, (s.Dot(s)-count)/(count*(count-1)))
}

// Pick returns the items at the given places.
func Pick[T any](items []T, places []int) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = items[place]
	}
	return picked
}

// Thin returns at most n of items, evenly spaced.
func Thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	thinned := make([]T, n)
	for i := range thinned {
		thinned[i] = items[i*len(items)/n]
	}
	return thinned
}
