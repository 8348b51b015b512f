package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/topology"
	"mycelium/internal/serve/reply"
)

const (
	monthsShown  = 6
	samplesShown = 3
	sampleLength = 200 // characters
	busiestShown = 10
	barWidth     = 20
	// longestChart is ten years of months.
	longestChart = 120
)

func territoryHead(t *mindscape.Cluster) string {
	return fmt.Sprintf("# %s\nTerritory %d: %s; %s, %s.\n", t.Name(), t.ID, vitalityNote(t), count(t.Size, "message"),
		dates(t.First, t.Last))
}

func (a atlas) territoryView(t *mindscape.Cluster) string {
	text := territoryHead(t) + when(t.GivenName != "", "- The owner gave it this name.\n") +
		"- In " + a.title(mindscape.Theme, t.Theme) + ", within " + a.title(mindscape.Realm, t.Realm) + "\n" +
		"- Essence: " +
		cmp.Or(t.Essence(), "none, as no two of its messages that may be shown share a telling word") + "\n" +
		fmt.Sprintf("- Coherence: %.2f (the mean similarity of its messages)\n- Energy: "+
			"%.3f (its share of all messages)\n", t.Coherence, t.Energy)
	if v := t.Vitality; !t.CatchAll {
		text += fmt.Sprintf("- Vitality, a sorting aid, blends: diversification %.2f (cohesion and share), "+
			"depth %.2f (cohesion and size), "+
			"growth %.2f (links within hours, against days), reach %.2f (how far its links spread), "+
			"partner diversity %.2f (how many it has)\n",
			v.Diversification, v.Depth, v.Growth, v.Reach, v.PartnerDiversity)
	}
	months := slices.DeleteFunc(activity(calendar.Span{Start: t.First, End: t.Last + 1}, true,
		a.TerritoryMembers(t.ID)), func(b bar) bool { return b.messages == 0 })
	text += "\n## Last active months\n" + chart(months[max(0, len(months)-monthsShown):]) + "\n## Newest messages\n"
	var samples []reply.Line
	for h := range a.TerritoryMessages(t.ID) {
		m := a.Item(h)
		size := len(fmt.Sprintf("%.*s", sampleLength, strings.TrimSpace(m.Text)))
		if samples = append(samples, lineOf("", m, size)); len(samples) == samplesShown {
			break
		}
	}
	return text +
		cmp.Or(reply.Render(samples, mapBudget), "All are sensitive or came from outside, so none is shown.\n")
}

func (a atlas) exploreView(t *mindscape.Cluster, args *mindscapeArgs) string {
	if t.CatchAll {
		return territoryHead(t) + "Catch-alls are left out of the links between territories.\n"
	}
	scale := cmp.Or(topology.Scale(args.Scale), topology.Session)
	graph, text := a.MapGraph(scale), territoryHead(t)
	if args.IncludeCoFiring {
		none := "None." + when(scale != topology.Weekly, " A wider scale, such as weekly, may find some.")
		text += fmt.Sprintf("\n## Partners\nTerritories that appeared in the same %s as this one. "+
			"Each time adds up to 1 to the weight, and less the older it is.\n", scaleBuckets[scale]) +
			bullets(a.partners(graph, t.ID, topology.Listed), none, a.partnerLine)
	}
	if args.IncludeGaps {
		gaps := slices.DeleteFunc(graph.Node(t.ID).Gaps, func(g topology.Gap) bool { return a.gone(g.ID) })
		text += fmt.Sprintf("\n## Gaps\nSimilar territories that have not lately appeared in the same %s.\n",
			scaleBuckets[scale]) + bullets(gaps, "None.", func(g topology.Gap) string {
			return fmt.Sprintf("%s: similarity %.2f", a.title(mindscape.Territory, g.ID), g.Similarity)
		})
	}
	if args.Depth > 1 {
		stops := slices.DeleteFunc(graph.Walk(t.ID, args.Depth), func(s topology.Stop) bool { return a.gone(s.ID) })
		text += fmt.Sprintf("\n## Walk\nThe strongest within %d links.\n", args.Depth) +
			bullets(stops, "No link leads from here.", func(s topology.Stop) string {
				return fmt.Sprintf("%s: strength %.3f, %s away%s", a.title(mindscape.Territory, s.ID), s.Strength,
					count(s.Depth, "link"), when(s.Depth > 1, fmt.Sprint(", by territory ", s.Via)))
			})
	}
	return text
}

func (a atlas) partners(graph *topology.Graph, id, limit int) []topology.Link {
	links := slices.DeleteFunc(slices.Clone(graph.Node(id).Links), func(l topology.Link) bool { return a.gone(l.ID) })
	return links[:min(len(links), limit)]
}

func (a atlas) partnerLine(l topology.Link) string {
	return fmt.Sprintf("%s: weight %.2f", a.title(mindscape.Territory, l.ID), l.Weight)
}

// timeView shows when one territory was active or, with none, all of them.
func (a atlas) timeView(t *mindscape.Cluster, period string) string {
	span, words := calendar.Span{Start: a.chart.First, End: a.chart.Last + 1}, "all time"
	days, bounded := lookBacks[period]
	if bounded {
		span = calendar.Span{Start: a.today + 1 - days, End: a.today + 1}
		words = fmt.Sprintf("the last %d days (%s)", days, spanDates(span))
	}
	monthly := !bounded || days > calendar.Month
	const older = " Set range to all to see earlier ones.\n"
	if t != nil {
		if !bounded {
			span = calendar.Span{Start: t.First, End: t.Last + 1}
		}
		members := mindscape.During(a.TerritoryMembers(t.ID), span)
		if len(members) == 0 {
			return territoryHead(t) + "\nNo messages in " + words + "." + older
		}
		return territoryHead(t) + "\n## Activity\n" + count(len(members), "message") + " in " + words + ".\n" +
			chartWithPeak(activity(a.elapsed(span), monthly, members))
	}
	var lists [][]mindscape.Member
	counts, total := map[int]int{}, 0
	for id, members := range a.MapMembers() {
		members = mindscape.During(members, span)
		lists, counts[id], total = append(lists, members), len(members), total+len(members)
	}
	if total == 0 {
		return "# Activity\nNo mapped messages in " + words + "." + older
	}
	active := slices.DeleteFunc(a.chart.Territories(), func(t *mindscape.Cluster) bool { return counts[t.ID] == 0 })
	slices.SortFunc(active, func(a, b *mindscape.Cluster) int { return cmp.Or(counts[b.ID]-counts[a.ID], a.ID-b.ID) })
	topics := slices.DeleteFunc(slices.Clone(active), (*mindscape.Cluster).IsSmallTalk)
	busiest, rest := topics[:min(len(topics), busiestShown)], total
	for _, t := range busiest {
		rest -= counts[t.ID]
	}
	return fmt.Sprintf("# Activity\n%s in %s, with %s active.\n", count(total, "message"), words,
		mindscape.Territory.Count(len(active))) +
		chartWithPeak(activity(a.elapsed(span), monthly, lists...)) + "\n## Busiest" +
		when(len(topics) < len(active), ", small talk aside") + "\n" +
		bullets(busiest, "None of these messages fits a topic.", func(t *mindscape.Cluster) string {
			return clusterTitle(t) + ": " + count(counts[t.ID], "message")
		}) + when(rest > 0, fmt.Sprintf("- All others: %s, of which %d with no topic\n",
		count(rest, "message"), counts[mindscape.Liminal]))
}

// elapsed ends a span today, so that a message dated far ahead does not push all others off a chart.
func (a atlas) elapsed(span calendar.Span) calendar.Span {
	if span.Holds(a.today) {
		span.End = a.today + 1
	}
	return span
}

// bar is the messages of one day or calendar month.
type bar struct {
	label    string
	messages int
}

// activity counts members by day or by month, up to the last [longestChart] of a span.
func activity(span calendar.Span, monthly bool, lists ...[]mindscape.Member) (bars []bar) {
	for end := span.End; end > span.Start && len(bars) < longestChart; {
		start, label := end-1, (end - 1).String()
		if monthly {
			start, label = max(span.Start, start.FirstOfMonth()), start.UTC().Format("2006-01")
		}
		b := bar{label: label}
		for _, members := range lists {
			b.messages += len(mindscape.During(members, calendar.Span{Start: start, End: end}))
		}
		bars, end = append(bars, b), start
	}
	slices.Reverse(bars)
	return bars
}

func peak(bars []bar) bar {
	return slices.MaxFunc(bars, func(a, b bar) int { return a.messages - b.messages })
}

func chart(bars []bar) string {
	text, most := "```\n", max(1, peak(bars).messages)
	for _, b := range bars {
		text += fmt.Sprintf("%s %s%d\n", b.label,
			when(b.messages > 0, strings.Repeat("█", (b.messages*barWidth+most-1)/most)+" "), b.messages)
	}
	return text + "```\n"
}

func chartWithPeak(bars []bar) string {
	top := peak(bars)
	return chart(bars) + fmt.Sprintf("Peak: %s, with %s.%s\n", top.label, count(top.messages, "message"),
		when(len(bars) == longestChart, " Only the last ten years are drawn."))
}
