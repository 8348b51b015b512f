package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/topology"
	"mycelium/internal/mindscape/words"
	"mycelium/internal/serve/reply"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

const (
	territoriesWithPartners = 3
	partnersShown           = 5
)

// clusterHits returns the sections of a search reply for the territories, themes
// and realms that match, or "" if there are none. Beside other
// kinds of hit, one stray word of a question is not enough.
func clusterHits(r *vault.Reader, args *service.SearchArgs) (text string) {
	a, ready := atlasOf(r)
	if !ready {
		return ""
	}
	stems := queryStems(args)
	for _, level := range slices.Backward(mindscape.Levels) {
		matches := slices.DeleteFunc(a.matching(level, stems, args), func(m mindscape.Match) bool {
			return !m.AllWords && (m.Words < 2 || m.Named == 0)
		})
		if len(matches) > 0 {
			text += levelHeading(level) + "\n" + reply.Render(a.hitList(matches, args).Take(0, args.Limit, mapBudget),
				mapBudget) + "\n"
		}
	}
	return text
}

// clusterSearch answers a search whose scope is territories, themes or realms.
// With nothing to look for, it lists them all.
func clusterSearch(r *vault.Reader, args *service.SearchArgs) (string, error) {
	if _, _, err := memory.ParseRange(args.From, args.To, r.Now); err != nil {
		return "", err
	}
	a, ready := atlasOf(r)
	if !ready {
		return "There are no " + args.Scope + " yet. " + notReady(r), nil
	}
	level := mindscape.Levels[slices.IndexFunc(mindscape.Levels, func(l mindscape.Level) bool {
		return l.Plural() == args.Scope
	})]
	matches := a.matching(level, queryStems(args), args)
	if len(matches) == 0 {
		return "No matches in the names and essences of " + args.Scope +
			". Try other words, or leave out query to list them all.\n\n" + a.provenance(), nil
	}
	return fmt.Sprintf("%s (%d)\n%s\n%s", levelHeading(level), len(matches),
		a.hitList(matches, args).Page(args.Page, args.Limit, mapBudget)+
			when(queryStems(args) == nil, a.unlistedNote(level)),
		a.provenance()), nil
}

func levelHeading(level mindscape.Level) string {
	return "## " + capital(level.Plural())
}

// queryStems returns nil if there is no query.
func queryStems(args *service.SearchArgs) map[string]bool {
	query := cmp.Or(strings.TrimSpace(args.Query), strings.TrimSpace(args.RelatedTo))
	if query == "" {
		return nil
	}
	return new(words.Reader).Stems(reply.Prefix(query, memory.MaxQuery))
}

// matching returns the clusters that match, and whose dates meet the range asked for.
func (a atlas) matching(
	level mindscape.Level, stems map[string]bool, args *service.SearchArgs,
) (matches []mindscape.Match) {
	if stems != nil {
		matches = a.chart.Search(level, stems)
	} else {
		for _, c := range a.chart.Clusters[level] {
			matches = append(matches, mindscape.Match{Cluster: c})
		}
	}
	from, to, _ := memory.ParseRange(args.From, args.To, a.Now) // the tool has checked them
	return slices.DeleteFunc(matches, func(m mindscape.Match) bool {
		return m.CatchAll || !from.IsZero() && m.Last < calendar.DayOf(from) || !to.IsZero() &&
			m.First > calendar.DayOf(to.Add(-1))
	})
}

func (a atlas) hitList(matches []mindscape.Match, args *service.SearchArgs) reply.List {
	graph := sync.OnceValue(func() *topology.Graph { return a.MapGraph(topology.Weekly) })
	return reply.List{Count: len(matches), Line: func(i int) reply.Line {
		c := matches[i].Cluster
		text := fmt.Sprintf("- %s: %s, %s.%s", clusterTitle(c), count(c.Size, "message"), dates(c.First, c.Last),
			essenceNote(c))
		if args.IncludeTopology && c.Level == mindscape.Territory && i < territoriesWithPartners {
			links := a.partners(graph(), c.ID, partnersShown)
			for _, link := range links {
				text += "\n  - appeared in the same week as " + a.partnerLine(link)
			}
			text += when(len(links) == 0, "\n  - no other territory has lately appeared with it")
		}
		return reply.NewLine(text, "", 0)
	}}
}
