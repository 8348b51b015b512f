package cluster

import (
	"math"
	"slices"

	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
)

const (
	// A point is liminal when it fits its territory so many deviations worse
	// than is usual, and also under this share as well.
	liminalDeviations = 2
	liminalShare      = 0.5
	// worstShare is the part of the points that may lie under [Hierarchy.LeastFit].
	worstShare = 0.01
)

// fits returns, for each point in a territory, its cosine with the territory's other points together.
func fits(vectors []space.Vector, labels []int) (cosines []float64) {
	sums, _ := Totals(vectors, labels)
	for i, label := range labels {
		if label != None {
			own, others := space.SumOf(vectors[i:i+1]), slices.Clone(sums[label])
			others.Remove(vectors[i])
			cosines = append(cosines, own.Dot(others.Unit()))
		}
	}
	return cosines
}

// dropLiminal takes the points that fit their territory badly out of it. Every point must be in one.
func dropLiminal(vectors []space.Vector, labels []int) {
	cosines := fits(vectors, labels)
	mean, variance := stat.Moments(cosines)
	least := min(mean-liminalDeviations*math.Sqrt(variance), liminalShare*mean) - samePoint
	for i, cosine := range cosines {
		if cosine < least {
			labels[i] = None
		}
	}
}

// leastFit returns about the worst fit of the points that were kept.
func leastFit(vectors []space.Vector, labels []int) float64 {
	cosines := fits(vectors, labels)
	slices.Sort(cosines)
	return cosines[int(worstShare*float64(len(cosines)))] - samePoint
}
