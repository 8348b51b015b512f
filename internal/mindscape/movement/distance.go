// Package movement measures how the mix of topics changes from one window of
// time to the next, against the change that chance alone would show.
package movement

import (
	"cmp"
	"math"
	"slices"

	"mycelium/internal/mindscape/stat"
)

// smoothing is added to each cluster's count, so that no share is zero.
const smoothing = 0.01

// activation turns counts into smoothed shares.
func activation(counts []int) []float64 {
	total := float64(stat.Sum(counts)) + smoothing*float64(len(counts))
	shares := make([]float64, len(counts))
	for i, n := range counts {
		shares[i] = (float64(n) + smoothing) / total
	}
	return shares
}

// distance is the Fisher–Rao distance between two distributions, from 0 to π.
func distance(p, q []float64) float64 {
	var affinity float64
	for i := range p {
		affinity += math.Sqrt(p[i] * q[i])
	}
	return arc(affinity)
}

// arc is 2·arccos, which is so steep near 1 that rounding must be cut off there.
func arc(affinity float64) float64 {
	if affinity > 1-stat.Tiny {
		return 0
	}
	return 2 * math.Acos(affinity)
}

// Mover is a cluster's part in a step.
type Mover struct {
	ID int `json:"id"`
	// Share is its part of the whole change, and is negative if it fell.
	Share float64 `json:"share"`
}

const moversKept = 3

// movers returns the clusters that did most to turn one set of counts into another.
func movers(before, after, ids []int) []Mover {
	p, q := activation(before), activation(after)
	var all []Mover
	var total float64
	for i := range p {
		change := math.Sqrt(q[i]) - math.Sqrt(p[i])
		// A cluster absent from both windows moves only by smoothing.
		if total += change * change; change*change >= stat.Tiny && before[i]+after[i] > 0 {
			all = append(all, Mover{ids[i], change * math.Abs(change)})
		}
	}
	slices.SortFunc(all, func(a, b Mover) int {
		return cmp.Or(cmp.Compare(math.Abs(b.Share), math.Abs(a.Share)), a.ID-b.ID)
	})
	top := slices.Clone(all[:min(len(all), moversKept)])
	for i := range top {
		top[i].Share /= total
	}
	return top
}

// path follows a distribution through its steps.
type path struct {
	first, last []float64
	length      float64
}

// advance moves to p, and returns the step, which is null for the first.
func (w *path) advance(p []float64) stat.Value {
	previous := w.last
	if w.last = p; previous == nil {
		w.first = p
		return stat.Null
	}
	step := distance(previous, p)
	w.length += step
	return stat.Value(step)
}

func (w *path) displacement() float64 { return distance(w.first, w.last) }

func (w *path) ratio() stat.Value { return stat.Ratio(w.displacement(), w.length) }
