package mindscape

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/mindscape/words"
	"mycelium/internal/store/index/terms"
)

type clusterStems struct{ name, essence map[string]bool }

// Match is a cluster that holds some of a query's words.
type Match struct {
	*Cluster
	// Words counts the query's words in its name or essence, and Named those in its name.
	Words, Named int
	// AllWords is set when it holds them all.
	AllWords bool
}

// Search returns the clusters of a level whose name or essence holds any of
// the stems of a query, best first.
func (m *Map) Search(level Level, stems map[string]bool) []Match {
	m.indexing.Do(func() {
		var reader words.Reader
		m.stems = map[*Cluster]clusterStems{}
		for _, clusters := range m.Clusters {
			for _, c := range clusters {
				name := c.GivenName + ", " + strings.Join(c.Title, ", ")
				m.stems[c] = clusterStems{reader.Stems(name), reader.Stems(c.Essence())}
			}
		}
	})
	var matches []Match
	for _, c := range m.Clusters[level] {
		match, own := Match{Cluster: c}, m.stems[c]
		for stem := range own.name {
			if stems[stem] {
				match.Words, match.Named = match.Words+1, match.Named+1
			}
		}
		for stem := range own.essence {
			if stems[stem] && !own.name[stem] {
				match.Words++
			}
		}
		if match.AllWords = match.Words == len(stems); match.Words > 0 {
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(b.Words-a.Words, b.Named-a.Named) })
	return matches
}

// Resolve returns the territory with this id, or else the largest with this
// name, or else the largest whose name holds it. It returns nil if there is none.
func (m *Map) Resolve(text string) *Cluster {
	if id, err := strconv.Atoi(text); err == nil {
		return m.Cluster(Territory, id)
	}
	territories, wanted := m.Clusters[Territory], terms.Fold(text)
	for _, fits := range []func(name, wanted string) bool{strings.EqualFold, strings.Contains} {
		named := func(c *Cluster) bool { return fits(terms.Fold(c.Name()), wanted) }
		if i := slices.IndexFunc(territories, named); i >= 0 {
			return territories[i]
		}
	}
	return nil
}
