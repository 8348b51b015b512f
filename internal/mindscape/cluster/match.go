package cluster

import (
	"cmp"
	"slices"
)

// Overlap is what an old cluster and a new one have in common, over the points
// present in both runs.
type Overlap struct {
	Old, New int
	Jaccard  float64
	Share    float64 // of the old cluster's points, those now in the new one
}

// Overlaps compares the old and new clusters, or [None], of the same points.
// The result is in descending order of Jaccard overlap.
func Overlaps(before, after []int) []Overlap {
	oldSizes, newSizes, common := map[int]int{}, map[int]int{}, map[[2]int]int{}
	for i, old := range before {
		oldSizes[old]++
		newSizes[after[i]]++
		if old != None && after[i] != None {
			common[[2]int{old, after[i]}]++
		}
	}
	overlaps := make([]Overlap, 0, len(common))
	for pair, n := range common {
		either := oldSizes[pair[0]] + newSizes[pair[1]] - n
		overlaps = append(overlaps, Overlap{
			pair[0], pair[1], float64(n) / float64(either), float64(n) / float64(oldSizes[pair[0]]),
		})
	}
	slices.SortFunc(overlaps, func(a, b Overlap) int {
		return cmp.Or(cmp.Compare(b.Jaccard, a.Jaccard), a.Old-b.Old, a.New-b.New)
	})
	return overlaps
}

// Match pairs clusters one to one, greatest overlap first, down to the least
// that each old cluster asks for. The result is keyed by the new cluster.
func Match(overlaps []Overlap, least func(old int) float64) map[int]Overlap {
	matches, taken := map[int]Overlap{}, map[int]bool{}
	for _, o := range overlaps {
		if _, matched := matches[o.New]; !matched && !taken[o.Old] && o.Jaccard >= least(o.Old) {
			matches[o.New], taken[o.Old] = o, true
		}
	}
	return matches
}
