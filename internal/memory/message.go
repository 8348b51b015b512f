package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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

// SourceMuse is the source of what arrives through the bridge.
const SourceMuse = "muse"

// Message is one turn of a conversation.
type Message struct {
	ID           string `json:"id"`
	Role         string `json:"role"`
	Author       string `json:"author"`         // a person's or an assistant's name, if known
	Agent        string `json:"agent,omitzero"` // the id of the agent that wrote it, if known
	Source       string `json:"source"`
	Conversation string `json:"conversationId"` // empty for a message that stands alone
	// Title is the conversation's title, on its opening message. The vault moves
	// it to the conversation, unless it was made from this message's words.
	Title string `json:"title,omitzero"`
	// Time is kept to the millisecond.
	Time time.Time `json:"timestamp"`
	// Position orders the messages of a conversation, with ties in order of
	// arrival. It is Time unless set: exports stamp some replies earlier than
	// their questions.
	Position time.Time `json:"position,omitzero"`
	Content  string    `json:"content"`
	Marks
	// Inherited is set if it is sensitive only because its conversation is.
	Inherited bool `json:"sensitiveByConversation,omitzero"`
	// Outside is set for what a stranger may have written, such as received mail.
	// It is labelled wherever it shows, and never shown unasked.
	Outside bool `json:"outside,omitzero"`
	// Unconfirmed is set if nobody vouches for its role. It never counts as the owner's instruction.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
	// Captured is set for a turn that was stored as it was said. Twin is the id
	// that it has since come with in an export, if it has.
	Captured bool   `json:"captured,omitzero"`
	Twin     string `json:"alsoId,omitzero"`
	// Former is set by the reader of a file that has no ids.
	Former *Former `json:"-"`
	// Reviewed is set once an assistant has looked through it for facts.
	Reviewed bool `json:"reviewed,omitzero"`
	// AsRow is set by the reader of a format that release 0.1.0 took for generic rows.
	AsRow Row `json:"-"`
	// Metadata is a JSON object, or empty. Its "folder" names the conversation's project.
	Metadata   string `json:"-"`
	Attachment string `json:"-"` // the id of the attachment it announces, or empty
}

// Check implements [Record].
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
		CheckName("alsoId", m.Twin),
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

// Superseded reports whether its metadata says that the message was edited away
// or regenerated, and is no longer part of the conversation as it stands.
func (m *Message) Superseded() bool {
	var metadata struct{ Superseded any }
	return strings.Contains(m.Metadata, `"superseded"`) && json.Unmarshal([]byte(m.Metadata), &metadata) == nil &&
		metadata.Superseded != nil && metadata.Superseded != false
}

// Ref names the message.
func (m *Message) Ref() Ref { return Ref{KindMessage, m.ID} }
