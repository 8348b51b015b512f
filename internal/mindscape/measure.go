package mindscape

import (
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/cluster"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/rhythm"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/topology"
)

// weave finds the topology of the territories that are not catch-alls.
func (d *drawer) weave() error {
	t := d.tiers[Territory]
	var nodes []topology.Territory
	places := make([]int, len(t.clusters))
	for i, c := range t.clusters {
		if places[i] = cluster.None; !c.CatchAll {
			places[i] = len(nodes)
			nodes = append(nodes, topology.Territory{
				ID: c.ID, Theme: c.Theme, Realm: c.Realm, Size: c.Size, Sum: t.sums[i], Coherence: c.Coherence, Energy: c.Energy, Unlisted: c.SmallTalk,
			})
		}
	}
	// One message dated far ahead must not age every link away.
	newest := min(d.moments[len(d.moments)-1].Milli, d.in.Now.UnixMilli())
	network := topology.Weave(nodes, d.moments, cluster.Compose(t.labels, places), newest)
	middle := make(space.Sum, len(d.total))
	middle.AddScaled(1/float64(len(d.vectors)), d.total)
	d.Graphs = network.Graphs(middle)
	for i, vitality := range network.Vitalities(len(d.Clusters[Theme]), len(d.Clusters[Realm])) {
		d.Cluster(Territory, nodes[i].ID).Vitality = vitality
	}
	before := stat.Null
	if d.in.Earlier != nil {
		before = stat.Value(d.in.Earlier.Health.Evenness)
	}
	d.Health = network.Health(before)
	return nil
}

// move traces the movement at every level.
func (d *drawer) move() error {
	traces, failures := make([]map[calendar.Stepping][]movement.Window, len(Levels)), make([]error, len(Levels))
	err := d.machine.Each(len(Levels), func(i int, _ *space.Scratch) {
		traces[i], failures[i] = movement.Trace(d.visits(Levels[i]), d.History, d.machine.Rest)
	})
	d.Movement = map[Level]map[calendar.Stepping][]movement.Window{}
	for i, level := range Levels {
		if d.Movement[level] = traces[i]; err == nil {
			err = failures[i]
		}
	}
	return err
}

// visits gathers each territory's messages in each block of hours.
func (d *drawer) visits(level Level) movement.Level {
	t, found := d.tiers[level], movement.Level{Name: string(level)}
	for _, c := range t.clusters {
		found.IDs = append(found.IDs, c.ID)
	}
	open, block := map[int]int{}, 0 // each territory's visit in the current block
	for i, territory := range d.hierarchy.Territory {
		if next := d.moments[i].Bucket(calendar.BlockHours); next != block {
			clear(open)
			block = next
		}
		if territory == cluster.None {
			continue
		}
		if _, begun := open[territory]; !begun {
			open[territory] = len(found.Visits)
			found.Visits = append(found.Visits, movement.Visit{Day: d.moments[i].Day, Cluster: int32(t.labels[i])})
		}
		found.Visits[open[territory]].Messages++
	}
	return found
}

// beat traces the rhythm.
func (d *drawer) beat() (err error) {
	d.Rhythm, err = rhythm.Trace(d.machine, d.moments, d.vectors, d.History)
	return err
}
