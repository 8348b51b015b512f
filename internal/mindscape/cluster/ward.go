package cluster

import (
	"math"

	"mycelium/internal/mindscape/space"
)

// wardCost is what merging two groups adds to the total of squared distances.
func wardCost(sizeA, sizeB, squaredDistance float64) float64 {
	return sizeA * sizeB / (sizeA + sizeB) * squaredDistance
}

// merger is the state of Ward's agglomeration. A merged-away group has weight 0.
type merger struct {
	weights []float64
	costs   [][]float32
	nearest []int // each group's cheapest partner
}

// ward merges groups, the cheapest pair first, until target are left, and
// returns the merged group of each.
func ward(sums []space.Sum, sizes []int, target int) []int {
	n := len(sums)
	m := merger{make([]float64, n), make([][]float32, n), make([]int, n)}
	labels := make([]int, n)
	for i, size := range sizes {
		m.weights[i], labels[i] = float64(size), i
	}
	var s space.Scratch
	s.Rows.SetDirections(sums)
	s.Fill(&s.Rows, &s.Rows)
	for i := range n {
		m.costs[i] = s.Row(i, make([]float32, n))
		for j, cosine := range m.costs[i] {
			m.costs[i][j] = float32(wardCost(m.weights[i], m.weights[j], max(0, 2-2*float64(cosine))))
		}
		m.findNearest(i)
	}
	for left := n; left > target; left-- {
		a, b := m.cheapest()
		m.merge(a, b)
		for i, label := range labels {
			if label == b {
				labels[i] = a
			}
		}
	}
	return renumber(labels)
}

func (m *merger) findNearest(i int) {
	least := float32(math.Inf(1))
	for j, cost := range m.costs[i] {
		if cost < least && j != i && m.weights[j] > 0 {
			least, m.nearest[i] = cost, j
		}
	}
}

func (m *merger) cheapest() (a, b int) {
	least := float32(math.Inf(1))
	for i, j := range m.nearest {
		if m.weights[i] > 0 && m.costs[i][j] < least {
			least, a, b = m.costs[i][j], i, j
		}
	}
	return a, b
}

// merge folds b into a. The Lance–Williams formula gives the costs of their
// weighted mean. A merge never brings a group nearer than its nearest was, so
// only those that pointed at the pair look again.
func (m *merger) merge(a, b int) {
	wa, wb, between := m.weights[a], m.weights[b], float64(m.costs[a][b])
	m.weights[a], m.weights[b] = wa+wb, 0
	for i, w := range m.weights {
		if w > 0 && i != a {
			cost := float32(((wa+w)*float64(m.costs[a][i]) + (wb+w)*float64(m.costs[b][i]) - w*between) / (wa + wb + w))
			m.costs[a][i], m.costs[i][a] = cost, cost
		}
	}
	for i, j := range m.nearest {
		if m.weights[i] > 0 && (i == a || j == a || j == b) {
			m.findNearest(i)
		}
	}
}
