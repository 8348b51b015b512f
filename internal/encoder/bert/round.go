package bert

import (
	"cmp"
	"errors"
	"slices"

	"mycelium/internal/encoder/kernel"
	"mycelium/internal/encoder/tokenizer"
)

// SampleTokens is the most that [Network.Round] reads of its sample.
const SampleTokens = lanes

// Round turns the layers' matrices into bytes, on up to threads threads, before
// the network is first used. Each layer first runs the sample, which shows the
// features too large to round. Any text will do: they peak on its markers.
func (n *Network) Round(sample tokenizer.Sequence, threads int) error {
	batch := []tokenizer.Sequence{sample}
	if err := n.check(batch); err != nil {
		return err
	}
	p := &pass{Network: n, team: newTeam(1), sampled: min(len(sample.IDs), SampleTokens)}
	p.arrange(batch)
	if err := p.embed(batch); err != nil {
		return err
	}
	team := newTeam(threads)
	defer team.dismiss()
	var copies [6][]float32 // reading through the map would leave the floats resident
	for _, l := range n.layers {
		matrices := [...]*linear{l.up, l.down, l.query, l.key, l.value, l.mix}
		var errs [len(matrices)]error
		team.run(len(matrices), func(_, i int) {
			m := matrices[i]
			copies[i] = resize(copies[i], len(m.floats))
			m.floats, errs[i] = copies[i], m.weights.Read(copies[i], 0)
		})
		if err := errors.Join(errs[:]...); err != nil {
			return err
		}
		p.layer(l, false)
		team.run(len(matrices), func(_, i int) { matrices[i].round(n.kernels) })
	}
	return nil
}

func (m *linear) round(kernels *kernel.Set) {
	depth := len(m.floats) / len(m.bias)
	m.bytes = kernels.NewMatrix8(len(m.bias), depth, m.exact)
	for r, bias := range m.bias {
		m.bytes.SetRow(r, m.floats[r*depth:][:depth], bias)
	}
	m.floats = nil
}

// largest returns the features that reach furthest from zero in a panel's first tokens.
func largest(panel []float32, tokens int) [kernel.Exact]int {
	features, reach := make([]int, len(panel)/lanes), make([]float32, len(panel)/lanes)
	for f := range features {
		row := panel[f*lanes:][:tokens]
		features[f], reach[f] = f, max(slices.Max(row), -slices.Min(row))
	}
	slices.SortFunc(features, func(a, b int) int { return cmp.Compare(reach[b], reach[a]) })
	return [kernel.Exact]int(features)
}
