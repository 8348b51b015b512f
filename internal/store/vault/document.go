package vault

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// An import puts the words of the files that came with a mail in this folder. The
// condition finds them by the index of paths: "0" is the character after "/".
const (
	mailAttachments  = "mail/attachments/"
	isMailAttachment = "path > 'mail/attachments/' AND path < 'mail/attachments0'"
)

// What an import brings with a source's chats lies in a folder of that source's name.
const documentPlace = "substr(path, 1, instr(path, '/') - 1), '', path"

func documentKind() *Kind {
	return &Kind{
		Name: memory.KindDocument, table: "documents", key: "path", time: "updated",
		lookupHint: "path; look it up with listDocuments",
		Section: section("documents", everyItem(memory.KindDocument, (*Reader).documentRecord),
			(*Reader).planDocument),
		show:   func(r *Reader, h Handle) memory.Item { return showDocument(r.Document(h)) },
		detail: (*Reader).documentDetail,
		listed: notDeleted,
		corpus: 'd',
		indexed: func(r *Reader, h Handle) (index.Item, index.Text) {
			d := r.storedDocument(h)
			if r.origin(h).Deleted { // no search finds it
				d.Content, d.Title, d.Summary, d.Path = "", "", "", ""
			}
			return index.Item{Time: d.Updated.UnixMilli(), Position: d.Created.UnixMilli(), Sensitive: d.Sensitive},
				index.Text{Fields: []string{d.Content, d.Title, d.Summary, d.Path}}
		},
		extract: (*Writer).extractNotes,
		label:   func(text index.Text) string { return cmp.Or(text.Fields[1], text.Fields[3]) },
		place:   documentPlace,
		outside: isMailAttachment,
		twins: func(r *Reader, h Handle) []Handle {
			path := r.keyOf(h)
			mirror := r.handles(memory.KindMindFile, "SELECT num FROM mind_files WHERE name = ?", mirrors[path])
			return append(mirror, r.uploadOf(path)...)
		},
		marked: func(w *Writer, nums []uint32, sensitive bool) {
			for i := 0; sensitive && i < len(nums); i++ {
				w.Withdraw(Handle{memory.KindDocument, nums[i]})
			}
		},
		// A note whose file was deleted is indexed with no words at all.
		pastTexts: `SELECT content FROM revisions WHERE document = ?1
			UNION ALL SELECT title FROM publications WHERE document = ?1
			UNION ALL SELECT value FROM documents d CROSS JOIN json_each(json_array(content, title, summary, d.path))
				WHERE num = ?1 AND NOT ` + notDeleted + `
			UNION ALL SELECT value FROM import_changes CROSS JOIN json_each(before)
				WHERE kind = 'document' AND item = ?1 AND aspect = '` + aspectName + "'",
		owns: []string{
			"revisions WHERE document = ?", "publications WHERE document = ?",
			"share_links WHERE document = ?", "visits WHERE document = ?", "note_keys WHERE document = ?",
			"document_origins WHERE document = ?",
		},
		otherKeys: (*Reader).noteKeys, destroying: (*Writer).forgetNoteFiles,
		undoneKeys: func(r *Reader, h Handle) []string { return []string{undoneNote(r.origin(h), r.keyOf(h))} },
	}
}

func documentColumns(d *memory.Document) []column {
	return withMarks(&d.Marks, []column{
		{"path", &d.Path}, {"revision", &d.Revision}, {"created", &d.Created}, {"updated", &d.Updated},
		{"folder", &d.Folder}, {"canvas", &d.Canvas}, {"title", &d.Title}, {"summary", &d.Summary},
		{"content", &d.Content},
	}...)
}

// storedDocument returns a document without its default title.
func (r *Reader) storedDocument(h Handle) (d memory.Document) {
	r.load(h, documentColumns(&d))
	return d
}

// Document returns a document, unmasked. Its title is the path's last segment
// unless one was given; its summary is empty unless one was given.
func (r *Reader) Document(h Handle) memory.Document {
	d := r.storedDocument(h)
	d.Title = cmp.Or(d.Title, path.Base(d.Path))
	return d
}

// Documents returns those whose path starts with prefix, most recently changed first.
func (r *Reader) Documents(prefix string) []Handle {
	return r.list(memory.KindDocument, "instr(path, ?) = 1 AND "+notDeleted+" ORDER BY updated DESC, num DESC", prefix)
}

func showDocument(d memory.Document) memory.Item {
	return memory.Item{
		Ref: d.Ref(), When: memory.Moment{Start: d.Updated}, Title: d.Title, Text: d.Content, Summary: d.Summary,
		Notes: []string{labelled("folder ", d.Folder), labelled("canvas ", d.Canvas)}, Markdown: true, Marks: d.Marks,
		Outside: strings.HasPrefix(d.Path, mailAttachments),
	}
}

func (r *Reader) documentDetail(h Handle, options DetailOptions, detail *memory.Detail) error {
	var latest int
	r.load(h, []column{{"revision", &latest}})
	d, err := r.DocumentRevision(h, cmp.Or(options.Revision, latest))
	detail.Item, detail.Remarks = showDocument(d), []string{
		fmt.Sprintf("Revision %d of %d; created %s.", d.Revision, latest, d.Created.Format(memory.Minute)),
		labelled("Summary: ", d.Summary),
		when(r.origin(h).Deleted, "Its file was deleted, so it is left out of search and listings."),
	}
	detail.Connections = r.connections(h, d)
	detail.RelatedHeading = "Earlier revisions (pass revision to read one)"
	detail.Related = memory.ListOf(slices.Collect(r.Revisions(h)), func(past memory.Revision) memory.Item {
		return memory.Item{Title: fmt.Sprintf("revision %d, saved %s, %s",
			past.Number, past.Saved.Format(memory.Minute), english.Plural(past.Size, "byte", ""))}
	})
	return err
}

// SaveDocument stores d at its path. If the content differs from what is there,
// the old content is kept as a revision. An empty title, summary, folder or
// canvas keeps the stored one; zero times mean now; marks are left alone.
func (w *Writer) SaveDocument(d memory.Document) (Handle, error) {
	h, exists, err := w.toChange(memory.KindDocument, d.Path)
	if err = cmp.Or(memory.CheckPath("path", d.Path),
		memory.CheckSize("the document", len(d.Content), memory.MaxText), err,
		w.checkMayInstruct(d.Path)); err != nil {
		return h, err
	}
	d.Updated = cmp.Or(d.Updated, d.Created, w.Now)
	var old memory.Document
	if exists {
		old = w.storedDocument(h)
		w.revise(h, old, d)
	} else {
		d.Revision, d.Created, d.Marks = 1, cmp.Or(d.Created, d.Updated), memory.Marks{}
		h = w.add(memory.KindDocument, documentColumns(&d))
	}
	return h, w.mirror(d.Path, old.Content, d.Content)
}

const insertRevision = "INSERT INTO revisions (document, revision, saved, size, content) VALUES (?, ?, ?, ?, ?)"

// revise replaces the stored document old with d.
func (w *Writer) revise(h Handle, old, d memory.Document) {
	w.setDeleted(false, h)
	if d.Content != old.Content {
		var content any
		if !strings.HasPrefix(d.Content, old.Content) {
			content = old.Content
		}
		w.exec(insertRevision, h.Num, old.Revision, old.Updated, len(old.Content), content)
		old.Revision, old.Updated, old.Content = old.Revision+1, d.Updated, d.Content
	}
	old.Folder, old.Canvas = cmp.Or(d.Folder, old.Folder), cmp.Or(d.Canvas, old.Canvas)
	old.Title, old.Summary = cmp.Or(d.Title, old.Title), cmp.Or(d.Summary, old.Summary)
	w.update(h, documentColumns(&old))
}

// Revisions yields a document's earlier revisions, newest first.
func (r *Reader) Revisions(h Handle) iter.Seq[memory.Revision] {
	return scanned(r.rows("SELECT revision, saved, size FROM revisions WHERE document = ? ORDER BY revision DESC",
		h.Num),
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
	const nextFullText = `SELECT content FROM revisions
		WHERE document = ? AND revision >= ? AND content IS NOT NULL ORDER BY revision LIMIT 1`
	for found := range r.rows("SELECT saved, size FROM revisions WHERE document = ? AND revision = ?", h.Num, number) {
		saved, size := found.time(r.vault.zone), found.int()
		if text, ok := first(scanned(r.rows(nextFullText, h.Num, number), (*row).text)); ok {
			d.Content = text
		}
		d.Revision, d.Updated, d.Content = number, saved, d.Content[:min(size, len(d.Content))]
		return d, nil
	}
	return d, memory.Errorf(memory.NotFound, "revision not found: give a number from 1 to %d", d.Revision)
}
