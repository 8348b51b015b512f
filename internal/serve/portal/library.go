package portal

import (
	"html/template"
	"net/url"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// revisionsShown is how many of a document's revisions its page lists.
const revisionsShown = 12

type libraryView struct {
	Folder    string
	Folders   []vault.Folder
	Documents []shelved
	Pager     pager
}

type shelved struct {
	card
	Visibility memory.Visibility
}

func library(r *vault.Reader, q url.Values) (any, error) {
	v := libraryView{Folder: q.Get("folder"), Folders: r.Folders(12)}
	var prefix string
	if v.Folder != "" {
		prefix = v.Folder + "/"
	}
	var shown []vault.Handle
	shown, v.Pager = paged(r.Documents(prefix), q, pageSize)
	for _, h := range shown {
		v.Documents = append(v.Documents, shelved{cardOf(r.Item(h)), r.Publication(h).Visibility})
	}
	return v, nil
}

type documentView struct {
	Card     card
	Document memory.Document
	// Titled is set if the text opens with a heading of its own.
	Titled bool
	// Hidden is set if the text holds words that only the editor shows.
	Hidden      bool
	Body        template.HTML
	Revisions   []memory.Revision
	Publication memory.Publication
	// Addresses are those at which others can read it now.
	Addresses []string
	Serving   bool
	Linked    []card
}

func (p *Portal) document(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindDocument, q)
	if err != nil {
		return nil, err
	}
	d := r.Document(h)
	v := documentView{Card: cardOf(r.Item(h)), Document: d, Hidden: hidesText(d.Content), Publication: r.Publication(h), Linked: cardsOf(r, r.LinkedEntities(h))}
	var opening string
	v.Body, opening = prose(d.Content)
	v.Titled = opening != ""
	v.Revisions = []memory.Revision{{Number: d.Revision, Saved: d.Updated, Size: len(d.Content)}}
	for revision := range r.Revisions(h) {
		if v.Revisions = append(v.Revisions, revision); len(v.Revisions) == revisionsShown {
			break
		}
	}
	sharing, err := p.Sharing(r, service.PathArg{Path: d.Path})
	if v.Serving = sharing.Serving; sharing.Visibility == memory.Public {
		v.Addresses = []string{sharing.PageURL()}
	}
	for _, link := range sharing.Links {
		if link.Live(r.Now) {
			v.Addresses = append(v.Addresses, sharing.LinkURL(link))
		}
	}
	return v, err
}

type editorView struct {
	memory.Document
	ID        string
	Published bool
}

func editor(r *vault.Reader, q url.Values) (any, error) {
	if !q.Has("id") {
		return editorView{}, nil
	}
	h, err := find(r, memory.KindDocument, q)
	if err != nil {
		return nil, err
	}
	return editorView{r.Document(h), spelling(r.Ref(h)), r.Publication(h).Visibility != memory.Private}, nil
}

type compareView struct {
	Card     card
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
	current := r.Document(h)
	v := compareView{Card: cardOf(r.Item(h)), Latest: current.Revision}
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
