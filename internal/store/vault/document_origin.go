package vault

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"mycelium/internal/memory"
)

// notDeleted is the condition that a document's file has not left a followed folder.
const notDeleted = "num NOT IN (SELECT document FROM document_origins WHERE deleted)"

// origin returns where a document was imported from, or the zero value.
func (r *Reader) origin(h Handle) (o memory.Origin) {
	for row := range r.rows("SELECT file, hash, assumed, deleted FROM document_origins WHERE document = ?", h.Num) {
		o = memory.Origin{File: row.text(), Hash: row.text(), Assumed: row.bool(), Deleted: row.bool()}
	}
	return o
}

func (w *Writer) addOrigin(h Handle, o memory.Origin) {
	w.exec("INSERT OR IGNORE INTO document_origins (document, file, hash, assumed, deleted) VALUES (?, ?, ?, ?, ?)",
		h.Num, o.File, o.Hash, o.Assumed, o.Deleted)
}

// setDeleted takes a document out of search and listings, or puts it back.
func (w *Writer) setDeleted(deleted bool, documents ...Handle) {
	documents = slices.DeleteFunc(documents, func(h Handle) bool { return w.origin(h).Deleted == deleted })
	w.reindexing(documents, func() {
		for _, h := range documents {
			w.tracking(h, []string{aspectDeleted}, func() { w.aspect(h, aspectDeleted).set(w, when(deleted, "on")) })
		}
	})
}

// NoteFiles returns the files under a folder on disk whose notes are shown.
func (r *Reader) NoteFiles(dir string) []string {
	const query = "SELECT file FROM document_origins WHERE file > ? AND file < ? AND NOT deleted AND NOT assumed"
	dir = strings.TrimSuffix(dir, string(filepath.Separator))
	from, to := dir+string(filepath.Separator), dir+string(filepath.Separator+1)
	return slices.Collect(scanned(r.rows(query, from, to), (*row).text))
}

// HideNotes takes the notes of deleted files out of search and listings, and counts
// them. One that has been edited in the vault stays.
func (w *Writer) HideNotes(files []string) int {
	var hidden []Handle
	for _, file := range files {
		for _, h := range w.handles(memory.KindDocument, "SELECT document FROM document_origins WHERE file = ?", file) {
			if o := w.origin(h); !o.Deleted && o.Hash == memory.TextHash(w.storedDocument(h).Content) &&
				!w.keptOut(w.changeKey(h, aspectDeleted)) && !w.keptOut(w.changeKey(h, aspectName)) {
				hidden = append(hidden, h)
			}
		}
	}
	w.setDeleted(true, hidden...)
	return len(hidden)
}

// folderOf returns the name of the folder that a note's path starts with, or "" for another document.
func folderOf(path string) string {
	rest, isNote := strings.CutPrefix(path, memory.NotesFolder)
	folder, _, inFolder := strings.Cut(rest, "/")
	return when(isNote && inFolder, folder)
}

// Among the tombstones of documents, fileKey stands for a note's file, and textKey for its text in one folder.
func fileKey(file, path string) string   { return "\nfile\n" + cmp.Or(file, path) }
func textKey(folder, hash string) string { return "\ntext\n" + folder + "\n" + hash }

// noteKeys returns the keys, other than its path, under which a forgotten note may come again.
func (r *Reader) noteKeys(h Handle) (keys []string) {
	d, o := r.storedDocument(h), r.origin(h)
	if !strings.HasPrefix(d.Path, memory.NotesFolder) {
		return nil
	}
	if o.Hash != "" {
		keys = append(keys, fileKey(o.File, d.Path))
	}
	for _, hash := range []string{o.Hash, memory.TextHash(d.Content)} {
		if hash != "" && r.identifies(hash, d.Content, h) {
			keys = append(keys, textKey(folderOf(d.Path), hash))
		}
	}
	return keys
}

// identifies reports whether a text tells one note from all others. An empty one does not, and nor does a template.
func (r *Reader) identifies(hash, text string, h Handle) bool {
	return strings.TrimSpace(text) != "" &&
		r.int("SELECT 1 FROM document_origins WHERE hash = ? AND document != ? LIMIT 1", hash, h.Num) == 0
}

// undoneNote stands, after an undo, for one text of one file.
func undoneNote(o memory.Origin, path string) string {
	return "document:" + cmp.Or(o.File, path) + ":" + o.Hash
}

// hasHeld reports whether a document has or once had a text.
func (r *Reader) hasHeld(h Handle, text string) bool {
	if r.storedDocument(h).Content == text {
		return true
	}
	for revision := range r.Revisions(h) {
		if revision.Size != len(text) {
			continue
		}
		if old, err := r.DocumentRevision(h, revision.Number); err == nil && old.Content == text {
			return true
		}
	}
	return false
}

type wordSet map[string]bool

func wordsOf(text string) wordSet {
	words := wordSet{}
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(fold(text), isGap) {
		words[word] = true
	}
	return words
}

// resembles reports whether one text may be an edit of the other: they share half of the shorter one's words.
func (a wordSet) resembles(b wordSet) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return shared > 0 && 2*shared >= len(a)
}

// Likeness counts how some files compare with the notes that are stored in a folder.
type Likeness struct {
	Same      int // their text is, or was, that of one of its notes
	Alike     int // they have the path of a note that resembles them, or that was forgotten
	Different int // they have the path of another note
}

// CompareFolder compares files, whose paths are relative, with the notes of the folder called name.
func (r *Reader) CompareFolder(name string, files []memory.Document) (l Likeness) {
	forgotten := r.tombstones(memory.KindDocument)
	for _, d := range files {
		path, hash := memory.NotesFolder+name+"/"+d.Path, memory.TextHash(d.Content)
		h, exists := r.stored(memory.KindDocument, path)
		switch {
		case exists && r.hasHeld(h, d.Content), forgotten(textKey(name, hash)),
			r.int(`SELECT 1 FROM document_origins CROSS JOIN documents ON num = document
				WHERE hash = ? AND instr(path, ?) = 1`, hash, memory.NotesFolder+name+"/") != 0:
			l.Same++
		case exists && wordsOf(d.Content).resembles(wordsOf(r.storedDocument(h).Content)), forgotten(path):
			l.Alike++
		case exists:
			l.Different++
		}
	}
	return l
}

// notesIn returns the documents in the folder called name.
func (r *Reader) notesIn(name string) []Handle {
	folder := memory.NotesFolder + name
	return r.handles(memory.KindDocument, "SELECT num FROM documents WHERE path > ? AND path < ?",
		folder+"/", folder+"0")
}

// RememberFolder records that the notes of dir are stored in the folder called name. Those
// that are there already, from no known file, are assumed to have come from it.
func (w *Writer) RememberFolder(dir, name string) {
	if _, known := w.Remembered(memory.RememberedFolder)[dir]; !known {
		for _, h := range w.notesIn(name) {
			if w.origin(h).Hash != "" {
				continue
			}
			d := w.storedDocument(h)
			file := filepath.Join(dir, filepath.FromSlash(strings.TrimPrefix(d.Path, memory.NotesFolder+name+"/")))
			w.tracking(h, []string{aspectOrigin}, func() {
				w.addOrigin(h, memory.Origin{File: file, Hash: memory.TextHash(d.Content), Assumed: true})
			})
		}
	}
	w.Remember(memory.Remembered{Kind: memory.RememberedFolder, Name: dir, Value: name})
}
