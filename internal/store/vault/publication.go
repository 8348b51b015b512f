package vault

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index/terms"
)

const (
	maxSlug = 64
	// readerWindow is how long after a visit its reader counts as present.
	readerWindow = 5 * time.Minute
)

var (
	validSlug = regexp.MustCompile(fmt.Sprintf(`^[a-z0-9-]{1,%d}$`, maxSlug))
	slugGaps  = regexp.MustCompile(`[^a-z0-9]+`)
)

// Publication returns a document's standing on the public server.
func (r *Reader) Publication(h Handle) memory.Publication {
	p := memory.Publication{Visibility: memory.Private}
	for row := range r.rows("SELECT slug, visibility FROM publications WHERE document = ?", h.Num) {
		p.Slug, p.Visibility = row.text(), memory.Visibility(row.text())
	}
	for row := range r.rows("SELECT sum(count), sum(count) FILTER (WHERE time > ?) FROM visits WHERE document = ?", r.Now.Add(-readerWindow), h.Num) {
		p.Visits, p.Readers = row.int(), row.int()
	}
	p.Links = slices.Collect(scanned(r.rows("SELECT token, created, expires FROM share_links WHERE document = ? ORDER BY created DESC", h.Num),
		func(row *row) memory.ShareLink {
			return memory.ShareLink{Token: row.text(), Created: row.time(r.vault.zone), Expires: row.time(r.vault.zone)}
		}))
	return p
}

// Publish makes a document public, or readable only by its share links. slug
// may be empty; once a document has one, it keeps it.
func (w *Writer) Publish(h Handle, visibility memory.Visibility, slug string) error {
	if w.Marks(h).Sensitive {
		return memory.Errorf(memory.Invalid, "the document at that path is marked sensitive and cannot be published; clear the mark first if the owner wants it shared")
	}
	switch current := w.Publication(h).Slug; {
	case slug != "" && !validSlug.MatchString(slug):
		return memory.Errorf(memory.Invalid, "slug must be 1 to %d characters of a-z, 0-9 and -", maxSlug)
	case current != "" && slug != "" && slug != current:
		return memory.Errorf(memory.Invalid, "slug cannot change once it is set, or links already shared would break; leave it out")
	case current != "":
		slug = current
	case slug == "":
		slug = w.freeSlug(w.Document(h).Title)
	case w.slugTaken(slug):
		return memory.Errorf(memory.Invalid, "slug belongs to another document; choose another or leave it out")
	}
	w.exec("INSERT INTO publications VALUES (?, ?, ?) ON CONFLICT (document) DO UPDATE SET visibility = excluded.visibility",
		h.Num, slug, string(visibility))
	return nil
}

func (r *Reader) slugTaken(slug string) bool {
	return r.int("SELECT 1 FROM publications WHERE slug = ?", slug) != 0
}

// freeSlug derives an unused slug from a title.
func (r *Reader) freeSlug(title string) string {
	base := strings.Trim(slugGaps.ReplaceAllString(terms.Fold(title), "-"), "-")
	if base == "" {
		base = "document"
	}
	suffix := ""
	for n := 2; ; n++ {
		slug := strings.TrimRight(base[:min(len(base), maxSlug-len(suffix))], "-") + suffix
		if !r.slugTaken(slug) {
			return slug
		}
		suffix = fmt.Sprint("-", n)
	}
}

// AddShareLink makes a new link to a document. A zero expires means never.
func (w *Writer) AddShareLink(h Handle, expires time.Time) memory.ShareLink {
	link := memory.ShareLink{Token: strings.ToLower(rand.Text()), Created: w.Now, Expires: expires}
	w.exec("INSERT INTO share_links VALUES (?, ?, ?, ?)", h.Num, link.Token, link.Created, link.Expires)
	return link
}

// Withdraw makes a document private and ends its share links for good. Its slug
// stays reserved, so that an old URL never leads to another document.
func (w *Writer) Withdraw(h Handle) {
	w.exec("UPDATE publications SET visibility = ? WHERE document = ?", string(memory.Private), h.Num)
	w.exec("DELETE FROM share_links WHERE document = ?", h.Num)
}
