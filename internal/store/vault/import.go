package vault

import (
	"context"
	"encoding/json"
	"errors"
	"path"

	"mycelium/internal/memory"
)

// ImportRun is an import that is under way. It may take many writes.
type ImportRun struct {
	// Import is what to record. Its id and times are filled in by the first write.
	memory.Import
	// DryRun rolls each write back.
	DryRun bool
	ImportMemory
}

// ImportMemory is what an import keeps from one write to the next.
type ImportMemory struct {
	// ForgottenTexts holds the hashes of files that were met where they were forgotten. Another
	// file with such a text is a copy, and not the forgotten one under a new name.
	ForgottenTexts map[string]bool

	chats    map[chatKey]*chatProgress
	refused  map[string]bool                // the ids of messages that stayed out
	notOwner map[string]bool                // names that --me has replaced
	byName   map[string]map[string][]string // the paths of stored notes, by folder and file name
}

func (m *ImportMemory) remember() *ImportMemory {
	if m.chats == nil {
		m.chats, m.byName = map[chatKey]*chatProgress{}, map[string]map[string][]string{}
		m.refused, m.notOwner = map[string]bool{}, map[string]bool{}
	}
	if m.ForgottenTexts == nil {
		m.ForgottenTexts = map[string]bool{}
	}
	return m
}

// namesakes returns the paths of a folder's notes by file name, as they were when the import first asked.
func (m *ImportMemory) namesakes(w *Writer, folder string) map[string][]string {
	if m.remember().byName[folder] == nil {
		m.byName[folder] = map[string][]string{}
		for _, h := range w.notesIn(folder) {
			at := w.keyOf(h)
			m.byName[folder][path.Base(at)] = append(m.byName[folder][path.Base(at)], at)
		}
	}
	return m.byName[folder]
}

// importing is the state of one write of an import, or of an undo.
type importing struct {
	*ImportRun
	num uint32 // 0 during an undo
	// added and met hold the items that this write made, and those that it found there.
	added, met []Handle
	// hasSamples is set once it has stored health samples, which may change no figure yet.
	hasSamples bool
	hasUndone  bool
	undoneHash func(key string) []byte
}

var errRolledBack = errors.New("vault: a dry run stores nothing")

// WriteImport is [Vault.Write] for a step of an import. It records what fn brings and
// changes, so that [Vault.Undo] can take that back, and adds the counts that fn returns.
func (v *Vault) WriteImport(ctx context.Context, viewer memory.Viewer, run *ImportRun,
	fn func(*Writer) (memory.Counts, error)) error {
	err := v.Write(ctx, viewer, func(w *Writer) error {
		record, num, err := w.openImport(run)
		if err != nil {
			return err
		}
		w.beginImporting(run, num)
		counts, err := fn(w)
		if err != nil || w.err != nil {
			return err
		} else if run.DryRun {
			return errRolledBack
		}
		if run.Via.Automatic() && len(record.Counts) == 0 && !counts.Changed() && !w.importing.hasSamples {
			w.deleteImport(num) // it has nothing worth listing
			return nil
		}
		w.saveClaims()
		w.restoreUndoneMarks(w.importing.added)
		record.Counts.Add(counts)
		record.Updated, record.Finished = w.Now, run.Finished
		record.LeftOut = run.LeftOut
		w.saveImport(num, record)
		run.ID = record.ID
		return nil
	})
	if errors.Is(err, errRolledBack) {
		return nil
	}
	return err
}

func (w *Writer) beginImporting(run *ImportRun, num uint32) {
	w.importing = &importing{
		ImportRun: run, num: num,
		hasUndone: w.int("SELECT 1 FROM undone LIMIT 1") != 0, undoneHash: w.tombstoneHash(kindUndone),
	}
}

// importNum returns the number of the import that is writing, or 0.
func (w *Writer) importNum() uint32 {
	if w.importing == nil {
		return 0
	}
	return w.importing.num
}

// openImport returns the record that a write adds to, which it makes if there is none.
func (w *Writer) openImport(run *ImportRun) (record *memory.Import, num uint32, err error) {
	run.Files = append([]string{}, run.Files...) // no files are stored as an empty list
	switch {
	case run.Via.Automatic():
		num = w.num(`SELECT num FROM imports WHERE started >= ?
			AND (via, client, files, flags, within) = (?, ?, ?, ?, '')`,
			memory.AddDays(w.Now, 0), string(run.Via), run.Client, toJSON(run.Files), toJSON(run.Flags))
	case run.ID != "":
		if num = w.importNamed(run.ID); num == 0 {
			return nil, 0, memory.Errorf(memory.Invalid, "this import was undone while it ran, so it has stopped")
		}
	}
	if num != 0 {
		return w.importRecord(num), num, nil
	}
	record = new(run.Import)
	record.ID, record.Counts = memory.NewID()[:importIDLength], memory.Counts{}
	record.Started, record.Updated = w.Now, w.Now
	return record, w.saveImport(0, record), nil
}

// importIDLength is short enough to type.
const importIDLength = 10

func (r *Reader) importNamed(id string) uint32 {
	return r.num("SELECT num FROM imports WHERE id = ?", id)
}

// saveImport stores a record under its number, or under a new one if that is 0.
func (w *Writer) saveImport(num uint32, i *memory.Import) uint32 {
	return w.insert(`INSERT OR REPLACE INTO imports
		(num, id, via, client, within, started, updated, finished, flags, counts, files, left_out)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, num, i.ID, string(i.Via), i.Client, i.Within,
		i.Started, i.Updated, i.Finished, toJSON(i.Flags), toJSON(i.Counts), toJSON(i.Files), toJSON(i.LeftOut))
}

func (r *Reader) importRecord(num uint32) *memory.Import {
	i := &memory.Import{}
	for row := range r.rows(`SELECT id, via, client, within, started, updated, finished, flags, counts, files, left_out
		FROM imports WHERE num = ?`, num) {
		i.ID, i.Via, i.Client, i.Within = row.text(), memory.Via(row.text()), row.text(), row.text()
		i.Started, i.Updated, i.Finished = row.time(r.vault.zone), row.time(r.vault.zone), row.bool()
		for _, field := range []any{&i.Flags, &i.Counts, &i.Files, &i.LeftOut} {
			r.fail(json.Unmarshal(row.bytes(), field))
		}
	}
	if i.Files = append([]string{}, i.Files...); i.Counts == nil {
		i.Counts = memory.Counts{}
	}
	return i
}

func (w *Writer) deleteImport(num uint32) {
	w.exec("DELETE FROM import_items WHERE import = ?", num)
	w.exec("DELETE FROM import_changes WHERE import = ?", num)
	w.exec("DELETE FROM imports WHERE num = ?", num)
}

// toJSON encodes strings, numbers, and lists, maps and structs of them, which cannot fail.
func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

var errOwnersImports = memory.Errorf(memory.Forbidden, "only the owner may list and undo imports")

// Imports returns the records of all imports, latest first. It is for the owner alone.
func (r *Reader) Imports() ([]memory.Import, error) {
	if r.viewer.Audience != memory.AudienceOwner {
		return nil, errOwnersImports
	}
	list := []memory.Import{}
	for row := range r.rows("SELECT num FROM imports ORDER BY updated DESC, num DESC") {
		list = append(list, *r.importRecord(row.num()))
	}
	return list, nil
}
