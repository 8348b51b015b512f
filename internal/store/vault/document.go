package vault

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// storedDocument returns a document without its default title.
func (r *Reader) storedDocument(h Handle) memory.Document {
	const query = `SELECT path, revision, created, updated, pinned, sensitive, folder, canvas, title, summary, content
		FROM documents WHERE num = ?`
	return must(r, scanned(r.rows(query, h.Num), func(row *row) memory.Document {
		return memory.Document{
			Path: row.text(), Revision: row.int(), Created: row.time(r.vault.zone), Updated: row.time(r.vault.zone),
			Marks: row.marks(), Folder: row.text(), Canvas: row.text(), Title: row.text(), Summary: row.text(), Content: row.text(),
		}
	}))
}

// Document returns a document. Its title is the path's last segment unless one
// was given; its summary is empty unless one was given.
func (r *Reader) Document(h Handle) memory.Document {
	d := r.storedDocument(h)
	d.Title = cmp.Or(d.Title, path.Base(d.Path))
	return d
}

// DocumentAt returns the document with exactly this path.
func (r *Reader) DocumentAt(path string) (Handle, bool) { return r.lookup(memory.KindDocument, path) }

// Documents returns those whose path starts with prefix, most recently changed first.
func (r *Reader) Documents(prefix string) []Handle {
	return r.handles(memory.KindDocument, "SELECT num FROM documents WHERE instr(path, ?) = 1 ORDER BY updated DESC, num DESC", prefix)
}

func (r *Reader) handles(kind memory.Kind, query string, args ...any) []Handle {
	return slices.Collect(scanned(r.rows(query, args...), func(row *row) Handle { return Handle{kind, row.num()} }))
}

// SaveDocument stores d at its path. If the content differs from what is there,
// the old content is kept as a revision. An empty title, summary, folder or
// canvas keeps the stored one; zero times mean now; marks are left alone.
func (w *Writer) SaveDocument(d memory.Document) (Handle, error) {
	if err := cmp.Or(memory.CheckPath("path", d.Path), memory.CheckSize("the document", len(d.Content), memory.MaxText)); err != nil {
		return Handle{}, err
	}
	d.Updated = cmp.Or(d.Updated, d.Created, w.Now)
	h, exists := w.DocumentAt(d.Path)
	var old memory.Document
	if exists {
		old = w.storedDocument(h)
		w.unindex(h)
		w.revise(h, &old, &d)
	} else {
		h.Num = w.insert("INSERT INTO documents VALUES (NULL, ?, 1, ?, ?, 0, 0, ?, ?, ?, ?, ?)",
			d.Path, cmp.Or(d.Created, d.Updated), d.Updated, d.Folder, d.Canvas, d.Title, d.Summary, d.Content)
	}
	w.index(h)
	return h, w.mirror(d.Path, old.Content, d.Content)
}

func (w *Writer) revise(h Handle, old, d *memory.Document) {
	revision, updated := old.Revision, old.Updated
	if d.Content != old.Content {
		var content any
		if !strings.HasPrefix(d.Content, old.Content) {
			content = old.Content
		}
		w.exec("INSERT INTO revisions VALUES (?, ?, ?, ?, ?)", h.Num, old.Revision, old.Updated, len(old.Content), content)
		revision, updated = revision+1, d.Updated
	}
	w.exec("UPDATE documents SET revision = ?, updated = ?, folder = ?, canvas = ?, title = ?, summary = ?, content = ? WHERE num = ?",
		revision, updated, cmp.Or(d.Folder, old.Folder), cmp.Or(d.Canvas, old.Canvas),
		cmp.Or(d.Title, old.Title), cmp.Or(d.Summary, old.Summary), d.Content, h.Num)
}

// Revisions yields a document's earlier revisions, newest first.
func (r *Reader) Revisions(h Handle) iter.Seq[memory.Revision] {
	return scanned(r.rows("SELECT revision, saved, size FROM revisions WHERE document = ? ORDER BY revision DESC", h.Num),
		func(row *row) memory.Revision {
			return memory.Revision{Number: row.int(), Saved: row.time(r.vault.zone), Size: row.int()}
		})
}

// DocumentRevision returns a document as it was at one revision.
func (r *Reader) DocumentRevision(h Handle, number int) (memory.Document, error) {
	d := r.Document(h)
	if number == d.Revision {
		return d, nil
	}
	for found := range r.rows("SELECT saved, size FROM revisions WHERE document = ? AND revision = ?", h.Num, number) {
		saved, size := found.time(r.vault.zone), found.int()
		if whole, ok := first(scanned(r.rows(
			"SELECT content FROM revisions WHERE document = ? AND revision >= ? AND content IS NOT NULL ORDER BY revision LIMIT 1",
			h.Num, number), (*row).text)); ok {
			d.Content = whole
		}
		d.Revision, d.Updated, d.Content = number, saved, d.Content[:min(size, len(d.Content))]
		return d, nil
	}
	return d, memory.Errorf(memory.NotFound, "revision not found: give a number from 1 to %d", d.Revision)
}
