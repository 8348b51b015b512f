// Package topology finds which territories appear together in time, and what
// follows from that: partners, gaps, orphans, bridges, vitality and health.
package topology

import (
	"math"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
)

// Scale is how close in time two territories must be to appear together.
type Scale string

// The scales.
const (
	Immediate Scale = "immediate"
	Session   Scale = "session"
	Daily     Scale = "daily"
	Weekly    Scale = "weekly"
)

var scales = map[Scale]struct {
	halfLife float64 // in days
	bucket   func(calendar.Moment) int
}{
	Immediate: {7, func(m calendar.Moment) int { return m.Bucket(1) }},
	Session:   {14, func(m calendar.Moment) int { return m.Bucket(calendar.BlockHours) }},
	Daily:     {30, func(m calendar.Moment) int { return int(m.Day) }},
	Weekly:    {90, func(m calendar.Moment) int { return int(m.Day.Monday()) }},
}

const (
	// A pair is linked when it weighs this much by day, or this much by session.
	linkedDaily   = 1
	linkedSession = 0.5
	// faint and firm are the weights that a link must exceed to count at all,
	// and to count as a partner.
	faint = 0.05
	firm  = 0.1

	millisInDay = 24 * 60 * 60 * 1000
)

// Territory is what topology needs to know of one.
type Territory struct {
	ID, Theme, Realm  int
	Size              int
	Sum               space.Sum // of its vectors
	Coherence, Energy float64
	// Unlisted keeps it from being an orphan or a bridge. Its links still count.
	Unlisted bool
}

// Network is territories with the weight of each pair at each scale.
type Network struct {
	territories []Territory
	weights     map[Scale][]space.Sum
}

// NewNetwork weighs every pair of territories. Each of the moments, which are in
// order, has a label: its place in territories, or a negative number. Ages run
// to newest, in Unix milliseconds.
func NewNetwork(territories []Territory, moments []calendar.Moment, labels []int, newest int64) *Network {
	n := &Network{territories, map[Scale][]space.Sum{}}
	for name, scale := range scales {
		weights := space.NewSums(len(territories), len(territories))
		var present []int
		for from, to := 0, 0; from < len(moments); from, present = to, present[:0] {
			for bucket := scale.bucket(moments[from]); to < len(moments) && scale.bucket(moments[to]) == bucket; to++ {
				if labels[to] >= 0 {
					present = append(present, labels[to])
				}
			}
			slices.Sort(present)
			present = slices.Compact(present)
			weight := math.Exp2(-float64(max(0, newest-moments[from].Milli)) / millisInDay / scale.halfLife)
			for i, a := range present {
				for _, b := range present[:i] {
					weights[a][b] += weight
				}
			}
		}
		for a := range weights {
			for b := range a {
				weights[b][a] = weights[a][b]
			}
		}
		n.weights[name] = weights
	}
	return n
}

// links returns the territories linked to one that weigh over least at a scale.
func (n *Network) links(a int, scale Scale, least float64) []int {
	var found []int
	daily, session := n.weights[Daily][a], n.weights[Session][a]
	for b, weight := range n.weights[scale][a] {
		if weight > least && (daily[b] >= linkedDaily || session[b] >= linkedSession) {
			found = append(found, b)
		}
	}
	return found
}

// distinct counts the different values that some territories have.
func (n *Network) distinct(places []int, value func(*Territory) int) int {
	seen := map[int]bool{}
	for _, place := range places {
		seen[value(&n.territories[place])] = true
	}
	return len(seen)
}

func realmOf(t *Territory) int { return t.Realm }

func themeOf(t *Territory) int { return t.Theme }
