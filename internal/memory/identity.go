package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// NameKey returns the form in which people's names are compared. It ignores
// letter case, Unicode form, the kind and amount of space, invisible marks,
// the style of an apostrophe or hyphen, and the "~" that WhatsApp puts before
// a name that is not among the contacts.
func NameKey(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		case unicode.Is(unicode.Pd, r):
			return '-'
		case r == '’':
			return '\''
		}
		return r
	}, norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name))))
	return strings.TrimLeft(strings.Join(strings.Fields(name), " "), "~ ")
}

// SourceWhatsApp is the one source whose chats and messages have no ids but those
// made from people's names, which change.
const SourceWhatsApp = "whatsapp"

// SourceRows is the source of a row of CSV or JSON that names none.
const SourceRows = "import"

// MinUniqueID is the length from which a row's id is taken to be unique beyond its
// file. Two files may each have a message 1.
const MinUniqueID = 16

// Row is a message's fields as its file has them. Release 0.1.0 stored a format that it did not know as such rows.
type Row struct{ ID, Author, Content string }

// IDs returns the ids that the row may have been given.
func (r Row) IDs(at time.Time) []string {
	if len(r.ID) >= MinUniqueID {
		return []string{r.ID}
	}
	m := Message{Source: SourceRows, Role: RoleUser, Author: r.Author, Content: r.Content, Time: at}
	other := m
	other.Role = RoleAssistant // with --me, other people had that role
	return []string{m.DerivedID(), other.DerivedID()}
}

// Former says how an earlier import may have stored a message whose id is made
// from things that can change: a name, a time zone or an order of dates.
type Former struct {
	// Times holds the times that it may have, the likeliest first.
	Times []time.Time
	// UndoneTimes holds those that it had in imports that were undone.
	UndoneTimes []time.Time
	// IDs returns other ids that it may have had.
	IDs func() []string
	// TimedID says that its id is made from its time in UTC, and that its author's name is to be trusted.
	TimedID bool
	// ChatEmptied says that messages of its chat were forgotten in a conversation whose id is
	// no longer known, and ChatForgotten that the conversation itself was.
	ChatEmptied, ChatForgotten bool
}

// Origin says where an imported document came from.
type Origin struct {
	File string `json:"file,omitzero"` // its path on disk, if it has one
	Hash string `json:"sha256"`        // the [TextHash] of what was last read from it
	// Assumed is set if both were worked out from the document, and the file was never seen.
	Assumed bool `json:"assumed,omitzero"`
	// Deleted is set while the file is gone from a followed folder.
	Deleted bool `json:"deleted,omitzero"`
}

// TextHash returns the SHA-256 of a text, in hex.
func TextHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// NotesFolder starts the path of each document that is made from a file and named after it.
const NotesFolder = "notes/"

// The kinds of [Remembered].
const (
	RememberedOwner  = "owner"  // Name is one of the owner's names
	RememberedFolder = "folder" // the notes of the folder at Name are stored in the one called Value
)

// Remembered is something that an import has learned for later ones.
type Remembered struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Value string `json:"value,omitzero"`
}

// Check implements [Record].
func (r *Remembered) Check() error {
	if r.Kind == RememberedFolder {
		return need(r.Name != "" && !strings.Contains(r.Value, "/") && CheckPath("value", NotesFolder+r.Value) == nil,
			"a folder needs a name, and a value without a slash")
	}
	return need(r.Kind == RememberedOwner && r.Name != "", "it is neither a folder nor a name of the owner")
}
