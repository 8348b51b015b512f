package mindscape

import (
	"slices"
	"strings"

	"mycelium/internal/mindscape/space"
)

const (
	// bareWords is the most telling words in a message that shows what a name
	// does to a vector, since it has no subject to do anything.
	bareWords = 2
	// leastPull is how far those with a name must lie from the others, as a
	// multiple of the squared distance that chance gives at most.
	leastPull = 2
)

// unname takes out of each vector the pull of its author's name, and of the
// names that it calls people by. An embedder makes much of names, so without
// this, messages gather by who is talking instead of by what about.
func (d *drawer) unname() error {
	if d.in.Source.ByWords() { // those vectors hold no names
		return nil
	}
	type group struct {
		sum space.Sum
		n   float64
	}
	dim := d.vectors[0].Dim()
	all, groups := group{sum: make(space.Sum, dim)}, map[string]*group{}
	names := make([][]string, len(d.placed))
	for i, p := range d.placed {
		if err := d.machine.Rest(); err != nil {
			return err
		}
		var others int
		if names[i], others = d.in.Corpus.People(p.Words); p.Author != "" {
			names[i] = append(names[i], strings.ToLower(p.Author))
		}
		slices.Sort(names[i])
		if names[i] = slices.Compact(names[i]); others > bareWords {
			continue
		}
		all.sum.Add(p.Vector)
		all.n++
		for _, name := range names[i] {
			if groups[name] == nil {
				groups[name] = &group{sum: make(space.Sum, dim)}
			}
			groups[name].sum.Add(p.Vector)
			groups[name].n++
		}
	}
	middle, pulls := make(space.Sum, dim), map[string]space.Sum{}
	middle.AddScaled(1/max(1, all.n), all.sum)
	for name, g := range groups {
		if g.sum.AddScaled(-g.n, middle); g.sum.Dot(g.sum) > leastPull*g.n {
			pulls[name] = g.sum.Unit()
		}
	}
	return d.machine.Each(len(d.placed), func(i int, _ *space.Scratch) {
		var rest space.Sum
		for _, name := range names[i] {
			pull := pulls[name]
			if pull == nil {
				continue
			}
			if rest == nil {
				rest = make(space.Sum, dim)
				rest.Add(d.vectors[i])
			}
			rest.AddScaled(middle.Dot(pull)-rest.Dot(pull), pull)
		}
		if v, ok := space.NewVector(rest); ok {
			d.vectors[i] = v
		}
	})
}
