package v1

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// metadata is a JSON object, of which only some members are understood.
type metadata struct {
	text    string
	members map[string]json.RawMessage
}

// parseMetadata keeps what is not an object as the member v1_metadata.
func parseMetadata(text string) *metadata {
	m := &metadata{text: strings.TrimSpace(text)}
	if m.text != "" && json.Unmarshal([]byte(text), &m.members) != nil {
		m.members = nil
		m.set("v1_metadata", text)
	} else if m.members == nil {
		m.text = ""
	}
	return m
}

// get returns a member that is a string or a number.
func (m *metadata) get(name string) string {
	var text string
	var number json.Number
	if json.Unmarshal(m.members[name], &text) != nil && json.Unmarshal(m.members[name], &number) == nil {
		return number.String()
	}
	return text
}

func (m *metadata) set(name, value string) {
	if m.members == nil {
		m.members = map[string]json.RawMessage{}
	}
	m.members[name], _ = json.Marshal(value) // a string always encodes, as does what was decoded
	text, _ := json.Marshal(m.members)
	m.text = string(text)
}

func (r *reader) messages() error {
	return r.each("messages", func(row *row) error {
		id := row.name("id")
		uploads := r.uploadsIn(id, row.name("attachment_id"))
		if row.flag("forgotten_at") {
			for _, u := range uploads {
				u.forgotten = true
			}
			return r.forget(memory.Ref{Kind: memory.KindMessage, ID: id}, row)
		}
		meta := parseMetadata(row.text("metadata"))
		m := memory.Message{
			ID: id, Role: memory.RoleUser, Author: asName(meta.get("sender")), Agent: row.name("agent_id"),
			Source:       cmp.Or(row.name("source"), "v1"),
			Conversation: row.name("conversation_id"), Time: row.time("created_at"), Content: row.text("content"),
			Marks: row.marks("pinned"),
		}
		if original, err := parseMoment(meta.get("original_timestamp"), time.UTC); err == nil {
			m.Time = original.Start
		} else {
			m.Captured = true // it has no other time than that of its arrival
		}
		switch role := row.word("role"); role {
		case memory.RoleUser, "human", "":
		case memory.RoleAssistant:
			m.Role = role
		default: // a system's or a tool's words are not the owner's
			m.Role = memory.RoleAssistant
			meta.set("v1_role", role)
		}
		for _, u := range uploads {
			u.marks = m.Marks
		}
		if len(uploads) > 0 && row.fault == nil { // a message announces one file; others get their own
			u := uploads[0]
			u.message = id
			if strings.TrimSpace(m.Content) == "" {
				m.Content = u.announcement()
			} else if !strings.Contains(m.Content, u.description) {
				meta.set("attachment_description", u.description)
			}
		}
		m.Metadata = meta.text
		return row.put(&m)
	})
}
