package kernel

import (
	"math"
	"slices"
	"sync"
)

// Best returns the fastest set that agrees with the portable one on this
// processor, so that a faulty kernel or emulator costs speed and never accuracy.
var Best = sync.OnceValue(func() *Set { return firstSound(accelerated()) })

func firstSound(sets []*Set) *Set {
	near := func(a, b float32) bool { return abs(a-b) <= 1e-3*(1+abs(b)) }
	for _, s := range sets {
		if slices.EqualFunc(s.exercise(s), portable.exercise(s), near) {
			return s
		}
	}
	return &portable
}

// exercise returns the results of every kernel, through every height of tile,
// on weights that are rounded for the set tested.
func (s *Set) exercise(tested *Set) (results []float32) {
	const tallest, depth = 23, 2 * Block
	wave := func(n int, pace float64) []float32 {
		x := make([]float32, n)
		for i := range x {
			x[i] = float32(math.Sin(float64(i*i) * pace))
		}
		return x
	}
	a, b, bias := wave(tallest*depth, 0.7), wave(depth*Lanes, 1.3), wave(tallest, 2.1)
	a8, b8 := tested.NewMatrix8(tallest, depth, [Exact]int{3, 20}), new(Panel8)
	for r := range tallest {
		a8.SetRow(r, slices.Clone(a[r*depth:][:depth]), bias[r])
	}
	s.Quantize(b8, b, a8)
	for _, rows := range []int{17, tallest} {
		c := make([]float32, rows*Lanes)
		for _, step := range []func(){
			func() { s.Dense(c, Lanes, a, bias[:rows], b) },
			func() { s.Dense8(c, Lanes, a8, 0, rows, b8) },
			func() { s.Strided(c, a, 1, rows, b) },
			func() { s.GELU(c) },
			func() { s.AddNorm(c, a, a, bias, 1e-5) },
			func() { s.Softmax(c, 0.5) },
		} {
			step()
			results = append(results, c...)
		}
	}
	return results
}
