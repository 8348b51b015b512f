package mindscape

import (
	"slices"
	"strings"

	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/words"
)

const (
	// bareWords is the most words in a message that shows what a name does to
	// a vector. Such a message has no subject that could hide the effect.
	bareWords = 2
	// leastPull is how far the messages with a name must lie from the others, as
	// a multiple of the greatest squared distance that chance gives.
	leastPull = 2
)

// namePulls holds the direction in which each person's name pulls a vector. An
// embedder makes much of names, so until their pull is removed, messages gather
// by who is talking instead of by subject.
type namePulls struct {
	corpus *words.Corpus
	middle space.Sum
	pulls  map[string]space.Sum
}

// names returns a message's author and the people whom it addresses, and counts its other words.
func (n namePulls) names(m *message) (names []string, others int) {
	if names, others = n.corpus.People(m.words); m.author != "" {
		names = append(names, strings.ToLower(m.author))
	}
	slices.Sort(names)
	return slices.Compact(names), others
}

func measureNamePulls(corpus *words.Corpus, sample []message) namePulls {
	n := namePulls{corpus: corpus, pulls: map[string]space.Sum{}}
	var bare []space.Vector
	byName := map[string][]space.Vector{}
	for i := range sample {
		m := &sample[i]
		if names, others := n.names(m); others <= bareWords && m.vector.Dim() > 0 {
			bare = append(bare, m.vector)
			for _, name := range names {
				byName[name] = append(byName[name], m.vector)
			}
		}
	}
	if len(bare) == 0 {
		return n
	}
	n.middle = make(space.Sum, bare[0].Dim())
	n.middle.AddScaled(1/float64(len(bare)), space.SumOf(bare))
	for name, vectors := range byName {
		pull, count := space.SumOf(vectors), float64(len(vectors))
		if pull.AddScaled(-count, n.middle); pull.Dot(pull) > leastPull*count {
			n.pulls[name] = pull.Unit()
		}
	}
	return n
}

// remove returns a message's vector without the pull of its names.
func (n namePulls) remove(m *message) space.Vector {
	var rest space.Sum
	names, _ := n.names(m)
	for _, name := range names {
		if pull := n.pulls[name]; pull != nil && m.vector.Dim() > 0 {
			if rest == nil {
				rest = space.SumOf([]space.Vector{m.vector})
			}
			rest.AddScaled(n.middle.Dot(pull)-rest.Dot(pull), pull)
		}
	}
	if v, ok := space.NewVector(rest); ok {
		return v
	}
	return m.vector
}
