package mindscape

import (
	"cmp"
	"maps"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/cluster"
)

// The Jaccard overlaps at which a cluster keeps its id, a territory active in
// the past month keeps its id, and either keeps its name.
const (
	sameCluster     = 0.30
	sameActive      = 0.15
	sameName        = 0.5
	successorsNamed = 3
)

// identify makes the clusters, with the ids and titles that they inherit.
func (d *drawer) identify() error {
	earlier := d.in.Earlier
	if earlier == nil {
		earlier = &Map{}
	}
	maps.Copy(d.LastID, earlier.LastID)
	for _, level := range Levels {
		t := d.tiers[level]
		within := map[int]int{cluster.None: cluster.None}
		for _, c := range earlier.Clusters[Territory] {
			within[c.ID] = c.Within(level)
		}
		var before, after []int
		for i, home := range d.homes {
			if old, present := within[home]; present {
				before, after = append(before, old), append(after, t.labels[i])
			}
		}
		overlaps := cluster.Overlaps(before, after)
		matches := cluster.Match(overlaps, func(old int) float64 {
			if level == Territory && earlier.Cluster(level, old).Last >= d.Today-calendar.Month {
				return sameActive
			}
			return sameCluster
		})
		for i := range t.sizes {
			match, matched := matches[i]
			c := &Cluster{Level: level, ID: match.Old}
			if !matched {
				d.LastID[level]++
				c.ID = d.LastID[level]
			} else if match.Jaccard >= sameName && earlier.Method == Method {
				c.Title = slices.Clone(earlier.Cluster(level, match.Old).Title)
			}
			t.clusters = append(t.clusters, c)
		}
		for _, old := range earlier.Clusters[level] {
			if !slices.ContainsFunc(t.clusters, func(c *Cluster) bool { return c.ID == old.ID }) {
				d.Dissolved = append(d.Dissolved, Dissolved{level, old.ID, t.successors(old.ID, overlaps)})
			}
		}
	}
	return nil
}

// findHomes returns each fitted message's territory in the last run: its id,
// [cluster.None] or [cluster.Unseen].
func (d *drawer) findHomes() []int {
	homes, places := make([]int, len(d.fitted)), make(map[uint32]int, len(d.fitted))
	for i, m := range d.fitted {
		homes[i], places[m.point.Num] = cluster.Unseen, i
	}
	for id, members := range d.in.Before {
		if id == Liminal {
			id = cluster.None
		}
		for _, member := range members {
			if i, fitted := places[member.Num]; fitted {
				homes[i] = id
			}
		}
	}
	return homes
}

func (t *tier) successors(old int, overlaps []cluster.Overlap) (heirs []Successor) {
	for _, o := range overlaps {
		if o.Old == old {
			heirs = append(heirs, Successor{t.clusters[o.New].ID, o.Share})
		}
	}
	slices.SortFunc(heirs, func(a, b Successor) int { return cmp.Or(cmp.Compare(b.Share, a.Share), a.ID-b.ID) })
	return heirs[:min(len(heirs), successorsNamed)]
}
