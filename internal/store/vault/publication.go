package vault

import (
	"cmp"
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
	for row := range r.rows("SELECT slug, visibility, revision, title FROM publications WHERE document = ?", h.Num) {
		p.Slug, p.Visibility, p.Revision, p.Title = row.text(), memory.Visibility(row.text()), row.int(), row.text()
	}
	for row := range r.rows("SELECT sum(count), sum(count) FILTER (WHERE time > ?) FROM visits WHERE document = ?",
		r.Now.Add(-readerWindow), h.Num) {
		p.Visits, p.Readers = row.int(), row.int()
	}
	p.Links = r.shareLinks(h)
	for i := 0; i < len(p.Links) && !r.seesLinkTokens(); i++ {
		p.Links[i].Token = ""
	}
	return p
}

func (r *Reader) shareLinks(h Handle) []memory.ShareLink {
	const query = "SELECT token, created, expires, client FROM share_links WHERE document = ? ORDER BY created DESC"
	return slices.Collect(scanned(r.rows(query, h.Num), func(row *row) memory.ShareLink {
		zone := r.vault.zone
		return memory.ShareLink{Token: row.text(), Created: row.time(zone), Expires: row.time(zone), Client: row.text()}
	}))
}

// Publish makes a document's current revision public, or readable only by its
// share links. slug may be empty; once a document has one, it keeps it.
func (w *Writer) Publish(h Handle, visibility memory.Visibility, slug string) error {
	if w.Marks(h).Sensitive {
		return memory.Errorf(memory.Invalid, "the document at that path is marked sensitive and cannot be published; "+
			"clear the mark first if the owner wants it shared")
	}
	switch current := w.Publication(h).Slug; {
	case slug != "" && !validSlug.MatchString(slug):
		return memory.Errorf(memory.Invalid, "slug must be 1 to %d characters of a-z, 0-9 and -", maxSlug)
	case current != "" && slug != "" && slug != current:
		return memory.Errorf(memory.Invalid,
			"slug cannot change once it is set, or links already shared would break; leave it out")
	case current != "":
		slug = current
	case slug == "":
		slug = w.freeSlug(publicTitle(w.Document(h).Title))
	case w.slugTaken(slug):
		return memory.Errorf(memory.Invalid, "slug belongs to another document; choose another or leave it out")
	}
	d := w.storedDocument(h)
	w.exec(savePublication, h.Num, slug, string(visibility), d.Revision, d.Title)
	return nil
}

const (
	savePublication = "INSERT OR REPLACE INTO publications (document, slug, visibility, revision, title) " +
		"VALUES (?, ?, ?, ?, ?)"
	insertShareLink = "INSERT OR IGNORE INTO share_links (document, token, created, expires, client) " +
		"VALUES (?, ?, ?, ?, ?)"
)

// addPublication gives a document from another vault the standing that it had
// there. Under another slug its links would be dead, so it then stays private.
func (w *Writer) addPublication(h Handle, d *memory.Document) {
	p := d.Publication
	if !validSlug.MatchString(p.Slug) || w.slugTaken(p.Slug) {
		return
	}
	if p.Revision == 0 {
		p.Revision, p.Title = d.Revision, d.Title
	}
	w.exec(savePublication, h.Num, p.Slug, string(cmp.Or(p.Visibility, memory.Private)), p.Revision, p.Title)
	for _, link := range p.Links {
		w.exec(insertShareLink, h.Num, link.Token, link.Created, link.Expires, link.Client)
	}
	if p.Visits > 0 {
		w.exec(addVisits, h.Num, 0, p.Visits)
	}
	if w.Marks(h).Sensitive {
		w.Withdraw(h)
	}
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
	link := memory.ShareLink{
		Token: strings.ToLower(rand.Text()), Created: w.Now, Expires: expires, Client: w.viewer.Client,
	}
	w.exec(insertShareLink, h.Num, link.Token, link.Created, link.Expires, link.Client)
	return link
}

// EndShareLink ends one link to a document, and reports whether it had that link.
func (w *Writer) EndShareLink(h Handle, token string) bool {
	return w.exec("DELETE FROM share_links WHERE document = ? AND token = ?", h.Num, token)
}

// EndShareLinksOf ends the share links that a client made.
func (w *Writer) EndShareLinksOf(client string) {
	w.exec("DELETE FROM share_links WHERE client = ? AND client != ''", client)
}

// Withdraw makes a document private and ends its share links for good. Its slug
// stays reserved, so that an old URL never leads to another document.
func (w *Writer) Withdraw(h Handle) {
	w.exec("UPDATE publications SET visibility = ? WHERE document = ?", string(memory.Private), h.Num)
	w.exec("DELETE FROM share_links WHERE document = ?", h.Num)
}
