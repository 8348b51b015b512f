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
	earlier := d.Earlier
	if earlier == nil {
		earlier = &Map{}
	}
	maps.Copy(d.LastID, earlier.LastID)
	homes := d.homes(earlier)
	for _, level := range Levels {
		t := d.tiers[level]
		var before, after []int
		for i, p := range d.placed {
			if home, present := homes[p.Num]; present {
				id := cluster.None
				if home != nil {
					id = home.Within(level)
				}
				before, after = append(before, id), append(after, t.labels[i])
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
			} else if match.Jaccard >= sameName {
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

// homes returns the territory of each point of the last run, or nil if it was liminal.
func (d *drawer) homes(earlier *Map) map[uint32]*Cluster {
	homes := map[uint32]*Cluster{}
	for id, members := range d.Before {
		home := earlier.Cluster(Territory, id)
		for _, member := range members {
			homes[member.Num] = home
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
