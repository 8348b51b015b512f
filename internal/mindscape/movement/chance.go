package movement

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
)

const (
	shuffles = 200
	// LeastZ is how many deviations above chance a change must be to count.
	LeastZ         = 4
	leastDeviation = 1e-6
	// mostVisits bounds the work of a comparison. More are thinned.
	mostVisits = 600
)

// contrast is how a distance compares with those that chance gives.
type contrast struct {
	z      stat.Value
	excess float64
	// uneven is set if the spans differ, but only by which sources or weekdays they hold.
	uneven bool
}

func contrastOf(d, mean, deviation float64) contrast {
	if deviation < leastDeviation {
		return contrast{z: stat.Null}
	}
	c := contrast{z: stat.Value((d - mean) / deviation)}
	if c.z >= LeastZ {
		c.excess = math.Sqrt(d*d - mean*mean)
	}
	return c
}

// compare tests whether an earlier span and a later one differ. A difference
// counts only if it is still there when like is compared with like.
func (s *series) compare(a, b calendar.Span) contrast {
	if a.End > b.Start {
		return contrast{z: stat.Null}
	}
	key := [2]calendar.Span{a, b}
	if c, known := s.contrasts[key]; known {
		return c
	}
	seed := fnv.New64a()
	seed.Write(fmt.Append(nil, s.Name, a, b))
	c := s.test(seed.Sum64(), s.within(a), s.within(b))
	if c.excess > 0 {
		if before, after := s.likeForLike(a, b); len(before)+len(after) < len(s.within(a))+len(s.within(b)) {
			if c = s.test(seed.Sum64(), before, after); c.excess == 0 {
				c = contrast{z: stat.Null, uneven: true}
			}
		}
	}
	s.contrasts[key] = c
	return c
}

// test sets the distance between two lists of visits against the distances
// found when the visits are shuffled between them.
func (s *series) test(seed uint64, a, b []Visit) contrast {
	if len(a) == 0 || len(b) == 0 {
		return contrast{z: stat.Null}
	}
	a, b = space.Thin(a, mostVisits), space.Thin(b, mostVisits)
	mean, variance := stat.Moments(s.shuffled(rand.NewPCG(seed, 0), a, b))
	return contrastOf(distance(activation(s.tally(a)), activation(s.tally(b))), mean, math.Sqrt(variance))
}

// shuffled deals two windows' visits back to them at random, many times, and
// returns the distance between them each time.
func (s *series) shuffled(random *rand.PCG, a, b []Visit) []float64 {
	pool, hand := slices.Concat(a, b), min(len(a), len(b))
	totals, dealt := s.tally(pool), make([]int, len(s.IDs))
	var present []int
	for i, n := range totals {
		if n > 0 {
			present = append(present, i)
		}
	}
	for most := slices.Max(totals); len(s.roots) <= most; {
		s.roots = append(s.roots, math.Sqrt(float64(len(s.roots))+smoothing))
	}
	messages, padding := stat.Sum(totals), smoothing*float64(len(totals))
	distances := make([]float64, shuffles)
	for round := range distances {
		held := 0
		for i := range hand {
			offset, _ := bits.Mul64(random.Uint64(), uint64(len(pool)-i))
			j := i + int(offset)
			visit := pool[j]
			pool[i], pool[j] = visit, pool[i]
			for _, p := range visit.parts {
				dealt[s.Places[p.territory]] += int(p.messages)
				held += int(p.messages)
			}
		}
		affinity := smoothing * float64(len(totals)-len(present))
		for _, i := range present {
			affinity += s.roots[dealt[i]] * s.roots[totals[i]-dealt[i]]
			dealt[i] = 0
		}
		distances[round] = arc(affinity / math.Sqrt((float64(held)+padding)*(float64(messages-held)+padding)))
	}
	return distances
}
