package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/topology"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
)

type mindscapeArgs struct {
	View            string `arg:"view" enum:"structure,territories,territory,explore,time" default:"structure" doc:"structure: an overview; territories: a list; territory: one in detail; explore: its connections; time: activity by date."`
	Territory       string `arg:"territory" limit:"name" doc:"A territory's id or name, for the views territory, explore and time."`
	Scale           string `arg:"scale" enum:"immediate,session,daily,weekly" doc:"How close in time two territories must be to count as appearing together."`
	Range           string `arg:"range" enum:"7d,30d,90d,all" default:"90d" doc:"For time: how far back."`
	Phase           string `arg:"phase" enum:"sparse,active,anchor" doc:"For territories: only those of this vitality."`
	Realm           *int   `arg:"realm" doc:"For territories: only those in the realm with this id."`
	MinMessages     int    `arg:"minMessages" doc:"For territories: only those with at least so many messages."`
	SortBy          string `arg:"sortBy" enum:"vitality,messages,name" default:"vitality" doc:"For territories: the order."`
	Limit           int    `arg:"limit" clamp:"1,300" default:"20" doc:"For territories: how many."`
	IncludeCoFiring bool   `arg:"includeCoFiring" default:"true" doc:"For explore: list the territories that appear together with it."`
	IncludeGaps     bool   `arg:"includeGaps" default:"true" doc:"For explore: list similar territories that seldom appear with it."`
	Depth           int    `arg:"depth" clamp:"1,5" default:"1" doc:"For explore: how many links to follow."`
	Orphans         bool   `arg:"orphans" default:"true" doc:"For structure: list territories with few links."`
	Bridges         bool   `arg:"bridges" default:"true" doc:"For structure: list territories that join realms."`
	service.PageArg
}

func (s *set) mindscape() *tool.Tool {
	return mapReading(s, tool.Spec{
		Name:  "mindscape",
		Title: "Explore the map of topics",
		Description: "Explore the topics (territories) found in the person's messages: " +
			"which are large or lively, which appear together, and when each was active. " +
			"Start with the structure view, then name a territory. It says so when the mindscape is not ready. " +
			"To find particular messages, use searchMindscape.",
	}, nil, func(a atlas, args *mindscapeArgs) (string, error) {
		name := strings.TrimSpace(args.Territory)
		switch {
		case args.View == "structure":
			return a.structureView(args), nil
		case args.View == "territories":
			return a.territoriesView(args)
		case args.View == "time" && name == "":
			return a.timeView(nil, args.Range), nil
		case name == "":
			return "", memory.Errorf(memory.Invalid,
				"territory is required for the view %s; give an id or a name from the view territories", args.View)
		}
		t := a.chart.Resolve(name)
		switch {
		case t == nil:
			return a.noTerritory(name)
		case args.View == "territory":
			return a.territoryView(t), nil
		case args.View == "explore":
			return a.exploreView(t, args), nil
		}
		return a.timeView(t, args.Range), nil
	})
}

// noTerritory names the successors of a dissolved territory, and fails for any other.
func (a atlas) noTerritory(name string) (string, error) {
	id, _ := strconv.Atoi(name) // no territory has id 0
	heirs, dissolved := a.Successors(mindscape.Territory, id)
	if !dissolved {
		return "", memory.Errorf(memory.NotFound,
			`territory not found: none has that id or name; look it up with searchMindscape and scope "territories"`)
	}
	return fmt.Sprintf("Territory %d was dissolved when the map was redrawn. Its messages went to:\n", id) +
		bullets(heirs, "No other territory.", func(heir mindscape.Successor) string {
			title := fmt.Sprintf("territory %d, itself gone since", heir.ID)
			if c := a.chart.Cluster(mindscape.Territory, heir.ID); c != nil {
				title = clusterTitle(c)
			}
			return fmt.Sprintf("%s: %.0f%%", title, 100*heir.Share)
		}), nil
}

var (
	vitalityPhases = []string{topology.Anchor, topology.Active, topology.Sparse}
	scaleBuckets   = map[topology.Scale]string{
		topology.Immediate: "hour", topology.Session: "4-hour block", topology.Daily: "day", topology.Weekly: "week",
	}
)

const (
	mostVital   = 15
	activeShown = 5
)

// byVitality puts small talk last, however much of it there is.
func byVitality(a, b *mindscape.Cluster) int {
	return cmp.Or(mindscape.SubjectsFirst(a, b), cmp.Compare(b.Vitality.Score, a.Vitality.Score), a.ID-b.ID)
}

func vitalityNote(t *mindscape.Cluster) string {
	if t.CatchAll {
		return "a catch-all, whose messages have little in common"
	}
	return fmt.Sprintf("%s, vitality %.2f", t.Vitality.Phase, t.Vitality.Score)
}

func territoryLine(t *mindscape.Cluster) string {
	return fmt.Sprintf("%s: %s, %s, realm %d, last active %s", clusterTitle(t), vitalityNote(t),
		count(t.Size, "message"), t.Realm, t.Last)
}

func (a atlas) structureView(args *mindscapeArgs) string {
	m := a.chart
	text := fmt.Sprintf("# Mindscape\n%s in %s and %s. These counts follow from the number of messages, "+
		"and are not a finding.%s\n",
		mindscape.Territory.Count(len(m.Clusters[mindscape.Territory])), mindscape.Theme.Count(
			len(m.Clusters[mindscape.Theme])), mindscape.Realm.Count(len(m.Clusters[mindscape.Realm])),
		when(m.Lopsided, " Low confidence: one realm holds over half the messages.")+a.smallTalkNote())
	text += "\n## Realms\n" + bullets(m.Clusters[mindscape.Realm], "", func(c *mindscape.Cluster) string {
		return fmt.Sprintf("%s: %s, last active %s", clusterTitle(c), count(c.Size, "message"), c.Last)
	}) + when(m.Liminal > 0, "- No topic: "+count(m.Liminal, "message")+"\n")
	text += "\n## Vitality\n" + a.vitalitySummary() + "\n## Health\n" + a.healthSummary()
	scale := cmp.Or(topology.Scale(args.Scale), topology.Weekly)
	graph := a.MapGraph(scale)
	linkNote := fmt.Sprintf("A link joins territories that lately appeared in the same %s.", scaleBuckets[scale])
	if args.Orphans {
		orphans := slices.DeleteFunc(graph.Orphans, func(o topology.Orphan) bool { return a.gone(o.ID) })
		text += "\n## Orphans\nThe largest territories with three links or fewer. " + linkNote + "\n" +
			bullets(orphans, "There are none.", func(o topology.Orphan) string {
				t := m.Cluster(mindscape.Territory, o.ID)
				return fmt.Sprintf("%s: %s, %s.%s", clusterTitle(t), count(t.Size, "message"), count(o.Links, "link"),
					essenceNote(t))
			})
	}
	if args.Bridges {
		bridges := slices.DeleteFunc(graph.Bridges, func(b topology.Bridge) bool { return a.gone(b.ID) })
		text += "\n## Bridges\nTerritories with links into several realms." + when(!args.Orphans, " "+linkNote) + "\n" +
			bullets(bridges, "There are none.", func(b topology.Bridge) string {
				return fmt.Sprintf("%s: %s into %d realms, total weight %.1f", a.title(mindscape.Territory, b.ID),
					count(b.Links, "link"), b.Realms, b.Weight)
			})
	}
	return text
}

func (a atlas) smallTalkNote() string {
	territories, messages := 0, 0
	for _, t := range a.chart.Territories() {
		if t.IsSmallTalk() {
			territories, messages = territories+1, messages+t.Size
		}
	}
	return when(territories > 0,
		fmt.Sprintf(" Small talk fills %s with %s, and is left out of the most vital, the orphans and the bridges.",
			mindscape.Territory.Count(territories), count(messages, "message")))
}

// gone reports whether all of a territory's messages have been forgotten since the run.
func (a atlas) gone(id int) bool { return a.chart.Cluster(mindscape.Territory, id) == nil }

func essenceNote(c *mindscape.Cluster) string {
	return when(len(c.Terms) > 0, " Essence: "+c.Essence()+".")
}

func (a atlas) vitalitySummary() string {
	territories := a.chart.Territories()
	slices.SortFunc(territories, byVitality)
	text := "A sorting aid from 0 to 1 that blends a territory's size, cohesion and links.\n\n" +
		tableHead("Phase", "Territories", "Mean vitality")
	for _, phase := range vitalityPhases {
		n, total := 0, 0.0
		for _, t := range territories {
			if t.Vitality.Phase == phase {
				n, total = n+1, total+t.Vitality.Score
			}
		}
		text += tableRow(phase, fmt.Sprint(n), figure(stat.Ratio(total, float64(n)), 2))
	}
	active := 0
	territories = slices.DeleteFunc(territories, (*mindscape.Cluster).IsSmallTalk)
	leading := slices.DeleteFunc(territories[:min(len(territories), mostVital)], func(t *mindscape.Cluster) bool {
		if t.Vitality.Phase == topology.Active {
			active++
		}
		return t.Vitality.Phase == topology.Sparse || active > activeShown
	})
	return text + "\n## Most vital\n" + bullets(leading, "Every topic is sparse; the view territories lists them.",
		territoryLine)
}

func (a atlas) healthSummary() string {
	m := a.chart
	return fmt.Sprintf("- Evenness of territory sizes: %.2f (1 is all equal). Trend: %s.\n", m.Health.Evenness,
		cmp.Or(m.Health.Trend, "none yet, as this is the first map")) +
		fmt.Sprintf("- Degree Gini: %.2f (0 when links are spread equally, near 1 when a few territories have "+
			"them all).\n", m.Health.DegreeGini) +
		fmt.Sprintf("- Catch-alls (oversized, with little in common): %d. Liminal messages (fitting no territory): "+
			"%d. Isolated territories (large, with no links): %d.\n",
			len(m.Clusters[mindscape.Territory])-len(m.Territories()), m.Liminal, m.Health.Isolated)
}

func (a atlas) territoriesView(args *mindscapeArgs) (string, error) {
	if args.Realm != nil && a.chart.Cluster(mindscape.Realm, *args.Realm) == nil {
		return "", memory.Errorf(memory.NotFound, "realm not found: none has that id; the view structure lists them")
	}
	territories := slices.DeleteFunc(a.chart.Territories(), func(t *mindscape.Cluster) bool {
		return args.Phase != "" && t.Vitality.Phase != args.Phase || args.Realm != nil && t.Realm != *args.Realm ||
			t.Size < args.MinMessages
	})
	if len(territories) == 0 {
		return "No territory passes these filters. Drop phase, realm or minMessages.\n", nil
	}
	switch args.SortBy {
	case "vitality":
		slices.SortFunc(territories, byVitality)
	case "name":
		slices.SortStableFunc(territories, func(a, b *mindscape.Cluster) int {
			return strings.Compare(strings.ToLower(a.Name()), strings.ToLower(b.Name()))
		})
	}
	list := reply.Of(territories, func(t *mindscape.Cluster) reply.Line {
		return reply.NewLine("- "+territoryLine(t), "", 0)
	})
	return fmt.Sprintf("# Territories (%d), by %s\n", len(territories), args.SortBy) +
		list.Page(args.Page, args.Limit, mapBudget) +
		a.unlistedNote(mindscape.Territory), nil
}

// unlistedNote accounts for the messages that no list of a level's clusters holds.
func (a atlas) unlistedNote(level mindscape.Level) string {
	caught := 0
	for _, c := range a.chart.Clusters[level] {
		if c.CatchAll {
			caught += c.Size
		}
	}
	return when(a.chart.Liminal > 0, "\nWith no topic: "+count(a.chart.Liminal, "message")+".\n") +
		when(caught > 0, "\nIn catch-alls, which have little in common: "+count(caught, "message")+".\n")
}
