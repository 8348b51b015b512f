package topology

import (
	"slices"
	"testing"
	"time"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/stat/stattest"
)

var newest = time.Date(2024, 3, 20, 9, 0, 0, 0, time.UTC)

// sitting is some territories that appeared together so many days ago.
type sitting struct {
	age    int
	places []int
}

func woven(territories []Territory, sittings ...sitting) *Network {
	var moments []calendar.Moment
	var labels []int
	for _, s := range sittings {
		for _, place := range s.places {
			moments, labels = append(moments, calendar.MomentOf(newest.AddDate(0, 0, -s.age))), append(labels, place)
		}
	}
	return NewNetwork(territories, moments, labels, newest.UnixMilli())
}

func TestCoFiring(t *testing.T) {
	pair := []int{0, 1, 1, -1}
	n := woven(make([]Territory, 2), sitting{14, pair}, sitting{7, pair}, sitting{0, pair})
	for scale, want := range map[Scale]float64{Immediate: 1.75, Session: 2.207107, Daily: 2.574302, Weekly: 2.845303} {
		stattest.Near(t, string(scale), n.weights[scale][0][1], want)
	}
}

func TestGini(t *testing.T) {
	stattest.Near(t, "gini", gini([]int{1, 0, 2, 1}), 0.375)
	stattest.Near(t, "gini without links", gini([]int{0, 0}), 0)
}

func TestVitality(t *testing.T) {
	v := signs{coherence: 0.6, energy: 0.01, size: 40.0 / 80, shortToLong: 0.175, realms: 0.5, themes: 0.4,
		sameRealm: 0.5, distance: 0.2, partners: 5.0 / 10}.vitality()
	for i, got := range []float64{v.Diversification, v.Depth, v.Growth, v.Reach, v.PartnerDiversity, v.Score} {
		stattest.Near(t, "component", got, []float64{0.57, 0.3, 0.5, 0.4, 0.5, 0.4575}[i])
	}
	if v.Phase != Active {
		t.Error(v.Phase)
	}
}

// Territory 10 is a hub; 14 is reached through 13; 15 resembles 10 but was only
// seen with it long ago.
func TestAHubALeafAndAStranger(t *testing.T) {
	var territories []Territory
	for i, axis := range []int{0, 1, 2, 3, 4, 0} {
		sum := make(space.Sum, 5)
		sum[axis] = 50
		territories = append(territories, Territory{
			ID: 10 + i, Theme: i, Realm: i % 2, Size: 50 + i, Sum: sum, Coherence: 0.5,
		})
	}
	n := woven(territories, sitting{300, []int{0, 5}}, sitting{4, []int{3, 4}}, sitting{3, []int{0, 3}},
		sitting{2, []int{0, 2}}, sitting{0, []int{0, 1}})
	g := n.Graphs(space.Sum{.2, .2, .2, .2, .2})[Session]
	hub := g.Node(10)
	if len(hub.Links) != 3 || hub.Links[0] != (Link{11, 1}) || hub.Links[2].ID != 13 || len(hub.Gaps) != 1 ||
		hub.Gaps[0].ID != 15 {
		t.Errorf("hub: %+v", hub)
	}
	if len(g.Bridges) != 1 || g.Bridges[0].ID != 10 || g.Bridges[0].Realms != 2 || len(g.Orphans) != 6 ||
		g.Orphans[0].ID != 15 {
		t.Errorf("bridges %+v, orphans %+v", g.Bridges, g.Orphans)
	}
	walk := g.Walk(10, 2)
	if len(walk) != 4 || walk[3].ID != 14 || walk[3].Via != 13 || slices.ContainsFunc(g.Walk(10, 1), func(s Stop) bool {
		return s.ID == 14
	}) {
		t.Fatalf("walk: %+v", walk)
	}
	stattest.Near(t, "strength after 3 and 4 days", walk[3].Strength, 0.707107)
	for before, want := range map[stat.Value]string{0.5: "expanding", 0.98: "stable", stat.Null: ""} {
		if h := n.Health(before); h.Trend != want || h.Isolated != 1 {
			t.Errorf("after %v: %+v", before, h)
		}
	}
	if v := n.Vitalities(6, 2); v[5].Reach != 0 || v[5].Growth != 0 || v[0].PartnerDiversity != 1 ||
		v[0].Score <= v[4].Score {
		t.Errorf("%+v", v)
	}
}
