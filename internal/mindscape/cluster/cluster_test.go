package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat/stattest"
)

func TestTargets(t *testing.T) {
	for n, want := range map[int]Targets{50: {12, 10, 2, 2}, 1000: {250, 44, 11, 3}, 10_000: {666, 140, 35, 5},
		45_000: {2000, 297, 50, 11}} {
		if got := TargetsFor(n, n); got != want {
			t.Errorf("%d points: %v, want %v", n, got, want)
		}
	}
}

func TestWardCost(t *testing.T) { stattest.Near(t, "cost", wardCost(2, 6, 1), 1.5) }

// slowWard follows the definition: it searches every pair before every merge.
func slowWard(sums []space.Sum, sizes []int, target int) []int {
	labels, weights, centres := make([]int, len(sums)), make([]float64, len(sums)), make([]space.Sum, len(sums))
	for i := range sums {
		labels[i], weights[i], centres[i] = i, float64(sizes[i]), sums[i].Unit()
	}
	for range len(sums) - target {
		a, b, least := 0, 0, math.Inf(1)
		for i := range sums {
			for j := range i {
				gap := slices.Clone(centres[i])
				gap.AddScaled(-1, centres[j])
				if cost := wardCost(weights[i], weights[j], gap.Dot(gap)); weights[i]*weights[j] > 0 && cost < least {
					a, b, least = i, j, cost
				}
			}
		}
		mean := make(space.Sum, len(centres[a]))
		mean.AddScaled(weights[a]/(weights[a]+weights[b]), centres[a])
		mean.AddScaled(weights[b]/(weights[a]+weights[b]), centres[b])
		centres[a], weights[a], weights[b] = mean, weights[a]+weights[b], 0
		for i := range labels {
			if labels[i] == b {
				labels[i] = a
			}
		}
	}
	return renumber(labels)
}

func TestWardFollowsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for target := 1; target < 12; target++ {
		sums, sizes := space.NewSums(30, 5), make([]int, 30)
		for i, sum := range sums {
			sizes[i] = 1 + random.IntN(20)
			for k := range sum {
				sum[k] = random.NormFloat64()
			}
		}
		if got, want := ward(sums, sizes, target), slowWard(sums, sizes, target); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestMatchingIsOneToOne(t *testing.T) {
	overlaps := Overlaps([]int{7, 7, 7, 7, 7, 8, 8, 8, 8, 8}, []int{0, 0, 0, 1, 1, 2, None, None, None, None})
	matches := Match(overlaps, func(int) float64 { return 0.3 })
	if len(matches) != 1 || matches[0] != (Overlap{7, 0, 0.6, 0.6}) {
		t.Error(matches)
	}
	if matches = Match(overlaps, func(int) float64 { return 0.15 }); len(matches) != 2 || matches[2].Old != 8 {
		t.Error(matches)
	}
}

func TestOnlyAStrayPointIsLiminal(t *testing.T) {
	var vectors []space.Vector
	for i := range 40 {
		x := []float64{1, float64(i%5) / 5, 0}
		if i == 3 {
			x = []float64{0, 0, 1}
		}
		v, _ := space.NewVector(x)
		vectors = append(vectors, v)
	}
	labels, want := make([]int, 40), make([]int, 40)
	want[3] = None
	if dropLiminal(vectors, labels); !slices.Equal(labels, want) {
		t.Error(labels)
	}
}
