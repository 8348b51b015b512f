package mindscape

import (
	"cmp"
	"slices"
)

// GivenName is a name that the owner gave a topic. It is tied to some of the
// topic's messages instead of its id, so it finds the topic again on any map
// that is drawn from them, even in another vault.
type GivenName struct {
	Level Level
	Name  string
	// Anchors holds the numbers of those messages.
	Anchors []uint32
}

const (
	// MostAnchors is how many messages a name is tied to.
	MostAnchors = 64
	// leastAnchored is the share of a name's anchors that a cluster needs to take it.
	leastAnchored = 0.2
)

// ApplyNames gives each name to the cluster that holds most of its anchors.
// Between equal claims, the name that comes first in names wins.
func (m *Map) ApplyNames(names []GivenName, members Membership) {
	for _, clusters := range m.Clusters {
		for _, c := range clusters {
			c.GivenName = ""
		}
	}
	homes := map[uint32]*Cluster{}
	for _, name := range names {
		for _, num := range name.Anchors {
			homes[num] = nil
		}
	}
	for _, t := range m.Clusters[Territory] {
		for _, member := range members[t.ID] {
			if _, anchor := homes[member.Num]; anchor {
				homes[member.Num] = t
			}
		}
	}
	type claim struct {
		name    int
		cluster *Cluster
		anchors int
	}
	var claims []claim
	for i, name := range names {
		held := map[int]int{}
		for _, num := range name.Anchors {
			if t := homes[num]; t != nil {
				held[t.Within(name.Level)]++
			}
		}
		for _, c := range m.Clusters[name.Level] {
			if n := held[c.ID]; n > 0 && float64(n) >= leastAnchored*float64(len(name.Anchors)) {
				claims = append(claims, claim{i, c, n})
			}
		}
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(b.anchors-a.anchors, a.name-b.name, a.cluster.ID-b.cluster.ID)
	})
	used := map[int]bool{}
	for _, c := range claims {
		if !used[c.name] && c.cluster.GivenName == "" {
			c.cluster.GivenName, used[c.name] = names[c.name].Name, true
		}
	}
	m.sortClusters()
}

// MembersOf returns the messages of a cluster, territory by territory.
func (m *Map) MembersOf(c *Cluster, members Membership) (all []Member) {
	for _, t := range m.inside(c) {
		all = append(all, members[t.ID]...)
	}
	return all
}
