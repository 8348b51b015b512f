package demo

import (
	"math"
	"math/rand/v2"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

const dimensions = 64

// compass stands in for an embedding model, so that the demo has a map without a
// download. It gives each label a random direction.
type compass struct {
	random     *rand.Rand
	directions map[string][]float64
}

// blend returns a unit vector near the directions of labels, the first most.
func (c compass) blend(labels ...string) []float32 {
	sum, weight := c.direction(), 8.0
	for _, label := range labels {
		if c.directions[label] == nil {
			c.directions[label] = c.direction()
		}
		for i, v := range c.directions[label] {
			sum[i] += weight * v
		}
		weight *= .65
	}
	var length float64
	for _, v := range sum {
		length = math.Hypot(length, v)
	}
	unit := make([]float32, dimensions)
	for i, v := range sum {
		unit[i] = float32(v / length)
	}
	return unit
}

func (c compass) direction() []float64 {
	d := make([]float64, dimensions)
	for i := range d {
		d[i] = c.random.NormFloat64()
	}
	return d
}

func addVectors(w *vault.Writer, messages []memory.Message, vectors [][]float32) error {
	w.UseSpace(vault.Space{Model: "demo", Centre: make([]float32, dimensions)})
	items := make([]vault.Embedded, len(messages))
	for i, m := range messages {
		h, err := w.Find(m.Ref())
		if err != nil {
			return err
		}
		items[i] = vault.Embedded{Handle: h, Passages: []vault.Passage{{End: len(m.Content), Vector: vectors[i]}}}
	}
	return w.SaveVectors(items)
}
