package memory

import (
	"cmp"
	"slices"
	"time"
)

// Document is the current revision of a text kept under a path.
type Document struct {
	Path    string    `json:"path"`
	Title   string    `json:"title,omitzero"`
	Summary string    `json:"summary,omitzero"`
	Folder  string    `json:"folder,omitzero"`
	Canvas  string    `json:"canvas,omitzero"`
	Content string    `json:"-"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	Marks
	Revision int `json:"revision"` // counts from 1

	// These two are filled only in an export. Past is oldest first.
	Past        []Revision  `json:"-"`
	Publication Publication `json:"publication,omitzero"`
	// Origin is filled only in an export, and by an import.
	Origin Origin `json:"origin,omitzero"`
}

// Ref names the document.
func (d *Document) Ref() Ref { return Ref{KindDocument, d.Path} }

// Check implements [Record].
func (d *Document) Check() error {
	err := cmp.Or(CheckPath("path", d.Path), checkText("the document", d.Content),
		needTime("created", d.Created), needTime("updated", d.Updated),
		need(d.Revision == len(d.Past)+1, "revision does not follow the earlier revisions"))
	next := len(d.Content)
	for i, past := range slices.Backward(d.Past) {
		err = cmp.Or(err, needTime("a revision's saved", past.Saved),
			need(past.Number == i+1, "the earlier revisions do not count up from 1"),
			need(past.Size >= 0 && (past.Text != nil || past.Size <= next),
				"a revision without a file is longer than the next"))
		next = past.Size
	}
	p := d.Publication
	for _, link := range p.Links {
		err = cmp.Or(err, needName("a share link's token", link.Token),
			needTime("a share link's created", link.Created))
	}
	return cmp.Or(err, need(p.Revision >= 0 && p.Revision <= d.Revision, "the published revision does not exist"),
		need(slices.Contains([]Visibility{"", Private, Public, ByLink}, p.Visibility),
			"visibility must be private, public or link"))
}

// Revision describes one saved version of a document.
type Revision struct {
	Number int       `json:"revision"`
	Saved  time.Time `json:"saved"`
	Size   int       `json:"-"` // in bytes
	// Text is set only in an export, and is nil there too if the text is the first
	// Size bytes of the next revision. It is a function so that a long history is
	// never in memory at once.
	Text func() (string, error) `json:"-"`
}

// Visibility says who can read a document's page.
type Visibility string

// The visibilities of a document.
const (
	Private Visibility = "private"
	Public  Visibility = "public"
	ByLink  Visibility = "link"
)

// Publication is a document's standing on the public server.
type Publication struct {
	Slug       string     `json:"slug"` // empty until first published
	Visibility Visibility `json:"visibility"`
	// Revision and Title are what the page shows. Later saves change neither.
	// An export leaves both out if the page shows the document as it is.
	Revision int         `json:"revision,omitzero"`
	Title    string      `json:"title,omitzero"`
	Visits   int         `json:"visits"`
	Readers  int         `json:"-"` // visits in the last five minutes
	Links    []ShareLink `json:"links,omitempty"`
}

// IsZero reports whether the document has never been published.
func (p Publication) IsZero() bool { return p.Slug == "" }

// ShareLink is an unguessable way to one document.
type ShareLink struct {
	// Token is empty for a viewer who may not hand the link out.
	Token   string    `json:"token"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"` // zero for never
	// Client made the link, which ends if that client is revoked.
	Client string `json:"client,omitzero"`
}

// Live reports whether the link works at now.
func (l ShareLink) Live(now time.Time) bool { return l.Expires.IsZero() || l.Expires.After(now) }
