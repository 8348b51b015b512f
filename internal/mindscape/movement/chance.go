package movement

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
)

const (
	shuffles = 200
	// LeastZ is how many deviations above chance a change must be to count.
	LeastZ         = 4
	leastDeviation = 1e-6
)

// contrast is how a distance compares with those that chance gives.
type contrast struct {
	z      stat.Value
	excess float64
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

// compare sets the distance between an earlier span and a later one against
// the distances found when their visits are shuffled between them.
func (s *series) compare(a, b calendar.Span) contrast {
	if a.End > b.Start {
		return contrast{z: stat.Null}
	}
	key := [2]calendar.Span{a, b}
	c, ok := s.contrasts[key]
	if !ok {
		seed := fnv.New64a()
		seed.Write(fmt.Append(nil, s.Name, a, b))
		mean, variance := stat.Moments(s.shuffled(rand.NewPCG(seed.Sum64(), 0), s.within(a), s.within(b)))
		c = contrastOf(distance(activation(s.counts(a)), activation(s.counts(b))), mean, math.Sqrt(variance))
		s.contrasts[key] = c
	}
	return c
}

// shuffled deals two windows' visits back to them at random, many times, and
// returns the distance between them each time.
func (s *series) shuffled(random *rand.PCG, a, b []Visit) []float64 {
	pool, hand := slices.Concat(a, b), min(len(a), len(b))
	totals, dealt := tally(pool, len(s.IDs)), make([]int, len(s.IDs))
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
			dealt[visit.Cluster] += int(visit.Messages)
			held += int(visit.Messages)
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
