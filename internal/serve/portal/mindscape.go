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
	hues    = 8    // that the style sheet has
	// linksEach is how many of its links are drawn for a territory that is not chosen.
	linksEach = 3
	partners  = 6
)

type mindscapeView struct {
	Query url.Values
	// Without a map, these say why.
	Messages, Needed int
	Embedding        bool

	Map         *mindscape.Map
	Territories int
	ViewBox     string
	Realms      []realm
	Links       []mapLink
	Chosen      *territory
	Shares      shares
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

type territory struct {
	disc
	Realm    string
	Partners []disc
	Cards    []card
	Pager    pager
}

func (p *Portal) mindscape(r *vault.Reader, q url.Values) (any, error) {
	m := r.Map()
	v := mindscapeView{Query: q, Map: m, Messages: r.Count(memory.KindMessage), Needed: mindscape.LeastPoints, Embedding: p.Searcher.Models != nil}
	if m == nil {
		return v, nil
	}
	v.Territories = len(m.Clusters[mindscape.Territory])
	graph := r.MapGraph(topology.Daily)
	chosen := m.Cluster(mindscape.Territory, queryInt(q, "territory", 0, 0, math.MaxInt))
	states := map[int]string{}
	if chosen != nil {
		v.Chosen = describeTerritory(r, m, graph, chosen, q)
		states[chosen.ID] = "chosen"
		for _, partner := range v.Chosen.Partners {
			states[partner.ID] = "partner"
		}
	}
	realmTerms, terms := map[string]bool{}, map[string]bool{}
	for _, c := range m.Clusters[mindscape.Realm] {
		group := realm{disc: discOf(m, c), Top: decimal((c.Y - c.Radius) * mapSize)}
		group.caption(realmTerms)
		for _, t := range m.Clusters[mindscape.Territory] {
			if t.Realm == c.ID {
				d := discOf(m, t)
				d.State = states[t.ID]
				d.caption(terms)
				group.Territories = append(group.Territories, d)
			}
		}
		v.Realms = append(v.Realms, group)
	}
	v.ViewBox, v.Links, v.Shares = viewBox(m), mapLinks(m, graph, chosen), sharesOf(r, m, q)
	return v, nil
}

func describeTerritory(r *vault.Reader, m *mindscape.Map, graph *topology.Graph, c *mindscape.Cluster, q url.Values) *territory {
	t := &territory{disc: discOf(m, c)}
	if within := m.Cluster(mindscape.Realm, c.Realm); within != nil {
		t.Realm = within.Name()
	}
	for _, l := range strongest(graph.Node(c.ID), partners) {
		if partner := m.Cluster(mindscape.Territory, l.ID); partner != nil {
			t.Partners = append(t.Partners, discOf(m, partner))
		}
	}
	members := r.TerritoryMembers(c.ID)
	slices.Reverse(members)
	members, t.Pager = paged(members, q, pageSize/6)
	for _, next := range []*string{&t.Pager.Previous, &t.Pager.Next} {
		if *next != "" {
			*next += "#messages"
		}
	}
	for _, member := range members {
		t.Cards = append(t.Cards, cardOf(r.Item(vault.Handle{Kind: memory.KindMessage, Num: member.Num})))
	}
	return t
}

func strongest(n topology.Node, most int) []topology.Link { return n.Links[:min(most, len(n.Links))] }

func discOf(m *mindscape.Map, c *mindscape.Cluster) disc {
	rank := slices.IndexFunc(m.Clusters[mindscape.Realm], func(r *mindscape.Cluster) bool { return r.ID == c.Realm })
	return disc{Cluster: c, Hue: max(rank, 0) % hues, CX: decimal(c.X * mapSize), CY: decimal(c.Y * mapSize), CR: decimal(c.Radius * mapSize)}
}

// caption gives a disc the best term of its name that no other has taken.
func (d *disc) caption(taken map[string]bool) {
	terms := strings.Split(d.Name(), ", ")
	term := terms[max(0, slices.IndexFunc(terms, func(t string) bool { return !taken[t] }))]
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
		left, top, right, bottom = min(left, c.X-reach), min(top, c.Y-reach-headroom), max(right, c.X+reach), max(bottom, c.Y+reach)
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
				Path:  fmt.Sprintf("M%.1f %.1fQ%.1f %.1f %.1f %.1f", from.X*mapSize, from.Y*mapSize, bowX*mapSize, bowY*mapSize, to.X*mapSize, to.Y*mapSize),
				Width: decimal(.6 + 2*l.Weight/cmp.Or(graph.Heaviest, 1)), Chosen: from == chosen,
			})
		}
	}
	if chosen != nil {
		add(chosen, partners)
	}
	for _, c := range m.Territories() {
		add(c, linksEach)
	}
	return links
}
