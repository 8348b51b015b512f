package portal

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/serve/reply"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

const (
	hitsPerPage = 20
	maxHitPages = 25
	// sideHits is how many of each other kind stand above the messages.
	sideHits = 3
)

type scope struct {
	Kind  memory.Kind
	Label string
}

var scopes = []scope{
	{memory.KindFact, "Facts"}, {memory.KindEntity, "People and things"}, {memory.KindConversation, "Conversations"},
	{memory.KindDocument, "Documents"}, {memory.KindMessage, "Messages"},
}

// spokenScopes are those that can be narrowed by who spoke, and where.
var spokenScopes = []string{"all", "messages", "conversations"}

type searchView struct {
	Query    url.Values
	Asked    bool
	Filtered bool
	Scopes   []scope
	Sources  []string
	Problem  string
	Groups   []hitGroup
	Ranking  search.Ranking
	Weak     bool
	// Respelled lists the words that matched only by their start or a near spelling.
	Respelled []string
}

type hitGroup struct {
	scope
	Cards []card
	More  bool // under its own scope
	Pager pager
	// Total says how many hits there are.
	Total string
}

func (p *Portal) search(ctx context.Context, q url.Values) (any, error) {
	chosen := vault.KindOf(memory.Kind(q.Get("kind")))
	args := service.SearchArgs{
		Query: strings.TrimSpace(q.Get("q")), Scope: "all", From: q.Get("from"), To: q.Get("to"),
		Source: q.Get("source"), Agent: strings.TrimSpace(q.Get("author")), Mode: string(p.mode(q)),
		Conversation: q.Get("conversation"), Role: q.Get("role"), Sort: cmp.Or(q.Get("sort"), "relevance"),
		Limit: hitsPerPage, Page: queryInt(q, "page", 1, 1, maxHitPages),
	}
	if chosen != nil {
		args.Scope = chosen.Plural
	}
	v := searchView{
		Query: q, Scopes: scopes, Asked: args.Query != "",
		Filtered: args.From+args.To+args.Source+args.Agent+args.Role+q.Get("sort")+q.Get("mode") != "",
	}
	if args.Source+args.Agent+args.Role+args.Conversation != "" && !slices.Contains(spokenScopes, args.Scope) {
		v.Asked, v.Problem = false, "Only messages have a source or an author. Choose Messages, or drop that filter."
	}
	var prepared *service.Search
	err := memory.CheckSize("the search", len(args.Query), memory.MaxQuery)
	if err == nil && v.Asked {
		prepared, err = p.PrepareSearch(ctx, args)
	}
	if err != nil {
		v.Problem = forPage(err.Error())
	}
	err = p.Read(ctx, func(r *vault.Reader) error {
		if v.Sources = slices.Sorted(maps.Keys(r.SourceCounts())); prepared == nil {
			return nil
		}
		found, err := prepared.Run(r)
		for _, s := range scopes {
			main := chosen != nil || s.Kind == memory.KindMessage
			i := slices.IndexFunc(found.Groups, func(g service.HitGroup) bool { return g.Kind.Name == s.Kind })
			if i >= 0 && (main || args.Page == 1) {
				v.Groups = append(v.Groups, groupOf(s, found.Groups[i], main, q))
			}
		}
		v.Ranking, v.Weak, v.Respelled = found.Ranking, found.Weak, found.Respelled
		return err
	})
	return v, err
}

// mode leaves the reranker out unless it is asked for, as it cannot answer
// between keystrokes.
func (p *Portal) mode(q url.Values) search.Mode {
	switch asked := search.Mode(q.Get("mode")); {
	case asked == search.Best || asked == search.Keyword:
		return asked
	case p.Searcher.Models == nil:
		return search.Keyword
	}
	return search.Hybrid
}

// groupOf pages the main kind of hit, and shows only the first few of another.
func groupOf(s scope, hits service.HitGroup, main bool, q url.Values) hitGroup {
	group, ranks := hitGroup{scope: s}, make([]int, min(hits.Count, maxHitPages*hitsPerPage))
	for i := range ranks {
		ranks[i] = i
	}
	if group.Total = number(hits.Total); hits.Uncounted {
		group.Total += "+"
	}
	if main {
		ranks, group.Pager = paged(ranks, q, hitsPerPage)
		group.Pager.Total = 0
	} else if group.More = len(ranks) > sideHits; group.More {
		ranks = ranks[:sideHits]
	}
	for _, rank := range ranks {
		group.Cards = append(group.Cards, hitCard(hits.At(rank), q.Get("q")))
	}
	return group
}

// hitCard shows a hit with the search's words marked, and leads to its place.
func hitCard(hit service.Hit, query string) card {
	c := cardOf(hit.Item)
	if hit.ConversationTitle != "" { // the title says more than the speaker does
		c.Heading, c.Details = reply.Short(hit.ConversationTitle, 200), slices.Insert(c.Details, 0, c.Heading)
	}
	if c.Kind == memory.KindMessage || c.Kind == memory.KindDocument {
		c.address = link("/"+string(c.Kind), "id", c.ID, "q", query) + "#here"
	}
	c.mark = markerOf(hit.Excerpt)
	c.Text, c.Earlier = c.Marked(c.preview(hit.Text)), hit.Earlier
	if hit.Partner != nil {
		partner := hit.Partner()
		c.Partner = new(cardOf(partner.Item).opens(partner.Text, cardSize/2))
	}
	return c
}
