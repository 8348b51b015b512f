package cluster

import (
	"math"
	"slices"

	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
)

const (
	neighbours = 20
	// candidates is how many points, from the nearest atoms, are searched for
	// an atom's neighbours. In a smaller vault the search is exact.
	candidates = 768
	// A point is liminal when its neighbours are this many deviations less
	// similar than usual, or when under this share of them are of its territory.
	lonelyDeviations = 2
	leastKinShare    = 0.3
	mostLiminalShare = 0.15
)

// neighbourhood describes a point's nearest neighbours.
type neighbourhood struct {
	similarity float64 // their mean cosine
	kin        float64 // the share of them in its territory
}

func neighbourhoods(m space.Machine, vectors []space.Vector, atom, territory []int) ([]neighbourhood, error) {
	const chunk = 256
	var between space.Scratch
	atomSums, _ := Totals(vectors, atom)
	between.Rows.SetDirections(atomSums)
	between.Fill(&between.Rows, &between.Rows)
	members, hoods := Members(atom), make([]neighbourhood, len(vectors))
	return hoods, m.Each(len(members), func(a int, s *space.Scratch) {
		likeness := between.Row(a, make([]float32, len(members)))
		var near []int
		for range members {
			next := slices.Index(likeness, slices.Max(likeness))
			likeness[next] = float32(math.Inf(-1))
			if near = append(near, space.Thin(members[next], candidates-len(near))...); len(near) == candidates {
				break
			}
		}
		s.Columns.SetVectors(space.Pick(vectors, near))
		row := make([]float32, len(near))
		for points := range slices.Chunk(members[a], chunk) {
			s.Rows.SetVectors(space.Pick(vectors, points))
			s.Fill(&s.Rows, &s.Columns)
			for i, point := range points {
				hoods[point] = describe(point, near, s.Row(i, row), territory)
			}
		}
	})
}

// describe finds a point's neighbours among others, given its cosine with each.
func describe(point int, others []int, cosines []float32, territory []int) (hood neighbourhood) {
	top := make([]int, 0, neighbours+1) // places in others, nearest first
	floor := float32(math.Inf(-1))
	for i, cosine := range cosines {
		if cosine <= floor || others[i] == point {
			continue
		}
		place := len(top)
		for place > 0 && cosines[top[place-1]] < cosine {
			place--
		}
		if top = slices.Insert(top, place, i); len(top) >= neighbours {
			top = top[:neighbours]
			floor = cosines[top[neighbours-1]]
		}
	}
	for _, i := range top {
		hood.similarity += float64(cosines[i])
		if territory[others[i]] == territory[point] {
			hood.kin++
		}
	}
	return neighbourhood{hood.similarity / float64(len(top)), hood.kin / float64(len(top))}
}

// liminal returns the points that fit no territory well, least similar first.
func liminal(hoods []neighbourhood, territory []int) []int {
	members := Members(territory)
	similarities, sizes := make([]float64, len(hoods)), make([]int, len(hoods))
	for i, hood := range hoods {
		similarities[i], sizes[i] = hood.similarity, len(members[territory[i]])
	}
	slices.Sort(sizes)
	// In small territories most neighbours are bound to be outsiders.
	kinTells := sizes[len(sizes)/2] >= neighbours
	mean, variance := stat.Moments(similarities)
	lonely := mean - lonelyDeviations*math.Sqrt(variance) - samePoint
	found := slices.DeleteFunc(ranked(len(hoods), func(i int) float64 { return similarities[i] }), func(i int) bool {
		return similarities[i] >= lonely && (!kinTells || hoods[i].kin >= leastKinShare)
	})
	return found[:min(len(found), int(mostLiminalShare*float64(len(hoods))))]
}
