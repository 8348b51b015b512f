package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// The roles a message can have.
const (
	RoleUser      = "user" // the owner of the vault
	RoleAssistant = "assistant"
	RoleOther     = "other" // any person who is not known to be the owner
)

// SourceMuse is the source of what arrives through the bridge. Strangers may
// have written it, so it is labelled wherever it shows, and never shown unasked.
const SourceMuse = "muse"

// Marks are the owner's flags on an item.
type Marks struct {
	Pinned bool
	// Sensitive items are shown only to an explicit query or read.
	Sensitive bool
}

// Message is one turn of a conversation.
type Message struct {
	ID           string
	Role         string
	Author       string // a person's or an assistant's name, if known
	Agent        string // the id of the agent that wrote it, if known
	Source       string
	Conversation string // empty for a message that stands alone
	// Title is the conversation's title. Only the opening message carries it,
	// so the title is forgotten with the words it was made from.
	Title string
	// Time is kept to the millisecond.
	Time time.Time
	// Position orders the messages of a conversation, with ties in order of
	// arrival. It is Time unless set: exports stamp some replies earlier than
	// their questions.
	Position   time.Time
	Content    string
	Metadata   string // a JSON object, or empty
	Attachment string // the id of the attachment it announces, or empty
	Marks
}

// Check reports why m cannot be stored.
func (m *Message) Check() error {
	switch {
	case strings.TrimSpace(m.Content) == "":
		return Errorf(Invalid, "content is empty; give the message's text")
	case m.Role != RoleUser && m.Role != RoleAssistant && m.Role != RoleOther:
		return Errorf(Invalid, "role must be user, assistant or other")
	case m.ID == "":
		return Errorf(Invalid, "id is empty; give one or leave it out")
	case m.Time.IsZero():
		return Errorf(Invalid, "the message has no time")
	}
	return cmp.Or(
		CheckSize("content", len(m.Content), MaxText),
		CheckSize("metadata", len(m.Metadata), MaxText),
		CheckSize("title", len(m.Title), MaxText),
		CheckName("id", m.ID),
		CheckName("author", m.Author),
		CheckName("agent", m.Agent),
		CheckName("source", m.Source),
		CheckName("conversationId", m.Conversation),
	)
}

// DerivedID returns an id that depends only on m's fields, so that importing
// the same message twice stores it once. Stored ids rely on it never changing.
func (m *Message) DerivedID() string {
	h := sha256.New()
	for _, field := range []string{m.Source, m.Conversation, m.Role, m.Author, m.Content} {
		h.Write(fmt.Appendf(nil, "%d:%s", len(field), field))
	}
	h.Write(fmt.Append(nil, m.Time.UnixMilli()))
	return "m-" + hex.EncodeToString(h.Sum(nil)[:12])
}

// Speaker returns the author, or the role where there is none.
func (m *Message) Speaker() string { return cmp.Or(m.Author, m.Role) }

// Ref names the message.
func (m *Message) Ref() Ref { return Ref{KindMessage, m.ID} }
