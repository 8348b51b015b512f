package memory

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
)

// Record is anything that a vault stores and an export carries. Its JSON tags
// give its shape in an export.
type Record interface {
	// Check reports why the record cannot be stored.
	Check() error
}

// RecordSink takes the records of a whole vault from a reader of exports or of
// V1 vaults. A place is such as "facts.jsonl line 3". Neither a place nor a
// reason holds any text of the record.
//
// An item comes before the records that name it. Tombstones come last, so that
// they do not keep out an item that was saved again after it was forgotten.
type RecordSink interface {
	// Put takes a record, which may fail its Check. An error ends the reading.
	Put(place string, record Record) error
	// Note tells the owner something that they may want to act on.
	Note(remark string)
	// Skip reports a record that cannot be used.
	Skip(place, reason string)
	// Lose reports damage: a sound copy of the input would hold more.
	Lose(place, reason string)
}

// Marks are the owner's flags on an item.
type Marks struct {
	Pinned bool `json:"pinned"`
	// Sensitive items are shown only to a viewer who asks for them, and may.
	Sensitive bool `json:"sensitive"`
}

// NewID returns 80 random bits as 16 characters: short enough for a model to
// copy, long enough never to repeat.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Hex is bytes that are exported as hex digits.
type Hex []byte

// MarshalText implements [encoding.TextMarshaler].
func (h Hex) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

// UnmarshalText leaves text that is not hex to fail the check of its length.
func (h *Hex) UnmarshalText(text []byte) error {
	*h, _ = hex.AppendDecode(nil, text)
	return nil
}

// Tombstone stands for a forgotten item, which only a keyed hash names. A
// tombstone with a Key instead gives a key under which others may be hashed.
type Tombstone struct {
	Key  Hex       `json:"key,omitzero"`
	Hash Hex       `json:"hash,omitzero"`
	Kind Kind      `json:"kind,omitzero"`
	Time time.Time `json:"time,omitzero"`
	// ID is set in place of Hash by a source that knows what was forgotten.
	ID string `json:"-"`
}

// Check implements [Record].
func (t *Tombstone) Check() error {
	if t.Key != nil {
		return need(len(t.Key) == sha256.Size, "a key must be 64 hex digits")
	}
	return cmp.Or(need(t.ID != "" || len(t.Hash) == sha256.Size, "hash must be 64 hex digits"),
		needName("kind", string(t.Kind)), needTime("time", t.Time))
}

// need returns an error that says problem, unless ok.
func need(ok bool, problem string) error {
	if ok {
		return nil
	}
	return Errorf(Invalid, "%s", problem)
}

func needName(field, value string) error {
	return cmp.Or(need(value != "", field+" is missing"), CheckName(field, value))
}

func needTime(field string, t time.Time) error { return need(!t.IsZero(), field+" is missing") }

func checkText(field, text string) error { return CheckSize(field, len(text), MaxText) }
