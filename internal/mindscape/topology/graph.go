package topology

import (
	"cmp"
	"slices"

	"mycelium/internal/mindscape/space"
)

const (
	// Listed is how many partners, gaps, orphans or bridges a listing holds.
	Listed        = 10
	linksKept     = 15
	similarTried  = 12
	longestWalk   = 20
	orphanSize    = 5
	orphanLinks   = 3
	bridgeLinks   = 3
	bridgedRealms = 2
)

// Link leads to a territory.
type Link struct {
	ID     int     `json:"id"`
	Weight float64 `json:"weight"`
}

// Gap leads to a similar territory that seldom appears with this one.
type Gap struct {
	Link
	Similarity float64 `json:"similarity"`
}

// Node is one territory's connections.
type Node struct {
	ID int `json:"id"`
	// Links is its 15 heaviest, heaviest first.
	Links []Link `json:"links"`
	Gaps  []Gap  `json:"gaps"`
}

// Orphan is a territory with content but few links.
type Orphan struct {
	ID    int `json:"id"`
	Links int `json:"links"`
	size  int
}

// Bridge is a territory whose links end in several realms.
type Bridge struct {
	ID     int     `json:"id"`
	Links  int     `json:"links"`
	Realms int     `json:"realms"`
	Weight float64 `json:"weight"`
}

// Graph is the network at one scale.
type Graph struct {
	Nodes   []Node   `json:"nodes"`
	Orphans []Orphan `json:"orphans"`
	Bridges []Bridge `json:"bridges"`
	// Heaviest is the largest weight of any link.
	Heaviest float64 `json:"heaviest"`
}

// Graphs returns the network at every scale. middle is the mean of all vectors.
func (n *Network) Graphs(middle space.Sum) map[Scale]Graph {
	similar := n.similar(middle)
	graphs := map[Scale]Graph{}
	for scale := range scales {
		graphs[scale] = n.graph(scale, similar)
	}
	return graphs
}

// resemblance is how like another territory one is.
type resemblance struct {
	place      int
	similarity float64
}

// similar returns those most like each territory, once what all messages have
// in common is taken away.
func (n *Network) similar(middle space.Sum) [][]resemblance {
	offsets := space.NewSums(len(n.territories), len(middle))
	for i, t := range n.territories {
		offsets[i].AddScaled(1/float64(t.Size), t.Sum)
		offsets[i].AddScaled(-1, middle)
		offsets[i] = offsets[i].Unit()
	}
	similar := make([][]resemblance, len(offsets))
	for a := range offsets {
		for b := range offsets {
			if similarity := offsets[a].Dot(offsets[b]); a != b && similarity > 0 {
				similar[a] = append(similar[a], resemblance{b, similarity})
			}
		}
		similar[a] = top(similar[a], similarTried, func(r resemblance) (float64, int) {
			return r.similarity, n.territories[r.place].ID
		})
	}
	return similar
}

func (n *Network) graph(scale Scale, similar [][]resemblance) (g Graph) {
	for a, t := range n.territories {
		weights, node := n.weights[scale][a], Node{ID: t.ID}
		for _, b := range n.links(a, scale, firm) {
			node.Links = append(node.Links, Link{n.territories[b].ID, weights[b]})
			g.Heaviest = max(g.Heaviest, weights[b])
		}
		if !t.Unlisted && t.Size >= orphanSize && len(node.Links) <= orphanLinks {
			g.Orphans = append(g.Orphans, Orphan{t.ID, len(node.Links), t.Size})
		}
		node.Links = top(node.Links, linksKept, func(l Link) (float64, int) { return l.Weight, l.ID })
		for _, r := range similar[a] {
			if weights[r.place] <= faint && len(node.Gaps) < Listed {
				node.Gaps = append(node.Gaps, Gap{Link{n.territories[r.place].ID, weights[r.place]}, r.similarity})
			}
		}
		g.Nodes = append(g.Nodes, node)

		ends := n.links(a, scale, faint)
		if realms := n.distinct(ends, realmOf); !t.Unlisted && len(ends) >= bridgeLinks && realms >= bridgedRealms {
			g.Bridges = append(g.Bridges, Bridge{t.ID, len(ends), realms, n.total(a, ends, scale)})
		}
	}
	g.Orphans = top(g.Orphans, Listed, func(o Orphan) (float64, int) { return float64(o.size), o.ID })
	g.Bridges = top(g.Bridges, Listed, func(b Bridge) (float64, int) { return float64(b.Links), b.ID })
	return g
}

// total adds up the weights from one territory to others, at some scales.
func (n *Network) total(a int, ends []int, scales ...Scale) (total float64) {
	for _, scale := range scales {
		for _, b := range ends {
			total += n.weights[scale][a][b]
		}
	}
	return total
}

// top sorts items by descending rank and then by id, and keeps the first n.
func top[T any](items []T, n int, key func(T) (rank float64, id int)) []T {
	slices.SortFunc(items, func(a, b T) int {
		rankA, idA := key(a)
		rankB, idB := key(b)
		return cmp.Or(cmp.Compare(rankB, rankA), idA-idB)
	})
	return items[:min(n, len(items))]
}

// Node returns a territory's connections, which are none if it is not in the graph.
func (g *Graph) Node(id int) Node {
	if i := slices.IndexFunc(g.Nodes, func(n Node) bool { return n.ID == id }); i >= 0 {
		return g.Nodes[i]
	}
	return Node{ID: id}
}

// Stop is a territory that a walk reached.
type Stop struct {
	ID, Via, Depth int
	// Strength is the product of the weights on the way, each over the heaviest.
	Strength float64
}

// Walk follows links breadth first from a territory, and returns the strongest stops.
func (g *Graph) Walk(start, depth int) []Stop {
	stops, seen := []Stop{{ID: start, Strength: 1}}, map[int]bool{start: true}
	for i := 0; i < len(stops) && stops[i].Depth < depth; i++ {
		from := stops[i]
		for _, link := range g.Node(from.ID).Links {
			if !seen[link.ID] {
				seen[link.ID] = true
				stops = append(stops, Stop{link.ID, from.ID, from.Depth + 1, from.Strength * link.Weight / g.Heaviest})
			}
		}
	}
	return top(stops[1:], longestWalk, func(s Stop) (float64, int) { return s.Strength, s.ID })
}
