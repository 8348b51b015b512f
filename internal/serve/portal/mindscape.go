package portal

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/topology"
	"mycelium/internal/store/vault"
)

const (
	mapSize = 1000 // the map's unit square, in the drawing's units
	hues    = 8    // that the style sheet has, beside a grey that comes after them
	// linksEach is how many of its links are drawn for a territory that is not chosen.
	linksEach = 3
	partners  = 6
)

// noTopic is the value of "territory" that asks for the messages that fit none.
const noTopic = "none"

type mindscapeView struct {
	Query url.Values
	// Without a map, these say why.
	Messages, Needed int
	Embedding        bool

	Map *mindscape.Map
	// Omitted counts the messages that are not on it yet.
	Territories, Omitted int
	ViewBox              string
	Realms               []realm
	Links                []mapLink
	Chosen               *topic
	// Unplaced is set when the messages with no topic are shown.
	Unplaced bool
	Cards    []card
	Pager    pager
	Shares   shares
}

type realm struct {
	disc
	Top         string
	Territories []disc
}

// disc is a cluster as it is drawn.
type disc struct {
	*mindscape.Cluster
	Hue        int
	CX, CY, CR string
	// Words are the one or two lines of its name that fit inside it, at FontSize.
	Words    []string
	FontSize string
	State    string // "chosen", "partner" or empty
}

type mapLink struct {
	Path, Width string
	Chosen      bool
}

// topic is the realm, theme or territory that has been chosen.
type topic struct {
	disc
	// Above holds the clusters that it lies in, and Parts those one level below it.
	Above, Parts, Partners []disc
	LongestName            int
}

func (p *Portal) mindscape(r *vault.Reader, q url.Values) (any, error) {
	m := r.Map()
	v := mindscapeView{
		Query: q, Map: m, Messages: r.Count(memory.KindMessage),
		Needed: mindscape.LeastPoints, Embedding: p.Searcher.Models != nil,
	}
	if m == nil {
		return v, nil
	}
	v.Territories, v.Omitted = len(m.Clusters[mindscape.Territory]), v.Messages-m.Points
	graph := r.MapGraph(topology.Daily)
	var chosen *mindscape.Cluster
	for _, level := range mindscape.Levels {
		chosen = cmp.Or(m.Cluster(level, queryInt(q, string(level), 0, 0, math.MaxInt)), chosen)
	}
	if chosen != nil {
		if v.Chosen = describeTopic(m, graph, chosen); chosen.Level == mindscape.Territory {
			v.listMessages(r, chosen.ID)
		}
	} else if v.Unplaced = q.Get("territory") == noTopic; v.Unplaced {
		v.listMessages(r, mindscape.Liminal)
	}
	realmTerms, terms := map[string]bool{}, map[string]bool{}
	for _, c := range m.Clusters[mindscape.Realm] {
		group := realm{disc: discOf(m, c), Top: decimal((c.Y - c.Radius) * mapSize)}
		group.caption(realmTerms)
		for _, t := range m.Clusters[mindscape.Territory] {
			if t.Realm == c.ID {
				d := discOf(m, t)
				d.State = v.Chosen.stateOf(t)
				d.caption(terms)
				group.Territories = append(group.Territories, d)
			}
		}
		v.Realms = append(v.Realms, group)
	}
	v.ViewBox, v.Links, v.Shares = viewBox(m), mapLinks(m, graph, chosen), sharesOf(r, m, q)
	return v, nil
}

func describeTopic(m *mindscape.Map, graph *topology.Graph, c *mindscape.Cluster) *topic {
	t := &topic{disc: discOf(m, c), LongestName: memory.MaxTopicName}
	depth := slices.Index(mindscape.Levels, c.Level)
	for _, level := range mindscape.Levels[:depth] {
		t.Above = append(t.Above, discOf(m, m.Cluster(level, c.Within(level))))
	}
	if c.Level != mindscape.Territory {
		for _, part := range m.Clusters[mindscape.Levels[depth+1]] {
			if part.Within(c.Level) == c.ID {
				t.Parts = append(t.Parts, discOf(m, part))
			}
		}
		return t
	}
	for _, l := range strongest(graph.Node(c.ID), partners) {
		if partner := m.Cluster(mindscape.Territory, l.ID); partner != nil {
			t.Partners = append(t.Partners, discOf(m, partner))
		}
	}
	return t
}

// stateOf says how a territory stands to the chosen topic, which may be nil.
func (t *topic) stateOf(territory *mindscape.Cluster) string {
	switch {
	case t == nil:
		return ""
	case territory.Within(t.Level) == t.ID:
		return "chosen"
	case slices.ContainsFunc(t.Partners, func(d disc) bool { return d.ID == territory.ID }):
		return "partner"
	}
	return ""
}

// listMessages shows a page of a territory's messages, newest first.
func (v *mindscapeView) listMessages(r *vault.Reader, territory int) {
	members := r.TerritoryMembers(territory)
	slices.Reverse(members)
	members, v.Pager = paged(members, v.Query, pageSize/6)
	for _, next := range []*string{&v.Pager.Previous, &v.Pager.Next} {
		if *next != "" {
			*next += "#messages"
		}
	}
	for _, member := range members {
		v.Cards = append(v.Cards, cardOf(r.Item(vault.Handle{Kind: memory.KindMessage, Num: member.Num})))
	}
}

func strongest(n topology.Node, most int) []topology.Link { return n.Links[:min(most, len(n.Links))] }

func discOf(m *mindscape.Map, c *mindscape.Cluster) disc {
	hue := slices.Index(m.Clusters[mindscape.Realm], m.Cluster(mindscape.Realm, c.Realm)) % hues
	if c.IsSmallTalk() || c.CatchAll {
		hue = hues
	}
	return disc{
		Cluster: c, Hue: hue, CX: decimal(c.X * mapSize), CY: decimal(c.Y * mapSize), CR: decimal(c.Radius * mapSize),
	}
}

// caption gives a disc the start of the owner's name for it, or else the best term
// of its name that no other has taken.
func (d *disc) caption(taken map[string]bool) {
	const longestCaption = 24
	terms := strings.Split(d.Name(), ", ")
	term := terms[max(0, slices.IndexFunc(terms, func(t string) bool { return !taken[t] }))]
	if d.GivenName != "" {
		if term = fmt.Sprintf("%.*s", longestCaption, d.GivenName); term != d.GivenName {
			term += "…"
		}
	}
	taken[term] = true
	d.Words = strings.SplitN(term, " ", 2)
	longest := 1
	for _, word := range d.Words {
		longest = max(longest, utf8.RuneCountInString(word))
	}
	// A letter is a little over half as wide as the font is tall.
	d.FontSize = decimal(mapSize * min(.5*d.Radius, 1.7*d.Radius/(.56*float64(longest)), .02))
}

// viewBox frames the realms.
func viewBox(m *mindscape.Map) string {
	const margin, headroom = .015, .04 // the headroom is for a name
	left, top, right, bottom := 1., 1., 0., 0.
	for _, c := range m.Clusters[mindscape.Realm] {
		reach := c.Radius + margin
		left, top, right, bottom = min(left, c.X-reach), min(top, c.Y-reach-headroom), max(right, c.X+reach),
			max(bottom, c.Y+reach)
	}
	return fmt.Sprintf("%.0f %.0f %.0f %.0f", left*mapSize, top*mapSize, (right-left)*mapSize, (bottom-top)*mapSize)
}

func mapLinks(m *mindscape.Map, graph *topology.Graph, chosen *mindscape.Cluster) (links []mapLink) {
	drawn := map[[2]int]bool{}
	add := func(from *mindscape.Cluster, most int) {
		for _, l := range strongest(graph.Node(from.ID), most) {
			to, pair := m.Cluster(mindscape.Territory, l.ID), [2]int{min(from.ID, l.ID), max(from.ID, l.ID)}
			if to == nil || drawn[pair] {
				continue
			}
			drawn[pair] = true
			// A slight bow keeps links that run the same way apart.
			bowX, bowY := (from.X+to.X)/2+(to.Y-from.Y)/7, (from.Y+to.Y)/2-(to.X-from.X)/7
			links = append(links, mapLink{
				Path: fmt.Sprintf("M%.1f %.1fQ%.1f %.1f %.1f %.1f",
					from.X*mapSize, from.Y*mapSize, bowX*mapSize, bowY*mapSize, to.X*mapSize, to.Y*mapSize),
				Width: decimal(.6 + 2*l.Weight/cmp.Or(graph.Heaviest, 1)), Chosen: from == chosen,
			})
		}
	}
	if chosen != nil && chosen.Level == mindscape.Territory {
		add(chosen, partners)
	}
	for _, c := range m.Territories() {
		add(c, linksEach)
	}
	return links
}
