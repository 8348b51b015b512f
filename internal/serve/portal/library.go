package portal

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

const (
	// libraryHits is how many documents a search of the library reads.
	libraryHits = 300
	// foldersShown is how many folders the tree lists at each level.
	foldersShown = 200
)

type libraryView struct {
	Query              url.Values
	Folder, Tag, Words string
	Total              int
	Tree               []branch
	Problem            string
	Documents          []card
	Pager              pager
}

// branch is a folder of the tree. Only those on the way to the open one have children.
type branch struct {
	vault.Folder
	Path     string
	Current  bool
	Children []branch
}

func (p *Portal) library(ctx context.Context, q url.Values) (any, error) {
	v := libraryView{
		Query: q, Folder: strings.Trim(q.Get("folder"), "/"), Tag: q.Get("tag"), Words: strings.TrimSpace(q.Get("q")),
	}
	var prepared *service.Search
	err := memory.CheckSize("the search", len(v.Words), memory.MaxQuery)
	if err == nil && v.Words != "" {
		prepared, err = p.PrepareSearch(ctx, service.SearchArgs{
			Query: v.Words, Scope: "documents", Mode: string(p.mode(q)), Limit: libraryHits, Page: 1,
		})
	}
	if err != nil {
		v.Problem = forPage(err.Error())
	}
	err = p.Read(ctx, func(r *vault.Reader) error {
		v.Total, v.Tree = r.Count(memory.KindDocument), branches(r, "", v.Folder)
		prefix := strings.TrimPrefix(v.Folder+"/", "/")
		documents := r.Documents(prefix)
		if v.Tag != "" {
			documents = r.TaggedDocuments(prefix, v.Tag)
		}
		if prepared != nil {
			return v.fillHits(r, prepared, documents)
		}
		documents, v.Pager = paged(documents, q, pageSize)
		for _, h := range documents {
			c := cardOf(r.Item(h))
			c.Audience = audienceOf(r.Publication(h), r.Now)
			v.Documents = append(v.Documents, c)
		}
		return nil
	})
	return v, err
}

// fillHits lists the best hits among some documents.
func (v *libraryView) fillHits(r *vault.Reader, prepared *service.Search, among []vault.Handle) error {
	found, err := prepared.Run(r)
	for _, hits := range found.Groups {
		for rank := 0; rank < hits.Count && len(v.Documents) < 2*hitsPerPage; rank++ {
			hit := hits.At(rank)
			if h, ok := r.Exactly(hit.Ref); ok && slices.Contains(among, h) {
				c := hitCard(hit, v.Words)
				c.Audience = audienceOf(r.Publication(h), r.Now)
				v.Documents = append(v.Documents, c)
			}
		}
	}
	return err
}

func branches(r *vault.Reader, prefix, open string) (tree []branch) {
	for i, folder := range r.FoldersIn(prefix) {
		b := branch{Folder: folder, Path: prefix + folder.Name}
		if b.Current = b.Path == open; strings.HasPrefix(open+"/", b.Path+"/") {
			b.Children = branches(r, b.Path+"/", open)
		} else if i >= foldersShown {
			continue
		}
		tree = append(tree, b)
	}
	return tree
}

// crumb is a folder on the way to a document.
type crumb struct{ Name, Path string }

func crumbsTo(document string) (crumbs []crumb) {
	for folder := path.Dir(document); folder != "." && folder != "/"; folder = path.Dir(folder) {
		crumbs = append(crumbs, crumb{path.Base(folder), folder})
	}
	slices.Reverse(crumbs)
	return crumbs
}

// audienceOf says who can read a document now. One whose links have all ended is private.
func audienceOf(p memory.Publication, now time.Time) memory.Visibility {
	live := slices.ContainsFunc(p.Links, func(link memory.ShareLink) bool { return link.Live(now) })
	if p.Visibility == memory.ByLink && !live {
		return memory.Private
	}
	return p.Visibility
}
