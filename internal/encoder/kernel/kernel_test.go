package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func noise(seed, n int, size float64) []float32 {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(n)))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(random.NormFloat64() * size)
	}
	return x
}

func matrix8(s *Set, weights, bias []float32) *Matrix8 {
	depth := len(weights) / len(bias)
	m := s.NewMatrix8(len(bias), depth, [Exact]int{9, 2})
	for r := range bias {
		m.SetRow(r, slices.Clone(weights[r*depth:][:depth]), bias[r])
	}
	return m
}

func expectClose(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if !(math.Abs(float64(got[i]-w)) <= tolerance*(1+math.Abs(float64(w)))) {
			t.Fatalf("element %d of %d is %g, want %g", i, len(want), got[i], w)
		}
	}
}

// agree runs a kernel from the sets named, or else all, on a copy of out, and compares
// the results with the portable one's. Anything written past the end of out is caught too.
func agree(t *testing.T, out []float32, tolerance float64, run func(s *Set, out []float32), sets ...*Set) {
	t.Helper()
	result := func(s *Set) []float32 {
		fenced := slices.Concat(out, noise(0, 4*Lanes, 1))
		run(s, fenced[:len(out)])
		return fenced
	}
	want := result(&portable)
	if sets == nil {
		sets = accelerated()
	}
	for _, s := range sets {
		t.Run(s.Name, func(t *testing.T) { expectClose(t, result(s), want, tolerance) })
	}
}

// The emulator tests name the set they mean to exercise, so that they cannot
// pass by falling back to another.
func TestExpectedSet(t *testing.T) {
	want := os.Getenv("MYCELIUM_TEST_KERNEL")
	if want == "" {
		t.Skip("no set is expected")
	}
	best := Best()
	got := best.Name
	if best.FastInt8 {
		got += "+int8"
	}
	if got != want {
		t.Fatalf("running %s, want %s", got, want)
	}
}

var heights = []int{1, 2, 3, 5, 6, 7, 12, 13, 21, 29, 32}

func TestDense(t *testing.T) {
	for _, rows := range heights {
		for _, shape := range [][2]int{{16, 16}, {48, 80}, {384, 16}} {
			depth, stride := shape[0], shape[1]
			a, b, bias := noise(1, rows*depth, 0.1), noise(2, depth*Lanes, 1), noise(3, rows, 1)
			agree(t, noise(4, rows*stride, 1), 1e-5, func(s *Set, c []float32) { s.Dense(c, stride, a, bias, b) })
		}
	}
}

func TestStrided(t *testing.T) {
	for _, rows := range heights {
		for _, depth := range []int{1, 7, 32} {
			a, b := noise(1, 40*40, 1), noise(2, depth*Lanes, 1)
			agree(t, noise(3, rows*Lanes, 1), 1e-5, func(s *Set, c []float32) { s.Strided(c, a, 1, 40, b) })
			agree(t, noise(3, rows*Lanes, 1), 1e-5, func(s *Set, c []float32) { s.Strided(c, a, 40, 1, b) })
		}
	}
}

func TestDense8(t *testing.T) {
	for _, rows := range heights {
		for _, shape := range [][2]int{{16, 16}, {48, 80}, {384, 16}} {
			depth, stride := shape[0], shape[1]
			for _, tested := range accelerated() {
				a, b := matrix8(tested, noise(1, (rows+2)*depth, 0.1), noise(3, rows+2, 1)), noise(2, depth*Lanes, 1)
				agree(t, noise(4, rows*stride, 1), 1e-4, func(s *Set, c []float32) {
					var q Panel8
					s.Quantize(&q, b, a)
					s.Dense8(c, stride, a, 1, rows+1, &q)
				}, tested)
			}
		}
	}
}

// Weights of one sign against the largest activations are the worst case for
// sums in 16 bits. Lanes of zeros and of one sign test the edges of the range.
func TestDense8FollowsDense(t *testing.T) {
	const depth = 64
	a := noise(1, 4*depth, 0.05)
	for k := range depth {
		a[k], a[depth+k], a[2*depth+k] = 0.05, -0.05, 0
	}
	b, bias := noise(2, depth*Lanes, 1), noise(3, 4, 1)
	for k := range depth {
		b[k*Lanes], b[k*Lanes+1], b[k*Lanes+2] = 3, -3, 0
	}
	b[9*Lanes+3], b[2*Lanes+4] = 500, -500 // exact features, which must not coarsen their lanes
	want := make([]float32, 4*Lanes)
	portable.Dense(want, Lanes, a, bias, b)
	for _, s := range Available() {
		var q Panel8
		got := make([]float32, len(want))
		a8, before := matrix8(s, a, bias), slices.Clone(b)
		s.Quantize(&q, b, a8)
		s.Dense8(got, Lanes, a8, 0, 4, &q)
		expectClose(t, b, before, 0)
		expectClose(t, got, want, 0.04)
	}
}

func TestMatrix8BoundsItsGroups(t *testing.T) {
	for seed := range 200 {
		weights := noise(seed, 32, 1)
		for i := range weights {
			weights[i] += float32(seed%5 - 2)
		}
		var totals [4][2]int
		for i, w := range matrix8(&Set{shortSums: true}, weights, []float32{0}).weights {
			group := &totals[i/Block*2+i/2%2]
			group[0] += max(int(w), 0)
			group[1] -= min(int(w), 0)
			if max(group[0], group[1]) > groupLimit {
				t.Fatalf("seed %d: a group totals %v", seed, *group)
			}
		}
	}
}

func TestGELU(t *testing.T) {
	x := noise(1, 300*Lanes, 3)
	copy(x, []float32{0, 1e-30, -1e-30, 7, -7, 50, -50, 1e30, -1e30})
	agree(t, x, 2e-6, (*Set).GELU)
}

func TestSoftmax(t *testing.T) {
	for _, rows := range []int{1, 2, 17, 512} {
		for _, size := range []float64{0, 1, 30, 1e6} {
			agree(t, noise(1, rows*Lanes, size), 5e-6, func(s *Set, x []float32) { s.Softmax(x, 0.18) })
		}
	}
}

func TestAddNorm(t *testing.T) {
	for _, rows := range []int{1, 16, 384} {
		for _, size := range []float64{0, 0.01, 100} {
			y, gain, bias := noise(2, rows*Lanes, size), noise(3, rows, 1), noise(4, rows, 1)
			agree(t, noise(1, rows*Lanes, size), 1e-5, func(s *Set, x []float32) { s.AddNorm(x, y, gain, bias, 1e-5) })
		}
	}
}

func TestAFaultyKernelIsPassedOver(t *testing.T) {
	good := Available()[0]
	for name, spoil := range map[string]func(*Set){
		"dense":    func(s *Set) { s.dense = func(_, _, _, _ []float32, _, _, _ int) {} },
		"dense8":   func(s *Set) { s.dense8 = func(_ []float32, _ []int8, _ []uint8, _, _ []float32, _, _, _ int) {} },
		"strided":  func(s *Set) { s.strided = func(_, _, _ []float32, _, _, _, _ int) {} },
		"gelu":     func(s *Set) { s.gelu = func([]float32) {} },
		"softmax":  func(s *Set) { s.softmax = func(x []float32, _ float32) { x[0] = float32(math.NaN()) } },
		"addNorm":  func(s *Set) { s.addNorm = func(_, _, _, _ []float32, _, _ float32) {} },
		"quantize": func(s *Set) { s.quantize = func(_ []uint8, _, _ []float32) {} },
	} {
		bad := *good
		spoil(&bad)
		if firstSound([]*Set{&bad, good}) != good || firstSound([]*Set{&bad}) != &portable {
			t.Errorf("a set with a faulty %s was chosen", name)
		}
	}
}

func TestShortOperandsNeverReachAssembly(t *testing.T) {
	s, panel := Available()[0], make([]float32, Block*Lanes)
	for name, call := range map[string]func(){
		"dense result":  func() { s.Dense(panel[:Lanes], Lanes, panel, panel[:2], panel) },
		"dense weights": func() { s.Dense(panel, Lanes, panel[:Block], panel[:2], panel) },
		"dense8 panel":  func() { s.Dense8(panel, Lanes, s.NewMatrix8(1, Block, [Exact]int{0, 1}), 0, 1, &Panel8{}) },
		"strided":       func() { s.Strided(panel, panel, 100, 1, panel) },
		"empty":         func() { s.GELU(nil) },
		"ragged":        func() { s.Softmax(panel[:Lanes+1], 1) },
		"gain":          func() { s.AddNorm(panel, panel, panel[:1], panel, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func BenchmarkProducts(b *testing.B) {
	const rows, depth = 96, 384
	a, x, bias, c := noise(1, rows*depth, 1), noise(2, depth*Lanes, 1), noise(3, rows, 1), make([]float32, rows*Lanes)
	for _, s := range Available() {
		a8, x8 := matrix8(s, a, bias), new(Panel8)
		s.Quantize(x8, x, a8)
		for name, run := range map[string]func(){
			"dense":   func() { s.Dense(c, Lanes, a, bias, x) },
			"dense8":  func() { s.Dense8(c, Lanes, a8, 0, rows, x8) },
			"strided": func() { s.Strided(c, a, depth, 1, x) },
		} {
			b.Run(s.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(2*rows*depth*Lanes*float64(b.N)/float64(b.Elapsed()), "Gop/s")
			})
		}
	}
}
