package vault

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/whole"
)

func (r *Reader) planDocument(d *whole.Document) plan {
	h, exists := r.DocumentAt(d.Path)
	if !exists {
		return r.addingIf(memory.KindDocument, d.Path, func(w *Writer) error { return w.adoptDocument(d) })
	}
	if r.DocumentOutcome(d.Document) == Duplicate {
		return r.marking(h, d.Marks)
	}
	return r.merging(h, func(w *Writer) error {
		held := w.storedDocument(h)
		w.unindex(h)
		w.revise(h, &held, &d.Document)
		if !d.Updated.After(held.Updated) {
			w.revise(h, new(w.storedDocument(h)), &held)
		}
		w.index(h)
		w.keepMarks(h, d.Marks)
		return nil
	})
}

// adoptDocument leaves the document's mind file alone: that is a record of its own.
func (w *Writer) adoptDocument(d *whole.Document) error {
	h := Handle{memory.KindDocument, w.insert("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		d.Path, d.Revision, d.Created, d.Updated, d.Pinned, d.Sensitive, d.Folder, d.Canvas, d.Title, d.Summary, d.Content)}
	for _, past := range d.Past {
		var content any
		if past.Text != nil {
			text, err := past.Text()
			if err != nil {
				return err
			}
			content, past.Size = text, len(text)
		}
		w.exec("INSERT INTO revisions VALUES (?, ?, ?, ?, ?)", h.Num, past.Number, past.Saved, past.Size, content)
	}
	w.index(h)
	// Under another slug its links would be dead, so the document then stays private.
	if p := d.Publication; validSlug.MatchString(p.Slug) && !w.slugTaken(p.Slug) {
		w.exec("INSERT INTO publications VALUES (?, ?, ?)", h.Num, p.Slug, string(cmp.Or(p.Visibility, memory.Private)))
		for _, link := range p.Links {
			w.exec("INSERT OR IGNORE INTO share_links VALUES (?, ?, ?, ?)", h.Num, link.Token, link.Created, link.Expires)
		}
		if p.Visits > 0 {
			w.exec("INSERT INTO visits VALUES (?, 0, ?)", h.Num, p.Visits)
		}
		if d.Sensitive {
			w.Withdraw(h)
		}
	}
	return nil
}

// planMindFile keeps whichever text loses its name as a snapshot.
func (r *Reader) planMindFile(m whole.MindFile) plan {
	file := cmp.Or(m.SnapshotOf, m.Name)
	h, exists := r.lookup(memory.KindMindFile, m.Name)
	const holds = "SELECT 1 FROM mind_files WHERE (name = ?1 OR snapshot_of = ?2) AND content = ?3"
	switch {
	case exists && r.int(holds, m.Name, file, m.Content) != 0:
		return leave(Duplicate)
	case r.tombstones(memory.KindMindFile)(file):
		return leave(Forgotten)
	case !exists:
		return r.addingIf(memory.KindMindFile, m.Name, statement("INSERT INTO mind_files VALUES (NULL, ?, ?, ?, ?)", m.Name, m.SnapshotOf, m.Updated, m.Content).store)
	}
	return r.merging(h, func(w *Writer) error {
		content, updated := m.Content, m.Updated
		if m.SnapshotOf == "" {
			for held := range w.rows("SELECT content, updated FROM mind_files WHERE num = ? AND updated < ?", h.Num, m.Updated) {
				content, updated = held.text(), held.time(time.UTC)
			}
			w.exec("UPDATE mind_files SET content = ?1, updated = ?2 WHERE num = ?3 AND updated < ?2", m.Content, m.Updated, h.Num)
		}
		stem := SnapshotFolder + file + "/" + updated.In(w.vault.zone).Format(time.DateOnly)
		for n := 1; w.err == nil; n++ {
			name := strings.TrimSuffix(fmt.Sprintf("%s.%d", stem, n), ".1") + ".md"
			if w.exec("INSERT OR IGNORE INTO mind_files VALUES (NULL, ?, ?, ?, ?)", name, file, updated, content) {
				break
			}
		}
		return nil
	})
}
