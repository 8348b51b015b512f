package vault

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
)

const (
	// visitRest is the least time between two writes of visits.
	visitRest = 500 * time.Millisecond
	// visitGrain is how finely the time of a recent visit is kept.
	visitGrain = 5 * time.Second
	// visitPatience is how long the last visits wait for another writer.
	visitPatience = time.Second
)

var errNotPublished = memory.Errorf(memory.NotFound, "nothing is published at that address")

// Published is all of the vault that the public server may use. Each read checks
// afresh that the document is open to the visitor. An empty token asks for a
// public page; any other must be that of a live share link.
type Published struct {
	vault  *Vault
	visits tally[string] // by slug
}

// OpenPublished returns the vault's published documents. Close it before the vault.
func (v *Vault) OpenPublished() *Published {
	p := &Published{vault: v}
	p.visits.write = func(ctx context.Context, batch []counted[string]) error {
		return v.writeAside(ctx, func(w *Writer) {
			for _, visits := range batch {
				w.addVisits(visits.Key, visits.N)
			}
		})
	}
	p.visits.start(0, visitRest)
	return p
}

// Close writes the last visits.
func (p *Published) Close() error {
	_, err := p.visits.close(visitPatience)
	return err
}

// Version returns a value that changes whenever the page would, without reading
// the document's text.
func (p *Published) Version(ctx context.Context, slug, token string) (version string, err error) {
	err = p.vault.Read(ctx, memory.Visitor, func(r *Reader) (err error) {
		_, _, version, err = r.page(slug, token)
		return err
	})
	return version, err
}

// Document returns what a page shows, and its version: the published revision with
// its time, its title if it had one, and the path's last segment. Credentials are masked.
func (p *Published) Document(
	ctx context.Context, slug, token string,
) (page memory.Document, version string, err error) {
	err = p.vault.Read(ctx, memory.Visitor, func(r *Reader) (err error) {
		h, publication, v, err := r.page(slug, token)
		if err != nil {
			return err
		}
		d, err := r.DocumentRevision(h, publication.Revision)
		page = memory.Document{
			Path: publicTitle(path.Base(d.Path)), Title: publicTitle(publication.Title), Updated: d.Updated,
			Content: r.masked(d.Content),
		}
		version = v
		return err
	})
	return page, version, err
}

// publicTitle returns what a page and its address show of a title: no credential, and nothing from a comment on.
func publicTitle(title string) string {
	title, _, _ = strings.Cut(credentials.Mask(title), "%%")
	title, _, _ = strings.Cut(title, "<!--")
	return strings.TrimSpace(title)
}

// CountVisit notes that a page was served, and returns at once.
func (p *Published) CountVisit(slug string) { p.visits.add(slug, 1) }

// page returns the document at an address, what is published of it, and a version.
func (r *Reader) page(slug, token string) (h Handle, p memory.Publication, version string, err error) {
	h, open := r.published(slug, token)
	if !open {
		return h, p, "", errNotPublished
	}
	// A forgotten document's number and slug may be used again, so the count of
	// forgets is part of the version.
	for row := range r.rows("SELECT revision, title, (SELECT forgets FROM vault) FROM publications WHERE document = ?",
		h.Num) {
		p.Revision, p.Title = row.int(), row.text()
		version = fmt.Sprintf("%d %d %d %s", h.Num, p.Revision, row.int(), p.Title)
	}
	return h, p, version, nil
}

const addVisits = `INSERT INTO visits (document, time, count) VALUES (?, ?, ?)
	ON CONFLICT DO UPDATE SET count = count + excluded.count`

// addVisits counts visits to a page, and folds those that are no longer recent
// into one row, so that a document never has more than about sixty.
func (w *Writer) addVisits(slug string, n int) {
	document := w.num("SELECT document FROM publications WHERE slug = ?", slug)
	if document == 0 {
		return // forgotten since
	}
	const stale = " FROM visits WHERE document = ? AND time BETWEEN 1 AND ?"
	horizon := w.Now.Add(-readerWindow)
	if old := w.int("SELECT sum(count)"+stale, document, horizon); old > 0 {
		w.exec("DELETE"+stale, document, horizon)
		w.exec(addVisits, document, 0, old)
	}
	w.exec(addVisits, document, w.Now.Truncate(visitGrain), n)
}
