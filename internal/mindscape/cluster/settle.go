package cluster

import (
	"math"
	"math/rand/v2"
	"slices"

	"mycelium/internal/mindscape/space"
)

const (
	// settledSample is how many points are moved one by one. The rest follow the centres.
	settledSample = 24_000
	sweeps        = 12
	// Sweeping ends when under one point in so many moves.
	restless = 500
)

// settle improves groups by Hartigan's method: a point moves to another group
// when that lengthens the groups' sums in total. Merging cannot undo the
// mistakes of atoms, and this does. It returns the new labels, and the mean
// cosine between a point and its group's centre.
func settle(m space.Machine, vectors []space.Vector, labels []int) (settled []int, fit float64, err error) {
	order := rand.New(rand.NewPCG(2, 2)).Perm(len(vectors))
	order = order[:min(len(order), settledSample)]
	g := groups{vectors: space.Pick(vectors, order), labels: renumber(space.Pick(labels, order))}
	g.sums, g.sizes = Totals(g.vectors, g.labels)
	for sweep, moved := 0, len(order); sweep < sweeps && moved*restless >= len(order); sweep++ {
		if moved, err = g.sweep(m); err != nil {
			return nil, 0, err
		}
	}
	settled = make([]int, len(vectors))
	if len(order) < len(vectors) {
		finder := space.Finder{Machine: m}
		if settled, _, err = finder.Nearest(g.sums, vectors); err != nil {
			return nil, 0, err
		}
	}
	for i, point := range order {
		settled[point] = g.labels[i]
	}
	for _, sum := range g.sums {
		fit += math.Sqrt(sum.Dot(sum)) / float64(len(order))
	}
	return renumber(settled), fit, nil
}

type groups struct {
	vectors []space.Vector
	labels  []int
	sums    []space.Sum
	sizes   []int
	scratch space.Scratch
}

// sweep offers every point a move. Points are judged a few at a time, against
// the sums as they were before those few.
func (g *groups) sweep(m space.Machine) (moved int, err error) {
	few := min(max(len(g.vectors)/64, 8), 256)
	lengths, cosines := make([]float64, len(g.sums)), make([]float32, len(g.sums))
	for first := 0; first < len(g.vectors); first += few {
		if err := m.Rest(); err != nil {
			return 0, err
		}
		for i, sum := range g.sums {
			lengths[i] = math.Sqrt(sum.Dot(sum))
		}
		batch := g.vectors[first:min(first+few, len(g.vectors))]
		g.scratch.Rows.SetVectors(batch)
		g.scratch.Columns.SetDirections(g.sums)
		g.scratch.Fill(&g.scratch.Rows, &g.scratch.Columns)
		for i, v := range batch {
			from := g.labels[first+i]
			if to := bestGroup(from, lengths, g.scratch.Row(i, cosines)); to != from && g.sizes[from] > 1 {
				g.sums[from].Remove(v)
				g.sums[to].Add(v)
				g.sizes[from], g.sizes[to], g.labels[first+i] = g.sizes[from]-1, g.sizes[to]+1, to
				moved++
			}
		}
	}
	return moved, nil
}

// bestGroup returns the group whose sum a unit vector adds most length to, given
// its cosine with each. The sum of its own group already holds it.
func bestGroup(own int, lengths []float64, cosines []float32) int {
	length := lengths[own]
	best, most := own, length-math.Sqrt(max(0, length*length-2*length*float64(cosines[own])+1))+samePoint
	for i, length := range lengths {
		with := length*length + 2*length*float64(cosines[i]) + 1
		if needed := length + most; i != own && with > needed*needed {
			best, most = i, math.Sqrt(with)-length
		}
	}
	return best
}

// Unseen is the earlier territory of a point that the last run did not have.
const Unseen = -2

// lostFit is the share of fit that may be given up to keep the last run's territories.
const lostFit = 0.01

// carryOver grows the last run's territories into this one's, where fresh is
// what a new start found. Points that had no territory are grouped as fresh has
// them, and merging then decides whether they join an old one or form their own.
func carryOver(m space.Machine, vectors []space.Vector, earlier, fresh []int, target int) ([]int, float64, error) {
	labels, old := slices.Clone(earlier), Count(earlier)
	for i, label := range labels {
		if label < 0 {
			labels[i] = old + fresh[i]
		}
	}
	return merge(m, vectors, renumber(labels), target)
}

// merge merges groups down to a target, and settles them.
func merge(m space.Machine, vectors []space.Vector, labels []int, target int) ([]int, float64, error) {
	sums, sizes := Totals(vectors, labels)
	return settle(m, vectors, Compose(labels, ward(sums, sizes, target)))
}
