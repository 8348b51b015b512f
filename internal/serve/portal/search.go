package portal

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/search"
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

type searchView struct {
	Query    url.Values
	Asked    bool
	Filtered bool
	Scopes   []scope
	Sources  []string
	Problem  string
	Groups   []hitGroup
	Ranking  search.Ranking
}

type hitGroup struct {
	scope
	Cards []card
	More  bool // under its own scope
	Pager pager
}

func (p *Portal) search(ctx context.Context, q url.Values) (any, error) {
	chosen := vault.KindOf(memory.Kind(q.Get("kind")))
	args := service.SearchArgs{
		Query: strings.TrimSpace(q.Get("q")), Scope: "all", From: q.Get("from"), To: q.Get("to"),
		Source: q.Get("source"), Agent: strings.TrimSpace(q.Get("author")), Mode: string(p.mode(q)),
		Limit: hitsPerPage, Page: queryInt(q, "page", 1, 1, maxHitPages),
	}
	if chosen != nil {
		args.Scope = chosen.Plural
	}
	v := searchView{Query: q, Scopes: scopes, Asked: args.Query != "", Filtered: args.From+args.To+args.Source+args.Agent+q.Get("mode") != ""}
	var prepared *service.Search
	err := memory.CheckSize("the search", len(args.Query), memory.MaxQuery)
	if err == nil && v.Asked {
		prepared, err = p.PrepareSearch(ctx, args)
	}
	if err != nil {
		v.Problem = sentence(err.Error())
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
		v.Ranking = found.Ranking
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
	if main {
		ranks, group.Pager = paged(ranks, q, hitsPerPage)
		group.Pager.Total = 0
	} else if group.More = len(ranks) > sideHits; group.More {
		ranks = ranks[:sideHits]
	}
	for _, rank := range ranks {
		hit := hits.At(rank)
		c := cardOf(hit.Item)
		if hit.ConversationTitle != "" {
			c.Details = slices.Insert(c.Details, 0, hit.ConversationTitle)
		}
		c.mark = func(text string) []piece { return highlight(hit.Excerpt, text) }
		c.Text = c.mark(c.preview(hit.Text))
		group.Cards = append(group.Cards, c)
	}
	return group
}

// highlight marks in text the words that e was chosen for.
func highlight(e search.Excerpt, text string) (pieces []piece) {
	e.Text = text
	end := 0
	for _, match := range e.Matches() {
		pieces = append(pieces, piece{Text: e.Text[end:match.Start]}, piece{e.Text[match.Start:match.End], true})
		end = match.End
	}
	if end < len(e.Text) {
		pieces = append(pieces, piece{Text: e.Text[end:]})
	}
	return pieces
}
