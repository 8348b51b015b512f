package mindscape

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"mycelium/internal/mindscape/words"
)

// witnessesRead bounds the search for other messages that hold a term.
const witnessesRead = 2000

// Withdraw takes the words of some messages of a territory out of the
// labels they may have fed. A term stays only if enough other messages of the
// cluster are seen to hold it. texts yields those that may be shown.
func (m *Map) Withdraw(contents []string, territory int, members Membership, texts func([]Member) iter.Seq[string]) {
	m.Withdrawn += len(contents)
	home := m.Cluster(Territory, territory)
	if home == nil {
		return
	}
	var reader words.Reader
	own := map[string]bool{}
	for _, content := range contents {
		maps.Copy(own, reader.Terms(content))
	}
	for _, level := range Levels {
		c := m.Cluster(level, home.Within(level))
		doubted := map[string]int{} // with how many more witnesses each needs
		for _, term := range slices.Concat(c.Terms, c.Title) {
			if own[term] {
				doubted[term] = words.LeastMessages
			}
		}
		witnesses := slices.Clone(members[home.ID])
		for _, t := range m.inside(c) {
			if t != home && len(doubted) > 0 {
				witnesses = append(witnesses, members[t.ID]...)
			}
		}
		for text := range texts(witnesses[:min(len(witnesses), witnessesRead)]) {
			if len(doubted) == 0 {
				break
			}
			held := reader.Terms(text)
			for term := range doubted {
				if held[term] {
					if doubted[term]--; doubted[term] == 0 {
						delete(doubted, term)
					}
				}
			}
		}
		if len(doubted) > 0 {
			c.Drop(func(term string) bool { return doubted[term] > 0 })
		}
	}
}

// inside returns the territories of a cluster.
func (m *Map) inside(c *Cluster) []*Cluster {
	return slices.DeleteFunc(slices.Clone(m.Clusters[Territory]), func(t *Cluster) bool { return t.Within(c.Level) != c.ID })
}

// Recount sets every size and date from the members, and drops the clusters
// that have none.
func (m *Map) Recount(members Membership) {
	var all Cluster
	for _, list := range members {
		all.include(list)
	}
	m.Points, m.Liminal, m.First, m.Last = all.Size, len(members[Liminal]), all.First, all.Last
	for _, level := range Levels {
		for _, c := range m.Clusters[level] {
			c.Size = 0
			for _, t := range m.inside(c) {
				c.include(members[t.ID])
			}
			c.Energy = float64(c.Size) / float64(max(1, m.Points))
		}
		m.Clusters[level] = slices.DeleteFunc(m.Clusters[level], func(c *Cluster) bool { return c.Size == 0 })
		slices.SortFunc(m.Clusters[level], func(a, b *Cluster) int { return cmp.Or(b.Size-a.Size, a.ID-b.ID) })
	}
}

func (c *Cluster) include(members []Member) {
	if len(members) == 0 {
		return
	}
	first, last := members[0].Day, members[len(members)-1].Day
	if c.Size > 0 {
		first, last = min(first, c.First), max(last, c.Last)
	}
	c.Size, c.First, c.Last = c.Size+len(members), first, last
}
