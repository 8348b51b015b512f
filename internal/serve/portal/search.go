package portal

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/search"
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
	{memory.KindFact, "Facts"}, {memory.KindEntity, "People and things"}, {memory.KindDocument, "Documents"}, {memory.KindMessage, "Messages"},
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
	text := strings.TrimSpace(q.Get("q"))
	v := searchView{Query: q, Scopes: scopes, Asked: text != ""}
	filter, err := p.filter(q)
	v.Filtered = filter != search.Filter{} || q.Get("mode") != ""
	if err == nil {
		err = memory.CheckSize("the search", len(text), memory.MaxQuery)
	}
	var query *search.Query
	if err != nil {
		v.Problem = sentence(err.Error())
	} else if v.Asked {
		query = search.Parse(text, p.Vault.Now())
		p.Searcher.Prepare(ctx, query, p.mode(q))
	}
	err = p.Vault.Read(ctx, func(r *vault.Reader) error {
		v.Sources = slices.Sorted(maps.Keys(r.SourceCounts()))
		if query == nil {
			return nil
		}
		for _, s := range scopes {
			group, err := findHits(r, s, query, filter, q)
			if err != nil {
				return err
			}
			if len(group.Cards) > 0 {
				v.Groups = append(v.Groups, group)
			}
		}
		v.Ranking = query.Ranking()
		return nil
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

func (p *Portal) filter(q url.Values) (search.Filter, error) {
	f := search.Filter{Source: q.Get("source"), Agent: strings.TrimSpace(q.Get("author"))}
	if from := q.Get("from"); from != "" {
		m, err := memory.ParseMoment("the first day", from, p.Vault.Now())
		if err != nil {
			return f, err
		}
		f.From = m.Start
	}
	if to := q.Get("to"); to != "" {
		m, err := memory.ParseMoment("the last day", to, p.Vault.Now())
		if err != nil {
			return f, err
		}
		if f.To = m.End(); !f.From.Before(f.To) {
			return f, memory.Errorf(memory.Invalid, "the first day is later than the last; swap them")
		}
	}
	return f, nil
}

func findHits(r *vault.Reader, s scope, query *search.Query, filter search.Filter, q url.Values) (hitGroup, error) {
	group := hitGroup{scope: s}
	page, chosen := whole(q, "page", 1, 1, maxHitPages), memory.Kind(q.Get("kind"))
	main := s.Kind == chosen || chosen == "" && s.Kind == memory.KindMessage
	wanted := sideHits
	if main {
		wanted = page * hitsPerPage
	} else if chosen != "" || page > 1 {
		return group, nil
	}
	results, err := search.Find(r, s.Kind, query, filter, wanted+1)
	hits := results.Hits
	if main {
		hits, group.Pager = paged(hits[:min(len(hits), maxHitPages*hitsPerPage)], q, hitsPerPage)
		group.Pager.Total = 0
	} else if group.More = len(hits) > wanted; group.More {
		hits = hits[:wanted]
	}
	for _, hit := range hits {
		c := cardOf(r, hit.Handle)
		if s.Kind == memory.KindMessage {
			if title := r.ConversationTitle(r.Message(hit.Handle).Conversation); title != "" {
				c.Details = slices.Insert(c.Details, 0, title)
			}
		}
		excerpt := results.Excerpt(hit, c.content)
		c.mark = func(text string) []piece { return highlight(excerpt, text) }
		c.Text = c.mark(c.preview(excerpt.Text))
		group.Cards = append(group.Cards, c)
	}
	return group, err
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
