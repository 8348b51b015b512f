package vault

import (
	"context"
	"crypto/subtle"
	"fmt"
	"path"
	"time"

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
	err = p.vault.Read(ctx, func(r *Reader) (err error) {
		_, version, err = r.published(slug, token)
		return err
	})
	return version, err
}

// Document returns what a page shows, and its version: the content, the time of
// the last change, the title if one was given, and the path's last segment.
func (p *Published) Document(ctx context.Context, slug, token string) (shown memory.Document, version string, err error) {
	err = p.vault.Read(ctx, func(r *Reader) (err error) {
		var h Handle
		if h, version, err = r.published(slug, token); err == nil {
			d := r.storedDocument(h)
			shown = memory.Document{Path: path.Base(d.Path), Title: d.Title, Updated: d.Updated, Content: d.Content}
		}
		return err
	})
	return shown, version, err
}

// CountVisit notes that a page was served, and returns at once.
func (p *Published) CountVisit(slug string) { p.visits.add(slug, 1) }

func (r *Reader) published(slug, token string) (Handle, string, error) {
	// A forgotten document's number and slug may be used again, so the count of
	// forgets is part of the version.
	const query = `SELECT num, visibility, revision, (SELECT forgets FROM vault), title
		FROM publications JOIN documents ON num = document WHERE slug = ? AND NOT sensitive`
	for row := range r.rows(query, slug) {
		h, visibility := Handle{memory.KindDocument, row.num()}, memory.Visibility(row.text())
		if token == "" && visibility == memory.Public || token != "" && visibility != memory.Private && r.linkIsLive(h, token) {
			return h, fmt.Sprintf("%d %d %d %s", h.Num, row.int(), row.int(), row.text()), nil
		}
	}
	return Handle{}, "", errNotPublished
}

func (r *Reader) linkIsLive(h Handle, token string) bool {
	for row := range r.rows("SELECT token FROM share_links WHERE document = ? AND (expires IS NULL OR expires > ?)", h.Num, r.Now) {
		if subtle.ConstantTimeCompare([]byte(row.text()), []byte(token)) == 1 {
			return true
		}
	}
	return false
}

// addVisits counts visits to a page, and folds those that are no longer recent
// into one row, so that a document never has more than about sixty.
func (w *Writer) addVisits(slug string, n int) {
	document := w.num("SELECT document FROM publications WHERE slug = ?", slug)
	if document == 0 {
		return // forgotten since
	}
	const add = "INSERT INTO visits VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
	const stale = " FROM visits WHERE document = ? AND time BETWEEN 1 AND ?"
	horizon := w.Now.Add(-readerWindow)
	if old := w.int("SELECT sum(count)"+stale, document, horizon); old > 0 {
		w.exec("DELETE"+stale, document, horizon)
		w.exec(add, document, 0, old)
	}
	w.exec(add, document, w.Now.Truncate(visitGrain), n)
}
