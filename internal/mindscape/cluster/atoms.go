package cluster

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"mycelium/internal/mindscape/space"
)

const (
	starts       = 3
	largestBatch = 2048
	// batches bounds a start's work, so a large vault is fitted on a sample.
	batches = 24
	// reseedEvery is how many batches a centre may go without a point.
	reseedEvery = 8
	// poolSize is how many points seeds are drawn from and starts are judged on.
	poolSize = 4096
	// samePoint is the cosine distance under which rounding hides any difference.
	samePoint = 1e-5
)

// atoms forms up to k micro-clusters by spherical mini-batch k-means, and
// returns each vector's.
func atoms(m space.Machine, vectors []space.Vector, k int) ([]int, error) {
	random := rand.New(rand.NewPCG(1, 1))
	pool := space.Pick(vectors, random.Perm(len(vectors))[:min(poolSize, len(vectors))])
	var (
		likeness space.Scratch
		finder   = space.Finder{Machine: m}
		best     []space.Sum
		bestFit  = math.Inf(-1)
	)
	likeness.Compare(pool, pool)
	for range starts {
		centres, err := refine(&finder, random, vectors, space.Pick(pool, seeds(random, &likeness.Table, len(pool), k)))
		if err != nil {
			return nil, err
		}
		_, cosines, err := finder.Nearest(centres, pool)
		if err != nil {
			return nil, err
		}
		var fit float64
		for _, cosine := range cosines {
			fit += float64(cosine)
		}
		if fit > bestFit {
			best, bestFit = centres, fit
		}
	}
	labels, _, err := finder.Nearest(best, vectors)
	return renumber(labels), err
}

// seeds chooses up to k of n points by greedy k-means++: each is the best of a
// few, drawn in proportion to their squared distance from those chosen.
func seeds(random *rand.Rand, likeness *space.Table, n, k int) []int {
	trials := 2 + int(math.Log(float64(k)))
	chosen := []int{random.IntN(n)}
	closest := likeness.Row(chosen[0], make([]float32, n))
	row, reach := make([]float32, n), make([]float64, n)
	for len(chosen) < k {
		var total float64
		for i, cosine := range closest {
			if distance := 1 - float64(cosine); distance > samePoint {
				total += distance
			}
			reach[i] = total
		}
		if total == 0 {
			break
		}
		best, bestGain := 0, float32(-1)
		for range trials {
			candidate, _ := slices.BinarySearch(reach, (1-random.Float64())*total)
			var gain float32
			for i, cosine := range likeness.Row(candidate, row) {
				if cosine > closest[i] {
					gain += cosine - closest[i]
				}
			}
			if gain > bestGain {
				best, bestGain = candidate, gain
			}
		}
		chosen = append(chosen, best)
		for i, cosine := range likeness.Row(best, row) {
			closest[i] = max(closest[i], cosine)
		}
	}
	return chosen
}

// refine moves each seed to the mean of all the points that batches give it.
func refine(finder *space.Finder, random *rand.Rand, vectors, seeds []space.Vector) ([]space.Sum, error) {
	centres, fed := space.NewSums(len(seeds), seeds[0].Dim()), make([]bool, len(seeds))
	for i, seed := range seeds {
		centres[i].Add(seed)
	}
	batch := make([]space.Vector, min(largestBatch, len(vectors)/2))
	for step := 1; step <= batches; step++ {
		for i := range batch {
			batch[i] = vectors[random.IntN(len(vectors))]
		}
		nearest, cosines, err := finder.Nearest(centres, batch)
		if err != nil {
			return nil, err
		}
		for i, centre := range nearest {
			centres[centre].Add(batch[i])
			fed[centre] = true
		}
		if step%reseedEvery == 0 && step < batches {
			reseed(centres, fed, batch, cosines)
			clear(fed)
		}
	}
	return centres, nil
}

// reseed moves the centres that drew no point onto the points that fit worst.
func reseed(centres []space.Sum, fed []bool, batch []space.Vector, cosines []float32) {
	worst := ranked(len(batch), func(i int) float64 { return float64(cosines[i]) })
	for i, centre := range centres {
		if !fed[i] && len(worst) > 0 && cosines[worst[0]] < 1-samePoint {
			clear(centre)
			centre.Add(batch[worst[0]])
			worst = worst[1:]
		}
	}
}

// ranked returns 0 to n−1 in ascending order of key, and then of themselves.
func ranked(n int, key func(int) float64) []int {
	order, keys := make([]int, n), make([]float64, n)
	for i := range order {
		order[i], keys[i] = i, key(i)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a-b) })
	return order
}
