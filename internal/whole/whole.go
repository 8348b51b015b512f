// Package whole declares the records in which a whole vault travels: items with
// their ids, times, marks and history. The vault, exports and V1 vaults all
// speak in them.
package whole

import (
	"io"
	"time"

	"mycelium/internal/memory"
)

// Record is one of this package's record types. An item comes before the
// records that name it, and tombstones come last: they must not keep out an
// item that was saved again after it was forgotten.
type Record interface {
	// Check reports why the record cannot be stored.
	Check() error
}

// Sink takes what a reader finds. A place is such as "facts.jsonl line 3", and
// neither it nor a reason holds any text of the record.
type Sink interface {
	// Put takes a record, which may fail its Check. An error ends the reading.
	Put(place string, record Record) error
	// Note tells the owner something that they may want to act on.
	Note(remark string)
	// Skip notes a record that cannot be used.
	Skip(place, reason string)
	// Lose notes damage: a sound copy of the input would hold more.
	Lose(place, reason string)
}

// Message is a message. Its attachment is a record of its own.
type Message struct{ memory.Message }

// Document is a document with its past and its standing on the public server.
type Document struct {
	memory.Document
	Past        []Revision // oldest first
	Publication memory.Publication
}

// Revision is an earlier version of a document.
type Revision struct {
	memory.Revision
	// Text is nil if the text is the first Size bytes of the next revision's. It
	// is a function so that a long history is never in memory at once.
	Text func() (string, error)
}

// Fact is a fact with its earlier values, oldest first.
type Fact struct {
	memory.Fact
	Past []memory.PastValue
}

// Entity is an entity.
type Entity struct{ memory.Entity }

// Link ties an item to an entity. The type and name find the entity in a vault
// that knows it under another id.
type Link struct {
	Entity, EntityType, EntityName string
	Item                           memory.Ref
	Created                        time.Time
}

// Task is a task.
type Task struct{ memory.Task }

// SnapshotFolder begins the name of every snapshot: snapshots/NAME/DAY.md.
const SnapshotFolder = "snapshots/"

// MindFile is a mind file, or a snapshot of the one that SnapshotOf names.
type MindFile struct {
	Name, SnapshotOf, Content string
	Updated                   time.Time
}

// Attachment is an uploaded file.
type Attachment struct {
	memory.Attachment
	Message string // the id of the message that announces it, or empty
	// Copy writes the file's bytes. It works only until the record's taker returns.
	Copy func(io.Writer) error
}

// HealthDay is one day's measurements.
type HealthDay struct{ memory.HealthDay }

// HealthSample is one of the measurements that a day's figures were made from.
// The zone of Start is the one it was taken in.
type HealthSample struct {
	Metric     memory.Metric
	Start, End time.Time
	Value      float64
	Source     string
	Total      bool
}

// TombstoneKey is a key under which the tombstones that follow may be hashed.
type TombstoneKey []byte

// Tombstone stands for a forgotten item that only its hash names.
type Tombstone struct {
	Hash []byte
	Kind memory.Kind
	Time time.Time
}

// Forgotten stands for a forgotten item whose id is known.
type Forgotten struct {
	Item memory.Ref
	Time time.Time
}
