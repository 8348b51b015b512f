// Package cluster groups unit vectors into territories, themes and realms,
// matches the groups of two runs, and lays territories out on a plane.
package cluster

import (
	"math"
	"slices"

	"mycelium/internal/mindscape/space"
)

// None stands for no cluster: that of a liminal point.
const None = -1

// Targets is how many groups to form at each level. They follow from the number
// of points alone, and say nothing about the data.
type Targets struct{ Atoms, Territories, Themes, Realms int }

// TargetsFor returns the targets for n points, of which so many are clustered.
func TargetsFor(n, clustered int) Targets {
	root := func(factor float64, least, most int) int {
		return min(max(int(math.Round(factor*math.Sqrt(float64(n)))), least), most)
	}
	t := Targets{Atoms: min(clustered/4, min(max(clustered/15, 300), 2000))}
	t.Territories = min(t.Atoms, root(1.4, 2, 300))
	t.Themes = min(t.Territories, root(0.35, 2, 50))
	t.Realms = min(t.Themes, root(0.05, 3, 20))
	return t
}

// Hierarchy is a strict nesting. Each level is numbered from 0 with no gaps.
type Hierarchy struct {
	Territory []int // of each point, or [None]
	Theme     []int // of each territory
	Realm     []int // of each theme
	// LeastFit is the cosine with a territory's centre that a further point needs to join it.
	LeastFit float64
}

// Form clusters at least four vectors. Alike points may give fewer groups than
// the targets. earlier is nil, or gives each point's territory in the last run,
// or [None] or [Unseen]: many divisions fit about equally well, and the one
// that is closest to the last is preferred.
func Form(m space.Machine, vectors []space.Vector, earlier []int, targets Targets) (h Hierarchy, err error) {
	h.Territory = renumber(slices.Clone(earlier))
	if n := Count(h.Territory); n == 0 || n > targets.Territories || slices.Contains(earlier, Unseen) {
		if h.Territory, err = territories(m, vectors, earlier, targets); err != nil {
			return Hierarchy{}, err
		}
	}
	sums, sizes := Totals(vectors, h.Territory)
	h.Theme = ward(sums, sizes, targets.Themes)
	sums, sizes = Gather(sums, sizes, h.Theme)
	h.Realm, h.LeastFit = ward(sums, sizes, targets.Realms), leastFit(vectors, h.Territory)
	return h, nil
}

func territories(m space.Machine, vectors []space.Vector, earlier []int, targets Targets) ([]int, error) {
	atom, err := atoms(m, vectors, targets.Atoms)
	if err != nil {
		return nil, err
	}
	labels, fit, err := merge(m, vectors, atom, targets.Territories)
	if err != nil {
		return nil, err
	}
	if Count(earlier) > 0 {
		carried, carriedFit, err := carryOver(m, vectors, earlier, labels, targets.Territories)
		if err != nil {
			return nil, err
		}
		if carriedFit >= (1-lostFit)*fit {
			labels = carried
		}
	}
	dropLiminal(vectors, labels)
	return renumber(labels), nil
}

// Count returns how many groups some labels name.
func Count(labels []int) (n int) {
	for _, label := range labels {
		n = max(n, label+1)
	}
	return n
}

// Compose returns the parent of each label.
func Compose(labels, parents []int) []int {
	composed := make([]int, len(labels))
	for i, label := range labels {
		if composed[i] = None; label != None {
			composed[i] = parents[label]
		}
	}
	return composed
}

// Totals returns the sum and the number of the vectors under each label.
func Totals(vectors []space.Vector, labels []int) ([]space.Sum, []int) {
	sizes := make([]int, Count(labels))
	sums := space.NewSums(len(sizes), vectors[0].Dim())
	for i, label := range labels {
		if label != None {
			sums[label].Add(vectors[i])
			sizes[label]++
		}
	}
	return sums, sizes
}

// Gather adds children's [Totals] up into their parents'.
func Gather(sums []space.Sum, sizes, parents []int) ([]space.Sum, []int) {
	parentSizes := make([]int, Count(parents))
	parentSums := space.NewSums(len(parentSizes), len(sums[0]))
	for child, parent := range parents {
		parentSums[parent].AddScaled(1, sums[child])
		parentSizes[parent] += sizes[child]
	}
	return parentSums, parentSizes
}

// renumber closes the gaps in labels, numbering them in order of appearance.
func renumber(labels []int) []int {
	numbers := map[int]int{None: None}
	for i, label := range labels {
		if _, ok := numbers[label]; !ok {
			numbers[label] = len(numbers) - 1
		}
		labels[i] = numbers[label]
	}
	return labels
}
