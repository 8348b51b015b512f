package mindscape

import (
	"cmp"
	"errors"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/cluster"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/topology"
)

// findLinks finds the topology of the territories that are not catch-alls.
func (d *drawer) findLinks() error {
	t := d.tiers[Territory]
	var nodes []topology.Territory
	places := make([]int, len(t.clusters))
	for i, c := range t.clusters {
		if places[i] = cluster.None; c.CatchAll {
			continue
		}
		sum := make(space.Sum, len(d.total)) // as if all its messages had been fitted
		sum.AddScaled(float64(c.Size)/float64(t.sizes[i]), t.sums[i])
		places[i] = len(nodes)
		nodes = append(nodes, topology.Territory{
			ID: c.ID, Theme: c.Theme, Realm: c.Realm, Size: c.Size, Sum: sum,
			Coherence: c.Coherence, Energy: c.Energy, Unlisted: c.SmallTalk,
		})
	}
	moments, labels := make([]calendar.Moment, 0, d.leadCount), make([]int, 0, d.leadCount)
	for i, territory := range d.territories {
		if p := &d.in.Points[i]; d.measures(p) && territory >= 0 {
			moments, labels = append(moments, p.Moment), append(labels, places[territory])
		}
	}
	newest := d.in.Now.UnixMilli() // one message dated far ahead must not age every link away
	if len(moments) > 0 {
		newest = min(newest, moments[len(moments)-1].Milli)
	}
	network := topology.NewNetwork(nodes, moments, labels, newest)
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

// traceMovement traces the movement at every level.
func (d *drawer) traceMovement() error {
	log := d.logVisits()
	traces, failures := make([]movement.Traces, len(Levels)), make([]error, len(Levels))
	err := d.machine.Each(len(Levels), func(i int, _ *space.Scratch) {
		traces[i], failures[i] = movement.Trace(log, d.movementLevel(Levels[i]), d.History, d.machine.Rest)
	})
	if err := cmp.Or(err, errors.Join(failures...)); err != nil {
		return err
	}
	realms, themes, territories := traces[0], traces[1], traces[2]
	themes.AdoptChanges(territories)
	realms.AdoptChanges(themes)
	realms.AdoptDoubts(themes)
	d.Movement = map[Level]movement.Traces{Realm: realms, Theme: themes, Territory: territories}
	d.Unfinished = slices.ContainsFunc(realms[calendar.WeeklyStep], func(w movement.Window) bool {
		return w.Unfinished()
	})
	return nil
}

// movementLevel counts the messages that have no topic as one more, after the others.
func (d *drawer) movementLevel(level Level) movement.Level {
	found, places := movement.Level{Name: string(level)}, map[int]int{}
	for i, c := range d.tiers[level].clusters {
		found.IDs, places[c.ID] = append(found.IDs, c.ID), i
	}
	for _, t := range d.tiers[Territory].clusters {
		found.Places = append(found.Places, places[t.Within(level)])
	}
	found.IDs, found.Places = append(found.IDs, Liminal), append(found.Places, len(found.IDs))
	return found
}

// logVisits groups the measured messages into visits: those of one conversation on
// one day or, outside conversations, those of one source in one block of hours.
func (d *drawer) logVisits() (log movement.Log) {
	type key struct {
		thread
		block int
	}
	open, today := map[key]int{}, calendar.Always.Start
	for i, territory := range d.territories {
		p := &d.in.Points[i]
		switch {
		case !d.measures(p):
			continue
		case territory == notPlaced:
			log.Waiting = append(log.Waiting, p.Day)
			continue
		case territory == cluster.None:
			territory = int16(len(d.tiers[Territory].clusters))
		}
		if p.Day != today {
			clear(open)
			today = p.Day
		}
		k := key{thread: p.thread()}
		if p.Conversation == 0 {
			k.block = p.Bucket(calendar.BlockHours)
		}
		if _, begun := open[k]; !begun {
			open[k] = len(log.Visits)
			log.Visits = append(log.Visits, movement.Visit{Day: p.Day, Source: p.Source})
		}
		log.Visits[open[k]].Add(int(territory))
	}
	return log
}
