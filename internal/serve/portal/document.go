package portal

import (
	"context"
	"html"
	"html/template"
	"net/url"
	"path"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/note"
	"mycelium/internal/serve/public/markdown"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

const (
	revisionsShown = 8
	backlinksShown = 100
)

type documentView struct {
	Card     card
	Version  string
	Crumbs   []crumb
	Document memory.Document
	// Latest is the current revision's number. Document may be an earlier one.
	Latest int
	// Titled is set if the text opens with a heading of its own.
	Titled     bool
	Body       template.HTML
	Properties []property
	Tags       []string
	Revisions  []memory.Revision
	Sharing    service.Sharing
	Links      []shareLink
	Linked     []card
	Backlinks  []card
	// MoreBacklinks counts those past backlinksShown.
	MoreBacklinks int
}

type property struct {
	Name   string
	Values []template.HTML
}

type shareLink struct {
	memory.ShareLink
	Address string
	Expired bool
}

func (p *Portal) document(ctx context.Context, q url.Values) (any, error) {
	return p.reading(func(r *vault.Reader, q url.Values) (any, error) {
		h, err := find(r, memory.KindDocument, q)
		if err != nil {
			return nil, err
		}
		current := r.Document(h)
		v := documentView{
			Card: cardOf(r.Item(h)), Version: service.Version(r, h), Crumbs: crumbsTo(current.Path),
			Latest: current.Revision, Revisions: revisionsOf(r, h, revisionsShown),
			Linked: cardsOf(r, r.LinkedEntities(h)),
		}
		if v.Document, err = r.DocumentRevision(h, queryInt(q, "revision", v.Latest, 1, v.Latest)); err != nil {
			return nil, err
		}
		v.render(resolverFor(r, current.Path), p.marker(ctx, r, q, memory.KindDocument))
		backlinks := r.Backlinks(h)
		v.MoreBacklinks = max(0, len(backlinks)-backlinksShown)
		v.Backlinks = cardsOf(r, backlinks[:len(backlinks)-v.MoreBacklinks])
		v.Sharing, err = p.Sharing(r, service.PathArg{Path: current.Path})
		v.Card.Audience = audienceOf(v.Sharing.Publication, r.Now)
		for _, link := range v.Sharing.Links {
			v.Links = append(v.Links, shareLink{link, v.Sharing.LinkURL(link), !link.Live(r.Now)})
		}
		return v, err
	})(ctx, q)
}

// plainEndings are those of files whose text is not Markdown.
var plainEndings = []string{".txt", ".text", ".log", ".csv", ".tsv", ".json", ".xml", ".yaml", ".yml"}

func isPlain(documentPath string) bool {
	return slices.Contains(plainEndings, strings.ToLower(path.Ext(documentPath)))
}

func (v *documentView) render(resolve markdown.Resolver, mark marker) {
	if isPlain(v.Document.Path) {
		v.Body = mark.html(markdown.Verbatim(v.Document.Content))
		return
	}
	n := note.Parse(v.Document.Content)
	body, opening := markdown.Note(n.Body, resolve)
	v.Body, v.Titled, v.Tags = mark.html(body), opening != "", n.Tags
	for _, p := range n.Properties {
		shown := property{Name: p.Name}
		for _, value := range p.Values {
			rendered := html.EscapeString(value)
			if inner, ok := strings.CutPrefix(value, "[["); ok && strings.Index(inner, "]]") == len(inner)-2 &&
				len(inner) > 2 {
				rendered = markdown.Wikilink(inner[:len(inner)-2], resolve)
			}
			shown.Values = append(shown.Values, mark.html(rendered))
		}
		v.Properties = append(v.Properties, shown)
	}
}

// resolverFor finds the pages that the links in the document at a path lead to.
func resolverFor(r *vault.Reader, from string) markdown.Resolver {
	resolver := r.Resolver()
	return func(target string) (string, bool) {
		if h, ok := resolver.Resolve(from, target); ok {
			return itemLink(h.Kind, spelling(r.Ref(h))), true
		}
		if note.IsMedia(target) {
			return "", false
		}
		return link("/edit", "path", path.Join(path.Dir(from), target)), false
	}
}

// revisionsOf returns up to n revisions, from the current one back.
func revisionsOf(r *vault.Reader, h vault.Handle, n int) []memory.Revision {
	d := r.Document(h)
	revisions := []memory.Revision{{Number: d.Revision, Saved: d.Updated, Size: len(d.Content)}}
	for revision := range r.Revisions(h) {
		if revisions = append(revisions, revision); len(revisions) == n {
			break
		}
	}
	return revisions
}

type editorView struct {
	memory.Document
	// Card is zero for a new document.
	Card      card
	Version   string
	Published bool
}

func editor(r *vault.Reader, q url.Values) (any, error) {
	if !q.Has("id") {
		return editorView{Document: memory.Document{Path: q.Get("path")}}, nil
	}
	h, err := find(r, memory.KindDocument, q)
	if err != nil {
		return nil, err
	}
	published := audienceOf(r.Publication(h), r.Now) != memory.Private
	return editorView{r.Document(h), cardOf(r.Item(h)), service.Version(r, h), published}, nil
}

type compareView struct {
	Card     card
	Version  string
	Old, New memory.Document
	Latest   int
	Lines    []diffLine
	Cut      bool
}

func compare(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindDocument, q)
	if err != nil {
		return nil, err
	}
	v := compareView{Card: cardOf(r.Item(h)), Version: service.Version(r, h), Latest: r.Document(h).Revision}
	to := queryInt(q, "to", v.Latest, 1, v.Latest)
	if v.New, err = r.DocumentRevision(h, to); err != nil {
		return nil, err
	}
	if v.Old, err = r.DocumentRevision(h, queryInt(q, "from", to-1, 1, v.Latest)); err != nil {
		return nil, err
	}
	v.Lines = differences(v.Old.Content, v.New.Content)
	if v.Cut = len(v.Lines) > maxDiffLines; v.Cut {
		v.Lines = slices.Clip(v.Lines[:maxDiffLines])
	}
	return v, nil
}

type revisionsView struct {
	Card      card
	Revisions []memory.Revision
	Pager     pager
}

func revisions(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindDocument, q)
	if err != nil {
		return nil, err
	}
	v := revisionsView{Card: cardOf(r.Item(h))}
	v.Revisions, v.Pager = paged(revisionsOf(r, h, -1), q, pageSize)
	return v, nil
}

func (p *Portal) withdraw(ctx context.Context, args service.PathArg) (outcome, error) {
	_, err := p.Publish(ctx, service.PublishArgs{PathArg: args, Visibility: memory.Private})
	return outcome{}, err
}
