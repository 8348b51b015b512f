package portal

import (
	"context"
	"html/template"
	"net/url"

	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/serve/public/markdown"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// marker returns where a search's words are in a text. A nil one marks nothing.
type marker func(text string) [][2]int

// markerOf finds the words that an excerpt was chosen for.
func markerOf(e search.Excerpt) marker {
	return func(text string) (matches [][2]int) {
		e.Text = text
		for _, match := range e.Matches() {
			matches = append(matches, [2]int{match.Start, match.End})
		}
		return matches
	}
}

// marker finds the words of the search that led to a page, in every form that the
// search accepts. A search by keyword asks no model, so it may be prepared in a transaction.
func (p *Portal) marker(ctx context.Context, r *vault.Reader, q url.Values, kind memory.Kind) marker {
	if q.Get("q") == "" || len(q.Get("q")) > memory.MaxQuery {
		return nil
	}
	prepared, err := p.PrepareSearch(ctx, service.SearchArgs{
		Query: q.Get("q"), Scope: vault.KindOf(kind).Plural, Mode: string(search.Keyword), Limit: 1, Page: 1,
	})
	if err != nil {
		return nil // the page is still worth reading
	}
	found, err := prepared.Run(r)
	if err != nil || len(found.Groups) == 0 {
		return nil
	}
	return markerOf(found.Groups[0].At(0).Excerpt)
}

// piece is a stretch of text.
type piece struct {
	Text  string
	Match bool
}

// pieces splits a text at its matches.
func (m marker) pieces(text string) (pieces []piece) {
	end := 0
	if m != nil {
		for _, match := range m(text) {
			pieces = append(pieces, piece{Text: text[end:match[0]]}, piece{text[match[0]:match[1]], true})
			end = match[1]
		}
	}
	if end < len(text) {
		pieces = append(pieces, piece{Text: text[end:]})
	}
	return pieces
}

// html marks the matches in what package markdown has rendered. It is the only place
// where stored text becomes markup.
func (m marker) html(rendered string) template.HTML {
	if m != nil {
		rendered = markdown.Marked(rendered, m)
	}
	return template.HTML(rendered)
}
