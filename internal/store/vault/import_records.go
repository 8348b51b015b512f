package vault

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// importSection carries the records of imports. In the vault that takes them in,
// they lie within the import of the export.
func importSection() Section {
	return section("imports", func(r *Reader) iter.Seq[*memory.Import] {
		return scanned(r.rows("SELECT num FROM imports ORDER BY num"), func(row *row) *memory.Import {
			return r.importRecord(row.num())
		})
	}, func(r *Reader, i *memory.Import) plan {
		if r.importNamed(i.ID) != 0 {
			return plan{outcome: Duplicate}
		}
		return plan{outcome: Added, store: step(func(w *Writer) {
			carried := *i
			carried.Within = w.importRecord(w.importNum()).ID
			w.saveImport(0, &carried)
		})}
	})
}

// importedItemsSection carries which items each import brought.
func importedItemsSection() Section {
	const idsPerRecord = 1000
	return section("import-items", func(r *Reader) iter.Seq[*memory.ImportedItems] {
		return func(yield func(*memory.ImportedItems) bool) {
			for row := range r.rows(`SELECT DISTINCT num, id, kind FROM import_items CROSS JOIN imports ON num = import
				ORDER BY num, kind`) {
				num, id, kind := row.num(), row.text(), memory.Kind(row.text())
				for items := range slices.Chunk(r.claimed(kind, num, "mask & ~"+maskOf("= 0")), idsPerRecord) {
					record := &memory.ImportedItems{Import: id, Kind: kind}
					for _, h := range items {
						record.IDs = append(record.IDs, r.keyOf(h))
					}
					if !yield(record) {
						return
					}
				}
			}
		}
	}, func(_ *Reader, items *memory.ImportedItems) plan {
		return plan{outcome: Added, store: step(func(w *Writer) { w.handOverClaims(items) })}
	})
}

// forgetFileNames takes the files that pass a test out of the records of imports, unless an undo is writing.
// The name of a note's file, or of a chat's, may say as much as its text.
func (w *Writer) forgetFileNames(named func(file string) bool) {
	if w.importing != nil {
		return
	}
	for _, num := range slices.Collect(scanned(w.rows("SELECT num FROM imports WHERE files LIKE '[_%]'"), (*row).num)) {
		if record := w.importRecord(num); slices.ContainsFunc(record.Files, named) {
			w.exec("UPDATE imports SET files = ? WHERE num = ?", toJSON(slices.DeleteFunc(record.Files, named)), num)
		}
	}
}

// forgetTitledFiles is [Writer.forgetFileNames] for the files that are named after conversations.
func (w *Writer) forgetTitledFiles(nums []uint32) (after func()) {
	var titles []string
	for _, num := range nums {
		h := Handle{memory.KindConversation, num}
		titles = append(titles, w.conversationRow(h).Title)
		titles = slices.AppendSeq(titles, scanned(w.rows(savedTitles, num), (*row).text))
	}
	w.forgetFileNames(func(file string) bool {
		return filepath.Ext(file) != "" && slices.ContainsFunc(titles, func(title string) bool {
			return holdsWords(filepath.Base(file), title)
		})
	})
	return func() {}
}

// forgetNoteFiles is [Writer.forgetFileNames] for the files of documents.
func (w *Writer) forgetNoteFiles(nums []uint32) (after func()) {
	names := map[string]bool{}
	for _, num := range nums {
		if at := w.keyOf(Handle{memory.KindDocument, num}); strings.HasPrefix(at, memory.NotesFolder) {
			names[path.Base(at)] = true
		}
	}
	w.forgetFileNames(func(file string) bool { return names[filepath.Base(file)] })
	return func() {}
}
