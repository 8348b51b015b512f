package mindscape

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/cluster"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/rhythm"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/topology"
	"mycelium/internal/mindscape/words"
)

// Point is a message to be mapped.
type Point struct {
	Num uint32
	ID  string
	calendar.Moment
	// Vector is the zero value if the message has none. It is then liminal.
	Vector space.Vector
	Words  words.Text
	Author string
	// Private keeps its words out of every name.
	Private bool
}

// Input is all that a run depends on.
type Input struct {
	Now    time.Time
	Points []Point
	Corpus *words.Corpus
	// Source made the points' vectors. With none, they are made from their words.
	Source Source
	// Earlier is the last run's map, if any, and Before its members.
	Earlier *Map
	Before  Membership
}

// Drawing is all that a run finds.
type Drawing struct {
	*Map
	Members   Membership
	Dissolved []Dissolved
	Graphs    map[topology.Scale]topology.Graph
	Movement  map[Level]map[calendar.Stepping][]movement.Window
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

	placed  []Point // those with vectors, in order
	vectors []space.Vector
	moments []calendar.Moment

	homes     []int // the id of each one's territory in the last run
	hierarchy cluster.Hierarchy
	tiers     map[Level]*tier
	total     space.Sum // of all vectors
}

// tier is one level during a run, where a cluster is known by its place.
type tier struct {
	labels   []int // of each placed point, or [cluster.None]
	sums     []space.Sum
	sizes    []int
	clusters []*Cluster
}

// Draw maps points, which it sorts. Equal input gives an equal drawing, on any
// number of cores. progress is told how many of the stages are done.
func Draw(m space.Machine, in Input, progress func(done, total int)) (*Drawing, error) {
	d := &drawer{in: in, machine: m}
	d.Map = &Map{Run: Run{Time: in.Now, Source: in.Source, Today: calendar.DayOf(in.Now), LastID: map[Level]int{}}, Clusters: map[Level][]*Cluster{}}
	stages := []func() error{d.place, d.unname, d.form, d.identify, d.profile, d.name, d.layOut, d.weave, d.move, d.beat}
	for i, stage := range stages {
		progress(i, len(stages))
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return &d.Drawing, nil
}

// place puts the points in order, and picks out those with vectors.
func (d *drawer) place() error {
	points := d.in.Points
	slices.SortFunc(points, func(a, b Point) int { return cmp.Or(cmp.Compare(a.Milli, b.Milli), strings.Compare(a.ID, b.ID)) })
	if d.in.Source.ByWords() {
		texts := make([]words.Text, len(points))
		for i, p := range points {
			texts[i] = p.Words
		}
		vectors, err := d.in.Corpus.Vectors(d.machine, texts)
		if err != nil {
			return err
		}
		for i := range points {
			points[i].Vector = vectors[i]
		}
	}
	for _, p := range points {
		if p.Vector.Dim() > 0 {
			d.placed, d.vectors, d.moments = append(d.placed, p), append(d.vectors, p.Vector), append(d.moments, p.Moment)
		}
	}
	if len(d.placed) < LeastPoints {
		return ErrTooFew
	}
	d.History = calendar.History(d.moments[0].Day, d.moments[len(d.moments)-1].Day, d.Today)
	return nil
}

func (d *drawer) form() (err error) {
	var earlier []int
	if d.homes = d.findHomes(); d.in.Earlier != nil && d.in.Earlier.Source == d.in.Source {
		earlier = d.homes
	}
	if d.hierarchy, err = cluster.Form(d.machine, d.vectors, earlier); err != nil {
		return err
	}
	territories := &tier{labels: d.hierarchy.Territory}
	territories.sums, territories.sizes = cluster.Totals(d.vectors, territories.labels)
	themes := territories.gather(d.hierarchy.Theme)
	d.tiers = map[Level]*tier{Territory: territories, Theme: themes, Realm: themes.gather(d.hierarchy.Realm)}
	d.total = make(space.Sum, d.vectors[0].Dim())
	for _, v := range d.vectors {
		d.total.Add(v)
	}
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
	labels := d.hierarchy.Territory
	for _, p := range d.in.Points {
		id := Liminal
		if p.Vector.Dim() > 0 {
			if labels[0] != cluster.None {
				id = territories[labels[0]].ID
			}
			labels = labels[1:]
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
	d.Lopsided = 2*d.Clusters[Realm][0].Size > d.Points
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

const (
	// namedFrom is how many of a territory's messages its names are drawn from.
	namedFrom = 400
	// A theme or realm is small talk when under this share of it is anything else.
	leastTopical = 0.25
)

// name labels every cluster. One that [drawer.identify] gave a title may keep it.
// Small talk gives terms to a theme or realm only if that holds nothing else.
func (d *drawer) name() error {
	var all []words.Text
	texts := map[*Cluster][]words.Text{}
	for i, members := range cluster.Members(d.hierarchy.Territory) {
		first := len(all)
		for _, point := range space.Thin(slices.DeleteFunc(members, func(i int) bool { return d.placed[i].Private }), namedFrom) {
			all = append(all, d.placed[point].Words)
		}
		texts[d.tiers[Territory].clusters[i]] = slices.Clone(all[first:])
	}
	namer := d.in.Corpus.Namer(all)
	for _, level := range slices.Backward(Levels) {
		titles := map[string]bool{}
		for _, c := range d.Clusters[level] {
			if err := d.machine.Rest(); err != nil {
				return err
			}
			sources := d.inside(c)
			topical := slices.DeleteFunc(slices.Clone(sources), func(t *Cluster) bool { return t.SmallTalk })
			if len(topical) > 0 {
				sources = topical
			}
			var own []words.Text
			size := 0
			for _, t := range topical {
				size += t.Size
			}
			for _, t := range sources {
				own = append(own, texts[t]...)
			}
			if c.Label = namer.Label(own, len(d.Clusters[level]), c.Title); level != Territory {
				c.SmallTalk = float64(size) < leastTopical*float64(c.Size)
			}
			c.Distinguish(titles)
		}
	}
	return nil
}

func (d *drawer) layOut() error {
	t := d.tiers[Territory]
	discs, err := cluster.Layout(d.machine, t.sums, t.sizes, d.hierarchy)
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
