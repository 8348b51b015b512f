package vault

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// mirrors maps each document that also shows as a mind file to that file's name.
var mirrors = map[string]string{
	"states/dreams":             "dreams.md",
	"internal/reflection_log":   "reflections.md",
	"internal/topology_notes":   "topology-notes.md",
	"phenomena/synchronicities": "synchronicities.md",
}

func mindFileKind() *Kind {
	// A mirror lies where its document does.
	mirrored := "CASE iif(snapshot_of = '', name, snapshot_of)"
	for _, path := range slices.Sorted(maps.Keys(mirrors)) {
		mirrored += " WHEN '" + mirrors[path] + "' THEN '" + path + "'"
	}
	return &Kind{
		Name: memory.KindMindFile, table: "mind_files", key: "name", time: "updated",
		lookupHint: "id; look it up with readMindFile",
		Section: section("mind", func(r *Reader) iter.Seq[*memory.MindFile] {
			return scanned(r.rows("SELECT num FROM mind_files ORDER BY snapshot_of != '', num"),
				func(row *row) *memory.MindFile {
					return new(r.MindFile(Handle{memory.KindMindFile, row.num()}))
				})
		}, (*Reader).planMindFile),
		show: func(r *Reader, h Handle) memory.Item {
			m := r.MindFile(h)
			return memory.Item{
				Ref: m.Ref(), When: memory.Moment{Start: m.Updated}, Text: m.Content, Markdown: true, Marks: m.Marks,
			}
		},
		place: "'', '', " + mirrored + " END",
		twins: func(r *Reader, h Handle) []Handle {
			for path, name := range mirrors {
				if name == r.keyOf(h) {
					return r.handles(memory.KindDocument, "SELECT num FROM documents WHERE path = ?", path)
				}
			}
			return nil
		},
		marked: func(w *Writer, nums []uint32, sensitive bool) {
			for _, num := range nums {
				w.setSensitive(w.handles(memory.KindMindFile, "SELECT num FROM "+snapshotsOf, num),
					inheritedMark, sensitive)
			}
		},
		owns: []string{snapshotsOf},
		destroying: func(w *Writer, _ []uint32) func() { // its snapshots are items too
			return func() { w.dropStrayClaims(KindOf(memory.KindMindFile)) }
		},
	}
}

const snapshotsOf = "mind_files WHERE snapshot_of = (SELECT name FROM mind_files WHERE num = ?)"

func mindFileColumns(m *memory.MindFile) []column {
	return withMarks(&m.Marks, []column{
		{"name", &m.Name}, {"snapshot_of", &m.SnapshotOf}, {"updated", &m.Updated}, {"content", &m.Content},
	}...)
}

// MindFile returns a mind file or snapshot, unmasked.
func (r *Reader) MindFile(h Handle) (m memory.MindFile) {
	r.load(h, mindFileColumns(&m))
	return m
}

// MindFiles returns the mind files by name.
func (r *Reader) MindFiles() []Handle {
	return r.list(memory.KindMindFile, "snapshot_of = '' ORDER BY name")
}

// MindFilesNamed returns the mind file of that name, if a listing would show it.
func (r *Reader) MindFilesNamed(name string) []Handle {
	return r.list(memory.KindMindFile, "name = ?", name)
}

// Snapshots returns the snapshots of mind files, newest first.
func (r *Reader) Snapshots() []Handle {
	return r.list(memory.KindMindFile, "snapshot_of != '' ORDER BY updated DESC")
}

// WriteMindFile replaces or creates a mind file.
func (w *Writer) WriteMindFile(name, content string) error {
	h, exists, err := w.toChange(memory.KindMindFile, name)
	if err = cmp.Or(err, memory.CheckSize("the mind file", len(content), memory.MaxText)); err != nil {
		return err
	}
	if columns := mindFileColumns(&memory.MindFile{Name: name, Updated: w.Now, Content: content}); exists {
		w.update(h, columns)
	} else {
		w.add(memory.KindMindFile, columns)
	}
	return nil
}

// Snapshot copies a mind file to today's snapshot and returns that name, or ""
// if there is no such file. The day's first copy wins; made reports whether
// this was it.
func (w *Writer) Snapshot(name string) (snapshot string, made bool) {
	h, exists := w.Lookup(memory.KindMindFile, name)
	if !exists {
		return "", false
	}
	snapshot = memory.SnapshotFolder + name + "/" + w.Now.Format(time.DateOnly) + ".md"
	return snapshot, w.addSnapshot(memory.MindFile{
		Name: snapshot, SnapshotOf: name, Updated: w.Now, Content: w.MindFile(h).Content,
	})
}

// addSnapshot reports whether the snapshot's name was free. It is sensitive if its file is.
func (w *Writer) addSnapshot(m memory.MindFile) bool {
	h := w.insertRow(memory.KindMindFile, mindFileColumns(&m))
	if file, exists := w.stored(memory.KindMindFile, m.SnapshotOf); h.Num != 0 && exists && w.sensitivity(file) != 0 {
		w.setSensitive([]Handle{h}, inheritedMark, true)
	}
	return h.Num != 0
}

// mirror carries a document's change over to its mind file, if it has one. The
// assistant may have edited that file too, so an addition is appended to it,
// and anything else replaces it only after a snapshot.
func (w *Writer) mirror(path, old, content string) error {
	name, ok := mirrors[path]
	if !ok {
		return nil
	}
	var current string
	h, exists := w.stored(memory.KindMindFile, name)
	if exists {
		current = w.MindFile(h).Content
	}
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

// planMindFile keeps whichever text loses its name as a snapshot.
func (r *Reader) planMindFile(m *memory.MindFile) plan {
	file := cmp.Or(m.SnapshotOf, m.Name)
	h, exists := r.stored(memory.KindMindFile, m.Name)
	const holds = "SELECT 1 FROM mind_files WHERE (name = ?1 OR snapshot_of = ?2) AND content = ?3"
	switch {
	case exists && r.int(holds, m.Name, file, m.Content) != 0:
		return r.planMarking(h, m.Marks)
	case r.tombstones(memory.KindMindFile)(file):
		return plan{outcome: Forgotten}
	case !exists && m.SnapshotOf != "":
		return r.planAdding(memory.KindMindFile, m.Name, step(func(w *Writer) { w.addSnapshot(*m) }))
	case !exists:
		return plan{Added, step(func(w *Writer) { w.add(memory.KindMindFile, mindFileColumns(m)) })}
	}
	return r.planUpdating(h, m.Marks, func(w *Writer) {
		loser := *m
		if held := w.MindFile(h); m.SnapshotOf == "" && held.Updated.Before(m.Updated) {
			loser = held
			w.update(h, mindFileColumns(m))
		}
		stem := memory.SnapshotFolder + file + "/" + loser.Updated.In(w.vault.zone).Format(time.DateOnly)
		for n := 1; w.err == nil; n++ {
			loser.Name, loser.SnapshotOf = strings.TrimSuffix(fmt.Sprintf("%s.%d", stem, n), ".1")+".md", file
			if w.addSnapshot(loser) {
				break
			}
		}
	})
}
