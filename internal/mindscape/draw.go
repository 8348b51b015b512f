package mindscape

import (
	"errors"
	"math"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/cluster"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/rhythm"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/topology"
	"mycelium/internal/mindscape/words"
)

// Drawing is all that a run finds.
type Drawing struct {
	*Map
	Members   Membership
	Dissolved []Dissolved
	Graphs    map[topology.Scale]topology.Graph
	Movement  map[Level]movement.Traces
	Rhythm    map[string][]rhythm.Window // by granularity
}

// ErrTooFew means that under [LeastPoints] points have vectors.
var ErrTooFew = errors.New("too few points to map")

const (
	// A territory is a catch-all when it is this many deviations larger than
	// the mean, and its coherence is under this share of the way from the
	// corpus's to 1.
	catchAllDeviations = 2
	catchAllCoherence  = 0.1
)

// drawer holds what the stages of a run hand on.
type drawer struct {
	Drawing
	in      Input
	machine space.Machine

	corpus    words.Corpus
	leadCount int // of the leading messages that do not wait
	sample    []message
	vectorOf  func(*message) space.Vector
	fitted    []*message // the part of the sample that is clustered
	vectors   []space.Vector

	homes     []int // the id of each fitted message's territory in the last run
	hierarchy cluster.Hierarchy
	tiers     map[Level]*tier
	total     space.Sum // of all vectors
	// territories holds each point's place among the territories, or [cluster.None] or [notPlaced].
	territories []int16
}

// tier is one level during a run, where a cluster is known by its place.
type tier struct {
	labels   []int // of each fitted message, or [cluster.None]
	sums     []space.Sum
	sizes    []int
	clusters []*Cluster
}

// Draw maps points, which it sorts. Equal input gives an equal drawing, on any
// number of cores. progress is told how many of the stages are done.
func Draw(m space.Machine, in Input, progress func(done, total int)) (*Drawing, error) {
	d := &drawer{in: in, machine: m}
	d.Map = &Map{Clusters: map[Level][]*Cluster{}, Run: Run{
		Method: Method, Time: in.Now, Embedder: in.Embedder, Today: calendar.DayOf(in.Now), LastID: map[Level]int{},
	}}
	stages := []func() error{
		d.sortPoints, d.readSample, d.prepareVectors, d.chooseFitted, d.formClusters, d.identify,
		d.placeAll, d.profile, d.name, d.layOut, d.findLinks, d.traceMovement,
	}
	for i, stage := range stages {
		progress(i, len(stages))
		if err := stage(); err != nil {
			return nil, err
		}
	}
	drawing := d.Drawing // a copy, so that the rest can be freed
	return &drawing, nil
}

func (d *drawer) formClusters() (err error) {
	var earlier []int
	d.homes = d.findHomes()
	if last := d.in.Earlier; last != nil && last.Embedder == d.Embedder && last.Method == Method {
		earlier = d.homes
	}
	// The targets follow from all the messages that the sample stands for.
	targets := cluster.TargetsFor(len(d.fitted)*d.leadCount/len(d.sample), len(d.fitted))
	if d.hierarchy, err = cluster.Form(d.machine, d.vectors, earlier, targets); err != nil {
		return err
	}
	for i, m := range d.fitted {
		m.territory, m.fitted = d.hierarchy.Territory[i], true
	}
	territories := &tier{labels: d.hierarchy.Territory}
	territories.sums, territories.sizes = cluster.Totals(d.vectors, territories.labels)
	themes := territories.gather(d.hierarchy.Theme)
	d.tiers = map[Level]*tier{Territory: territories, Theme: themes, Realm: themes.gather(d.hierarchy.Realm)}
	d.total = space.SumOf(d.vectors)
	return nil
}

func (t *tier) gather(parents []int) *tier {
	above := &tier{labels: cluster.Compose(t.labels, parents)}
	above.sums, above.sizes = cluster.Gather(t.sums, t.sizes, parents)
	return above
}

// profile nests the clusters, and gives each its members and figures.
func (d *drawer) profile() error {
	realms, themes, territories := d.tiers[Realm].clusters, d.tiers[Theme].clusters, d.tiers[Territory].clusters
	for _, c := range realms {
		c.Realm = c.ID
	}
	for i, c := range themes {
		c.Realm, c.Theme = realms[d.hierarchy.Realm[i]].ID, c.ID
	}
	for i, c := range territories {
		theme := themes[d.hierarchy.Theme[i]]
		c.Realm, c.Theme = theme.Realm, theme.ID
	}
	d.Members = Membership{}
	for i, place := range d.territories {
		id, p := Liminal, &d.in.Points[i]
		if place == notPlaced {
			continue
		} else if place != cluster.None {
			id = territories[place].ID
		}
		d.Members[id] = append(d.Members[id], Member{p.Num, p.Day})
	}
	for level, t := range d.tiers {
		d.Clusters[level] = slices.Clone(t.clusters)
		for i, c := range t.clusters {
			c.Coherence = t.sums[i].Coherence(t.sizes[i])
		}
	}
	d.Recount(d.Members)
	d.Lopsided = slices.ContainsFunc(realms, func(c *Cluster) bool { return 2*c.Size > d.Points })
	markCatchAlls(territories, d.total.Coherence(len(d.vectors)))
	return nil
}

func markCatchAlls(territories []*Cluster, corpusCoherence float64) {
	sizes := make([]float64, len(territories))
	for i, c := range territories {
		sizes[i] = float64(c.Size)
	}
	mean, variance := stat.Moments(sizes)
	for i, c := range territories {
		c.CatchAll = sizes[i] > mean+catchAllDeviations*math.Sqrt(variance) &&
			stat.Ratio(c.Coherence-corpusCoherence, 1-corpusCoherence) < catchAllCoherence
	}
}

func (d *drawer) layOut() error {
	t := d.tiers[Territory]
	sizes := make([]int, len(t.clusters))
	for i, c := range t.clusters {
		sizes[i] = c.Size
	}
	discs, err := cluster.Layout(d.machine, t.sums, sizes, d.hierarchy)
	if err != nil {
		return err
	}
	for i, c := range t.clusters {
		c.Disc = discs[i]
	}
	for _, c := range slices.Concat(d.Clusters[Theme], d.Clusters[Realm]) {
		inside := d.inside(c)
		for _, t := range inside {
			share := float64(t.Size) / float64(c.Size)
			c.X, c.Y = c.X+share*t.X, c.Y+share*t.Y
		}
		for _, t := range inside {
			c.Radius = max(c.Radius, math.Hypot(t.X-c.X, t.Y-c.Y)+t.Radius)
		}
	}
	return nil
}
