package mindscape

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"mycelium/internal/mindscape/words"
)

// witnessesRead bounds the search for other messages that hold a term.
const witnessesRead = 2000

// Texts yields the text of each of some messages that may still lend its words to a name.
type Texts func([]Member) iter.Seq[string]

// Withdraw takes the words of some texts out of the labels that they may have fed,
// which are those of a territory, its theme and its realm. A term stays only if enough
// other messages of the cluster are seen to hold it. It returns the clusters whose
// given names hold a word that only those texts held.
func (m *Map) Withdraw(texts []string, territory int, members Membership, shown Texts) (exposed []*Cluster) {
	home := m.Cluster(Territory, territory)
	if home == nil {
		return nil
	}
	var reader words.Reader
	withdrawn := map[string]bool{}
	for _, text := range texts {
		maps.Copy(withdrawn, reader.Terms(text))
	}
	for _, level := range Levels {
		c := m.Cluster(level, home.Within(level))
		given := slices.DeleteFunc(slices.Collect(maps.Keys(reader.Terms(c.GivenName))), func(term string) bool {
			return strings.Contains(term, " ")
		})
		doubted := map[string]int{} // with how many more witnesses each needs
		for _, term := range slices.Concat(c.Terms, c.Title, given) {
			if withdrawn[term] {
				doubted[term] = words.LeastMessages
			}
		}
		if len(doubted) == 0 {
			continue
		}
		for text := range shown(m.witnesses(c, home, members)) {
			for term := range reader.Terms(text) {
				if doubted[term]--; doubted[term] <= 0 {
					delete(doubted, term)
				}
			}
			if len(doubted) == 0 {
				break
			}
		}
		if len(doubted) > 0 {
			c.Drop(func(term string) bool { return doubted[term] > 0 })
		}
		if slices.ContainsFunc(given, func(word string) bool { return doubted[word] == words.LeastMessages }) {
			exposed = append(exposed, c)
		}
	}
	return exposed
}

// witnesses returns some of a cluster's messages, starting with those of one of its territories.
func (m *Map) witnesses(c, home *Cluster, members Membership) []Member {
	found := slices.Clone(members[home.ID])
	for _, t := range m.inside(c) {
		if t != home && len(found) < witnessesRead {
			found = append(found, members[t.ID]...)
		}
	}
	return found[:min(len(found), witnessesRead)]
}

// inside returns the territories of a cluster.
func (m *Map) inside(c *Cluster) []*Cluster {
	outside := func(t *Cluster) bool { return t.Within(c.Level) != c.ID }
	return slices.DeleteFunc(slices.Clone(m.Clusters[Territory]), outside)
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
	}
	m.sortClusters()
}

// sortClusters puts the largest first, and those with no subject last.
func (m *Map) sortClusters() {
	for _, clusters := range m.Clusters {
		slices.SortFunc(clusters, func(a, b *Cluster) int {
			return cmp.Or(SubjectsFirst(a, b), b.Size-a.Size, a.ID-b.ID)
		})
	}
}

// SubjectsFirst orders small talk and catch-alls after the other clusters.
func SubjectsFirst(a, b *Cluster) int {
	rank := func(c *Cluster) int {
		if c.IsSmallTalk() || c.CatchAll {
			return 1
		}
		return 0
	}
	return rank(a) - rank(b)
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
