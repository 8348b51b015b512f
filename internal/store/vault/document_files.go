package vault

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// ImportedDocument is a document as a reader found it. Its origin gives its file, if it has one.
type ImportedDocument struct {
	memory.Document
	// OtherPaths are those that a note has if another of its folders is imported.
	OtherPaths []string
}

// documentBatch stores the documents of one write.
type documentBatch struct {
	w         *Writer
	forgotten func(key string) bool
	// isGone reports whether the file that a note came from is no longer there, now that file is.
	isGone    func(origin, file string) bool
	unindexed []uint32
	// renamed holds the keys of files that have the text of a forgotten note, each with that text's hash.
	renamed   map[string]string
	sensitive *sensitiveNotes
}

// ImportDocuments stores the documents of an import, within [Vault.WriteImport]. A file that has
// changed gives a new revision, and a note follows its file when that is renamed or moved.
func (w *Writer) ImportDocuments(documents []ImportedDocument,
	isGone func(origin, file string) bool) ([]Outcome, error) {
	b := documentBatch{w: w, forgotten: w.tombstones(memory.KindDocument), isGone: isGone, renamed: map[string]string{}}
	outcomes := make([]Outcome, len(documents))
	for i, d := range documents {
		if err := cmp.Or(memory.CheckPath("path", d.Path),
			memory.CheckSize("the document", len(d.Content), memory.MaxText)); err != nil {
			return nil, err
		}
		d.Origin = memory.Origin{File: d.Origin.File, Hash: memory.TextHash(d.Content)}
		switch h, outcome := b.find(&d); outcome {
		case Added:
			outcomes[i] = b.add(&d)
		case Updated:
			if !w.reaches(h) {
				return nil, errOutOfReach
			}
			outcomes[i] = b.update(h, &d)
		case Duplicate:
			w.noteMet(h, false)
			fallthrough
		case Forgotten, Orphaned, Undone, Outdated:
			outcomes[i] = outcome
		}
	}
	b.index()
	for key, hash := range b.renamed { // so that a later edit does not bring it back
		if !w.importing.remember().ForgottenTexts[hash] {
			b.addTombstone(key)
		}
	}
	return outcomes, w.err
}

func (b *documentBatch) index() {
	if len(b.unindexed) > 0 {
		b.w.indexAll(KindOf(memory.KindDocument), b.unindexed, true)
	}
	b.unindexed = nil
}

func (b *documentBatch) addTombstone(key string) {
	b.w.exec("INSERT OR IGNORE"+insertTombstone, b.w.tombstoneHash(memory.KindDocument)(key),
		memory.KindDocument, b.w.Now)
}

// find returns the document that d is a version of, with [Updated], or that d is a copy of, with
// [Duplicate]. It leaves in d.Path the path that the document is to have.
func (b *documentBatch) find(d *ImportedDocument) (Handle, Outcome) {
	w, file := b.w, d.Origin.File
	if file != "" {
		for _, h := range w.handles(memory.KindDocument,
			"SELECT document FROM document_origins WHERE file = ? ORDER BY assumed", file) {
			d.Path = w.keyOf(h)
			return h, Updated
		}
	}
	var forgottenAt string
	for i, path := range append([]string{d.Path}, d.OtherPaths...) {
		h, exists := w.stored(memory.KindDocument, path)
		if !exists {
			if forgottenAt == "" && b.forgotten(path) {
				forgottenAt = path
			}
			continue
		}
		other := w.origin(h)
		isAnothers := file != "" && other.File != "" && !b.isGone(other.File, file)
		switch held := w.hasHeld(h, d.Content); {
		case isAnothers && held:
			return h, Duplicate
		case isAnothers && i == 0: // a copy of the folder has gone its own way
			d.Path = besidePath(path, file)
			if beside, exists := w.stored(memory.KindDocument, d.Path); exists {
				return beside, Updated
			}
			d.Sensitive = w.sensitivity(h) != 0
		case isAnothers || forgottenAt != "":
		// A shorter path tells less of where its file was, so other words there may be a namesake's.
		case held || len(path) >= len(d.Path) || wordsOf(d.Content).resembles(wordsOf(w.storedDocument(h).Content)):
			d.Path = path
			return h, Updated
		}
	}
	if h, moved := b.findMoved(d); moved {
		if b.forgotten(d.Path) {
			d.Path = w.keyOf(h)
		}
		return h, Updated
	}
	if b.isForgotten(d, forgottenAt) {
		return Handle{}, Forgotten
	}
	return Handle{}, Added
}

// besidePath returns a path for a file whose own is another file's.
func besidePath(taken, file string) string {
	extension := path.Ext(taken)
	stem := []rune(strings.TrimSuffix(taken, extension))
	return string(stem[:min(len(stem), memory.MaxName-30)]) + "-" + memory.TextHash(file)[:6] +
		extension[:min(len(extension), 10)]
}

func (d *ImportedDocument) folders() (names []string) {
	for _, path := range append([]string{d.Path}, d.OtherPaths...) {
		if strings.HasPrefix(path, memory.NotesFolder) {
			names = append(names, folderOf(path))
		}
	}
	return names
}

// findMoved returns the note whose file has gone, and has become d's.
func (b *documentBatch) findMoved(d *ImportedDocument) (Handle, bool) {
	file := d.Origin.File
	if file == "" || strings.TrimSpace(d.Content) == "" {
		return Handle{}, false
	}
	const mostCopies = "200" // of one template
	for row := range b.w.rows(`SELECT num, path, file FROM document_origins CROSS JOIN documents ON num = document
		WHERE hash = ? AND file != '' ORDER BY document DESC LIMIT `+mostCopies, d.Origin.Hash) {
		h, path, origin := Handle{memory.KindDocument, row.num()}, row.text(), row.text()
		if (slices.Contains(d.folders(), folderOf(path)) || filepath.Base(origin) == filepath.Base(file)) &&
			b.isGone(origin, file) {
			return h, true
		}
	}
	// A note that was both moved and edited still has its name, and most of its words.
	for _, h := range b.w.importing.namesakes(b.w, folderOf(d.Path))[path.Base(d.Path)] {
		if h, exists := b.w.stored(memory.KindDocument, h); exists {
			if origin := b.w.origin(h).File; origin != "" && b.isGone(origin, file) &&
				wordsOf(d.Content).resembles(wordsOf(b.w.storedDocument(h).Content)) {
				return h, true
			}
		}
	}
	return Handle{}, false
}

// isForgotten judges a document that is not stored. forgottenAt is any of its paths that has a tombstone.
func (b *documentBatch) isForgotten(d *ImportedDocument, forgottenAt string) bool {
	if !strings.HasPrefix(d.Path, memory.NotesFolder) {
		return forgottenAt != ""
	}
	key, hash := fileKey(d.Origin.File, d.Path), d.Origin.Hash
	switch {
	case b.forgotten(key):
	case forgottenAt != "": // all that format 1 kept was its path; from now on its file and text are known too
		if b.addTombstone(key); b.w.identifies(hash, d.Content, Handle{}) {
			b.addTombstone(textKey(folderOf(forgottenAt), hash))
		}
	case b.hasForgottenText(d):
		b.renamed[key], b.renamed[d.Path] = hash, hash
		return true
	default:
		return false
	}
	b.w.importing.remember().ForgottenTexts[hash] = true
	return true
}

func (b *documentBatch) hasForgottenText(d *ImportedDocument) bool {
	return slices.ContainsFunc(d.folders(), func(name string) bool { return b.forgotten(textKey(name, d.Origin.Hash)) })
}

func (b *documentBatch) add(d *ImportedDocument) Outcome {
	w := b.w
	message, outcome := w.messageOf(d.Path)
	if outcome == Forgotten || w.isForgottenWork(d.Path) {
		return Forgotten
	} else if w.keptOut(undoneNote(d.Origin, d.Path)) {
		return Undone
	}
	d.Updated = cmp.Or(d.Updated, d.Created, w.Now)
	d.Revision, d.Created = 1, cmp.Or(d.Created, d.Updated)
	d.Marks = memory.Marks{Sensitive: d.Sensitive || b.repeatsSensitive(d, Handle{})}
	h := w.insertRow(memory.KindDocument, documentColumns(&d.Document))
	if message.Num != 0 && w.sensitivity(message) != 0 || w.isSensitiveWork(d.Path) {
		w.exec("UPDATE documents SET sensitive = sensitive | ? WHERE num = ?", inheritedMark, h.Num)
	}
	w.addOrigin(h, d.Origin)
	b.unindexed = append(b.unindexed, h.Num)
	return Added
}

// messageOf returns the message that a document at SOURCE/attachments/ID/ came with, and whether that was forgotten.
func (w *Writer) messageOf(path string) (Handle, Outcome) {
	parts := strings.SplitN(path, "/", 4)
	if len(parts) < 4 || parts[1] != "attachments" || parts[0]+"/" == memory.NotesFolder {
		return Handle{}, Added
	}
	h, exists := w.stored(memory.KindMessage, parts[2])
	if !exists && (w.importing.remember().refused[parts[2]] || w.tombstones(memory.KindMessage)(parts[2])) {
		return h, Forgotten
	}
	return h, Added
}

// update brings a stored document up to date with its file.
func (b *documentBatch) update(h Handle, d *ImportedDocument) Outcome {
	w := b.w
	if len(b.unindexed) > 0 && h.Num >= b.unindexed[0] {
		b.index()
	}
	held, was := w.storedDocument(h), w.origin(h)
	// A text that the vault has since moved on from must not undo that. Only a file that
	// is known to have held another text, and is newer, has really been changed back.
	known := was.Hash != "" && !was.Assumed
	changed := held.Content != d.Content && (!known || was.Hash != d.Origin.Hash) &&
		(known && d.Updated.UnixMilli() > held.Updated.UnixMilli() || !w.hasHeld(h, d.Content))
	moved := d.Path != held.Path
	if changed && (b.forgotten(held.Path) || b.hasForgottenText(d)) { // these may be the very words that were forgotten
		return Forgotten
	} else if (changed || moved) && w.keptOut(undoneNote(d.Origin, d.Path)) {
		return Undone
	}
	w.noteMet(h, changed || moved)
	if w.importing.hasUndone { // its file is there, so whatever happens to that next is news
		w.release(w.changeKey(h, aspectDeleted), w.changeKey(h, aspectName))
	}
	w.setDeleted(false, h)
	var aspects []string
	if changed || held.Content == d.Content {
		aspects = []string{aspectText, aspectName, aspectOrigin}
	} else {
		aspects = []string{aspectName, aspectOrigin}
	}
	var change func()
	if d.Origin.File = cmp.Or(d.Origin.File, was.File); changed || moved || d.Origin != was {
		change = func() { b.rewrite(h, held, d, changed) }
	}
	if w.tracking(h, aspects, change); changed && b.repeatsSensitive(d, h) {
		w.tracking(h, []string{aspectSensitive}, func() { w.addMarks(h, memory.Marks{Sensitive: true}) })
	}
	if changed || moved || was.Deleted {
		return Updated
	}
	return Duplicate
}

func (b *documentBatch) rewrite(h Handle, held memory.Document, d *ImportedDocument, changed bool) {
	w := b.w
	w.aspect(h, aspectOrigin).set(w, toJSON([]any{d.Origin.File, d.Origin.Hash, 0}))
	moved := d.Path != held.Path
	if held.Path = d.Path; changed {
		if !d.Updated.After(held.Updated) {
			d.Updated = w.Now // revisions stay in order of time
		}
		w.revise(h, held, d.Document)
	} else if moved {
		held.Title = d.Title
		w.update(h, documentColumns(&held))
	}
}

// sensitiveNotes knows the texts of the notes that are marked sensitive.
type sensitiveNotes struct {
	byHash map[string]Handle
	// gone holds the words of those whose files have gone.
	gone []wordSet
}

// repeatsSensitive reports whether d holds what a sensitive note other than self has held. That covers
// a copy, a file renamed over another, and one that was edited as well as renamed.
func (b *documentBatch) repeatsSensitive(d *ImportedDocument, self Handle) bool {
	if !strings.HasPrefix(d.Path, memory.NotesFolder) || strings.TrimSpace(d.Content) == "" {
		return false
	}
	if b.sensitive == nil {
		b.sensitive = &sensitiveNotes{byHash: map[string]Handle{}}
		for _, h := range b.w.handles(memory.KindDocument,
			"SELECT num FROM documents WHERE sensitive AND instr(path, ?) = 1", memory.NotesFolder) {
			text, o := b.w.storedDocument(h).Content, b.w.origin(h)
			b.sensitive.byHash[memory.TextHash(text)], b.sensitive.byHash[o.Hash] = h, h
			for row := range b.w.rows("SELECT content FROM revisions WHERE document = ? ORDER BY revision DESC LIMIT 1",
				h.Num) {
				b.sensitive.byHash[memory.TextHash(row.text())] = h
			}
			if o.File != "" && b.isGone(o.File, "") {
				b.sensitive.gone = append(b.sensitive.gone, wordsOf(text))
			}
		}
	}
	if h, found := b.sensitive.byHash[d.Origin.Hash]; found {
		return h != self
	} else if self != (Handle{}) || len(b.sensitive.gone) == 0 {
		return false
	}
	words := wordsOf(d.Content)
	return slices.ContainsFunc(b.sensitive.gone, func(other wordSet) bool {
		return len(words) <= 2*len(other) && len(other) <= 2*len(words) && words.resembles(other)
	})
}
