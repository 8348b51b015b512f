package memory

import (
	"cmp"
	"strings"
	"time"
)

// SnapshotFolder begins the name of every snapshot: snapshots/NAME/DAY.md.
const SnapshotFolder = "snapshots/"

// MindFile is one of the assistant's own notes, or a snapshot of the one that
// SnapshotOf names.
type MindFile struct {
	Name       string    `json:"name"`
	SnapshotOf string    `json:"snapshotOf,omitzero"`
	Content    string    `json:"-"`
	Updated    time.Time `json:"updated"`
	Marks
}

// Ref names the mind file.
func (m *MindFile) Ref() Ref { return Ref{KindMindFile, m.Name} }

// Check implements [Record].
func (m *MindFile) Check() error {
	day, wellNamed := strings.CutPrefix(m.Name, SnapshotFolder+m.SnapshotOf+"/")
	if m.SnapshotOf == "" {
		day, wellNamed = m.Name, !strings.HasPrefix(m.Name, SnapshotFolder)
	}
	return cmp.Or(need(wellNamed, "a snapshot, and nothing else, is named "+SnapshotFolder+"NAME/DAY.md"),
		CheckPath("name", cmp.Or(m.SnapshotOf, m.Name)), CheckPath("name", day),
		checkText("the mind file", m.Content), needTime("updated", m.Updated))
}
