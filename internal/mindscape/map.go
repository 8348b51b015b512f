// Package mindscape groups messages by topic, and describes how attention to
// those topics moves. It is pure computation: [Draw] turns points into a
// [Drawing], and knows nothing of storage or of the wording of replies.
package mindscape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/cluster"
	"mycelium/internal/mindscape/topology"
	"mycelium/internal/mindscape/words"
)

// LeastPoints is how many messages a map needs.
const LeastPoints = 50

// Level is how finely topics are divided. Each level has ids of its own, from 1.
type Level string

// The levels: realms hold themes, which hold territories.
const (
	Realm     Level = "realm"
	Theme     Level = "theme"
	Territory Level = "territory"
)

// Levels lists the levels, coarsest first.
var Levels = []Level{Realm, Theme, Territory}

// Plural returns the level's name in the plural.
func (l Level) Plural() string {
	if l == Territory {
		return "territories"
	}
	return string(l) + "s"
}

// Count writes "1 realm" or "3 realms".
func (l Level) Count(n int) string {
	if n == 1 {
		return "1 " + string(l)
	}
	return fmt.Sprint(n, " ", l.Plural())
}

// Liminal stands for the territory of the points that fit none.
const Liminal = 0

// Embedder is the model that made a run's vectors, and the vault's number for it.
type Embedder struct {
	Model      string `json:"model"`
	Generation int    `json:"generation"`
}

// ByWords reports whether there was no embedder, so that word counts stood in.
func (e Embedder) ByWords() bool { return e == Embedder{} }

// Method numbers the way in which maps are drawn. A map of an earlier method can
// still be read, but lends the next run nothing except its ids.
const Method = 2

// Run describes the run that drew a map.
type Run struct {
	Time   time.Time `json:"time"`
	Method int       `json:"method"`
	Embedder
	// Leading is the last role whose messages the topics were found from and
	// movement was measured on. It is [Owner] unless the owner wrote too few.
	Leading Role `json:"leading"`
	// Embedded is how many of the vault's messages had vectors when the run began.
	Embedded int `json:"embedded"`
	// Unfinished is set if weeks went unmeasured because their messages were not embedded yet.
	Unfinished bool `json:"unfinished"`
	// Points counts the messages on the map, the Liminal ones included.
	Points  int `json:"points"`
	Liminal int `json:"liminal"`
	// Withdrawn counts those forgotten, or marked sensitive or not, since.
	Withdrawn int `json:"withdrawn"`
	// First and Last are the days of the oldest and newest points.
	First calendar.Day `json:"first"`
	Last  calendar.Day `json:"last"`
	// Today is the day of the run, and History the days that windows are cut from.
	Today   calendar.Day  `json:"today"`
	History calendar.Span `json:"history"`
	// Lopsided is set when one realm holds over half the points.
	Lopsided bool            `json:"lopsided"`
	Health   topology.Health `json:"health"`
	// LastID is the highest id that each level has ever given out.
	LastID map[Level]int `json:"lastId"`
}

// Cluster is a realm, a theme or a territory.
type Cluster struct {
	Level Level `json:"level"`
	ID    int   `json:"id"`
	// Realm and Theme are the ids of those that it lies in, or is.
	Realm int `json:"realm"`
	Theme int `json:"theme,omitzero"`
	words.Label
	// GivenName is the owner's name for it, if any.
	GivenName string       `json:"givenName,omitempty"`
	Size      int          `json:"size"`
	First     calendar.Day `json:"first"`
	Last      calendar.Day `json:"last"`
	// Coherence is the mean cosine between its messages, and Energy its share of all.
	Coherence float64 `json:"coherence"`
	Energy    float64 `json:"energy"`
	// Disc is its place in the unit square. Territories never overlap; the disc
	// of a theme or realm encloses its territories.
	cluster.Disc
	// CatchAll marks an oversized territory with little in common. Only other
	// territories have a Vitality.
	CatchAll bool              `json:"catchAll,omitzero"`
	Vitality topology.Vitality `json:"vitality,omitzero"`
}

// Name returns the owner's name for the cluster, or else the one that was found.
func (c *Cluster) Name() string { return cmp.Or(c.GivenName, c.FoundName()) }

// Named reports whether its name says more than its level and id.
func (c *Cluster) Named() bool { return c.GivenName != "" || c.SmallTalk || len(c.Title) > 0 }

// IsSmallTalk reports whether it has no subject. One that the owner has named has.
func (c *Cluster) IsSmallTalk() bool { return c.SmallTalk && c.GivenName == "" }

// FoundName returns the cluster's best terms, or else its level and id.
func (c *Cluster) FoundName() string {
	switch {
	case c.SmallTalk:
		return strings.TrimSuffix("small talk: "+strings.Join(c.Title, ", "), ": ")
	case len(c.Title) == 0:
		return fmt.Sprintf("%s%s %d", strings.ToUpper(string(c.Level[:1])), c.Level[1:], c.ID)
	}
	return strings.Join(c.Title, ", ")
}

// Within returns the id of the cluster of a level that a territory lies in, or is.
func (c *Cluster) Within(level Level) int {
	switch level {
	case Realm:
		return c.Realm
	case Theme:
		return c.Theme
	default:
		return c.ID
	}
}

// Map is a run's clusters. One that came from a vault is shared: do not change it.
type Map struct {
	Run `json:"run"`
	// Clusters holds each level's, largest first, but with small talk and catch-alls last.
	Clusters map[Level][]*Cluster `json:"clusters"`

	indexing sync.Once
	stems    map[*Cluster]clusterStems
}

// Cluster returns a cluster, or nil if it is not on the map. Links and movers
// can name one that is not: all its messages have been forgotten since the run.
func (m *Map) Cluster(level Level, id int) *Cluster {
	if i := slices.IndexFunc(m.Clusters[level], func(c *Cluster) bool { return c.ID == id }); i >= 0 {
		return m.Clusters[level][i]
	}
	return nil
}

// Territories returns a new list of those that are not catch-alls, largest first.
func (m *Map) Territories() []*Cluster {
	return slices.DeleteFunc(slices.Clone(m.Clusters[Territory]), func(c *Cluster) bool { return c.CatchAll })
}

// Narrowed returns a copy of the map that counts only members, and has only their clusters.
func (m *Map) Narrowed(members Membership) *Map {
	narrow := &Map{Run: m.Run, Clusters: map[Level][]*Cluster{}}
	for level, clusters := range m.Clusters {
		for _, c := range clusters {
			narrow.Clusters[level] = append(narrow.Clusters[level], new(*c))
		}
	}
	narrow.Recount(members)
	return narrow
}

// Successor is a cluster that took over part of a dissolved one.
type Successor struct {
	ID    int     `json:"id"`
	Share float64 `json:"share"`
}

// Dissolved is a cluster that a run did not find again. Its name is not kept.
type Dissolved struct {
	Level      Level
	ID         int
	Successors []Successor
}

// Member is a message on the map, by its number in the vault.
type Member struct {
	Num uint32
	Day calendar.Day
}

// Membership holds each territory's messages, oldest first, by its id or [Liminal].
type Membership map[int][]Member

// Counts returns, for each cluster of a level, how many of its messages fall in
// each of spans. Those with no topic are under [Liminal].
func (m *Map) Counts(members Membership, level Level, spans []calendar.Span) map[int][]int {
	counts := map[int][]int{}
	add := func(id int, list []Member) {
		if counts[id] == nil {
			counts[id] = make([]int, len(spans))
		}
		for i, span := range spans {
			counts[id][i] += len(During(list, span))
		}
	}
	add(Liminal, members[Liminal])
	for _, t := range m.Clusters[Territory] {
		add(t.Within(level), members[t.ID])
	}
	return counts
}

// During returns the members, which must be in order, that fall in a span.
func During(members []Member, span calendar.Span) []Member {
	return calendar.Within(members, span, func(m Member) calendar.Day { return m.Day })
}
