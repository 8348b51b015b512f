package vault

import (
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/whole"
)

// SnapshotFolder holds the dated copies of mind files. Only [Writer.Snapshot]
// writes there.
const SnapshotFolder = whole.SnapshotFolder

// mirrors maps each document that also shows as a mind file to that file's name.
var mirrors = map[string]string{
	"states/dreams":             "dreams.md",
	"internal/reflection_log":   "reflections.md",
	"internal/topology_notes":   "topology-notes.md",
	"phenomena/synchronicities": "synchronicities.md",
}

// MindFile returns the text of a mind file or snapshot.
func (r *Reader) MindFile(name string) (content string, ok bool) {
	return first(scanned(r.rows("SELECT content FROM mind_files WHERE name = ?", name), (*row).text))
}

// MindFileNames returns the names of the mind files in order, then those of
// their snapshots, newest first.
func (r *Reader) MindFileNames() []string {
	const query = "SELECT name FROM mind_files ORDER BY snapshot_of != '', iif(snapshot_of = '', name, ''), updated DESC"
	return slices.Collect(scanned(r.rows(query), (*row).text))
}

// WriteMindFile replaces or creates a mind file.
func (w *Writer) WriteMindFile(name, content string) error {
	if err := memory.CheckSize("the mind file", len(content), memory.MaxText); err != nil {
		return err
	}
	w.exec(`INSERT INTO mind_files VALUES (NULL, ?, '', ?, ?)
		ON CONFLICT (name) DO UPDATE SET updated = excluded.updated, content = excluded.content`, name, w.Now, content)
	return nil
}

// Snapshot copies a mind file to today's snapshot and returns that name, or ""
// if there is no such file. The day's first copy wins; made reports whether
// this was it.
func (w *Writer) Snapshot(name string) (snapshot string, made bool) {
	if _, exists := w.lookup(memory.KindMindFile, name); !exists {
		return "", false
	}
	snapshot = SnapshotFolder + name + "/" + w.Now.Format(time.DateOnly) + ".md"
	return snapshot, w.exec("INSERT OR IGNORE INTO mind_files SELECT NULL, ?, name, ?, content FROM mind_files WHERE name = ?", snapshot, w.Now, name)
}

// mirror carries a document's change over to its mind file, if it has one. The
// assistant may have edited that file too, so an addition is appended to it,
// and anything else replaces it only after a snapshot.
func (w *Writer) mirror(path, old, content string) error {
	name, ok := mirrors[path]
	if !ok {
		return nil
	}
	current, exists := w.MindFile(name)
	switch added, appended := strings.CutPrefix(content, old); {
	case !exists || current == old || current == content:
	case appended && old == "":
		content = current + "\n\n" + added
	case appended:
		content = current + added
	default:
		w.Snapshot(name)
	}
	return w.WriteMindFile(name, content)
}
