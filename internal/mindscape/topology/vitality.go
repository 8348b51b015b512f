package topology

import (
	"slices"

	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
)

// The phases of vitality, which have nothing to do with those of movement.
const (
	Sparse = "sparse"
	Active = "active"
	Anchor = "anchor"
)

const (
	sparseBelow  = 0.33
	activeBelow  = 0.66
	isolatedSize = 50
	trendStep    = 0.05
)

// Vitality is a sorting aid, blended from five components between 0 and 1.
type Vitality struct {
	Diversification  float64 `json:"diversification"`
	Depth            float64 `json:"depth"`
	Growth           float64 `json:"growth"`
	Reach            float64 `json:"reach"`
	PartnerDiversity float64 `json:"partnerDiversity"`
	Score            float64 `json:"score"`
	Phase            string  `json:"phase"`
}

// signs is what vitality is made from. Ratios are not yet clamped.
type signs struct {
	coherence, energy float64
	size, partners    float64 // each over its P90
	shortToLong       float64 // weight within hours, over weight within days
	// The terms of reach.
	realms, themes, sameRealm, distance float64
}

func unit(x float64) float64 { return min(max(x, 0), 1) }

func (s signs) vitality() Vitality {
	v := Vitality{
		Diversification: unit(0.7*s.coherence + 0.3*unit(50*s.energy)),
		Depth:           unit(s.coherence * s.size),
		Growth:          unit((s.shortToLong - 0.05) / 0.25),
		Reach: unit(0.40*unit(s.realms) + 0.25*unit(s.themes) + 0.10*unit(s.sameRealm) +
			0.25*unit(s.distance)),
		PartnerDiversity: unit(s.partners),
		Phase:            Anchor,
	}
	v.Score = 0.25*v.Diversification + 0.20*(v.Depth+v.Growth+v.Reach) + 0.15*v.PartnerDiversity
	if v.Score < sparseBelow {
		v.Phase = Sparse
	} else if v.Score < activeBelow {
		v.Phase = Active
	}
	return v
}

func p90(values []int) float64 {
	return float64(max(1, slices.Sorted(slices.Values(values))[len(values)*9/10]))
}

// Vitalities returns each territory's vitality, on a map of so many themes and realms.
func (n *Network) Vitalities(themes, realms int) []Vitality {
	count := len(n.territories)
	links, centroids := make([][]int, count), make([]space.Sum, count)
	sizes, degrees, kin := make([]int, count), make([]int, count), make([]int, count)
	for a, t := range n.territories {
		links[a], centroids[a] = n.links(a, Weekly, faint), t.Sum.Unit()
		sizes[a], degrees[a] = t.Size, len(links[a])
		for _, b := range links[a] {
			if n.territories[b].Realm == t.Realm {
				kin[a]++
			}
		}
	}
	large, connected, rooted := p90(sizes), p90(degrees), p90(kin)
	vitalities := make([]Vitality, count)
	for a, t := range n.territories {
		s := signs{coherence: t.Coherence, energy: t.Energy, size: float64(t.Size) / large}
		if ends := links[a]; len(ends) > 0 {
			s.partners, s.sameRealm = float64(len(ends))/connected, float64(kin[a])/rooted
			s.shortToLong = n.total(a, ends, Immediate, Session) / n.total(a, ends, Daily, Weekly)
			s.realms, s.themes = float64(n.distinct(ends, realmOf))/float64(realms),
				float64(n.distinct(ends, themeOf))/float64(themes)
			for _, b := range ends {
				s.distance += (1 - centroids[a].Dot(centroids[b])) / float64(len(ends))
			}
		}
		vitalities[a] = s.vitality()
	}
	return vitalities
}

// Health describes the shape of the whole network.
type Health struct {
	Evenness float64 `json:"evenness"`
	// Trend is expanding, contracting or stable; or empty after a first run.
	Trend      string  `json:"trend"`
	DegreeGini float64 `json:"degreeGini"`
	Isolated   int     `json:"isolated"`
}

// Health returns the network's health, given the last run's evenness.
func (n *Network) Health(before stat.Value) Health {
	var h Health
	sizes, degrees := make([]float64, len(n.territories)), make([]int, len(n.territories))
	for a, t := range n.territories {
		sizes[a], degrees[a] = float64(t.Size), len(n.links(a, Weekly, faint))
		if t.Size >= isolatedSize && degrees[a] == 0 {
			h.Isolated++
		}
	}
	h.Evenness, h.DegreeGini = stat.Evenness(sizes), gini(degrees)
	switch change := stat.Value(h.Evenness) - before; {
	case change > trendStep:
		h.Trend = "expanding"
	case change < -trendStep:
		h.Trend = "contracting"
	case change.Known():
		h.Trend = "stable"
	}
	return h
}

func gini(counts []int) float64 {
	weighted := 0
	for i, g := range slices.Sorted(slices.Values(counts)) {
		weighted += (2*(i+1) - len(counts) - 1) * g
	}
	return float64(weighted) / float64(max(1, len(counts)*stat.Sum(counts)))
}
