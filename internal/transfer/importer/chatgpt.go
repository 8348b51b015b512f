package importer

import (
	"cmp"
	"io"
	"strings"

	"mycelium/internal/memory"
)

type chatGPTConversation struct {
	ID             scalar                       `json:"id"`
	ConversationID scalar                       `json:"conversation_id"`
	Title          scalar                       `json:"title"`
	Created        scalar                       `json:"create_time"`
	Updated        scalar                       `json:"update_time"`
	CurrentNode    scalar                       `json:"current_node"`
	Mapping        members[object[chatGPTNode]] `json:"mapping"`
}

type chatGPTNode struct {
	Parent   object[struct{}]       `json:"parent"` // an id, found in other
	Children list[scalar]           `json:"children"`
	Message  object[chatGPTMessage] `json:"message"`
}

type chatGPTMessage struct {
	Author object[struct {
		Role scalar `json:"role"`
	}] `json:"author"`
	Recipient scalar                  `json:"recipient"`
	Created   scalar                  `json:"create_time"`
	Content   object[chatGPTContent]  `json:"content"`
	Metadata  object[chatGPTMetadata] `json:"metadata"`
}

type chatGPTContent struct {
	Type  scalar                    `json:"content_type"`
	Parts list[object[chatGPTPart]] `json:"parts"`
}

type chatGPTPart struct {
	Type scalar `json:"content_type"`
	Text scalar `json:"text"`
}

type chatGPTMetadata struct {
	Hidden      scalar `json:"is_visually_hidden_from_conversation"`
	Model       scalar `json:"model_slug"`
	Attachments list[object[struct {
		Name scalar `json:"name"`
	}]] `json:"attachments"`
}

func isChatGPT(s *sample) bool {
	f := s.fields
	return f["mapping/*/message"] || f["mapping"] && (f["current_node"] || f["conversation_id"] || f["create_time"])
}

func readChatGPT(r io.Reader, out *output) error {
	return eachRecord(r, out, "conversation", func(place string, record *chatGPTConversation) error {
		if record.Mapping == nil {
			out.skip(place, "has no mapping")
			return nil
		}
		c := conversation{
			source: "chatgpt", id: string(cmp.Or(record.ConversationID, record.ID)), title: string(record.Title),
			created: record.Created.time(), updated: record.Updated.time(),
		}
		nodes, tip := record.tree()
		var branch []int
		branch, c.mended = liveBranch(nodes, tip)
		for _, i := range branch {
			entry := &record.Mapping[i]
			t := turn{number: i + 1, key: string(entry.name), time: nodes[i].time}
			if message := &entry.value.value.Message; message.present {
				message.value.fill(&t)
			} else if message.mistyped || entry.value.mistyped {
				t.fault = "is not a JSON object"
			}
			c.turns = append(c.turns, t)
		}
		return out.conversation(place, &c)
	})
}

// tree links the nodes by their parents. Newer exports have no children, so
// those only stand in for a parent that is missing.
func (c *chatGPTConversation) tree() (nodes []node, tip int) {
	index := make(map[scalar]int, len(c.Mapping))
	for i := range c.Mapping {
		index[c.Mapping[i].name] = i
	}
	find := func(id scalar, otherwise int) int {
		if id == "" {
			return noNode
		}
		if i, ok := index[id]; ok {
			return i
		}
		return otherwise
	}
	nodes = make([]node, len(c.Mapping))
	for i := range c.Mapping {
		n := &c.Mapping[i].value.value
		nodes[i] = node{find(n.Parent.other, lostNode), n.Message.value.Created.time()}
		// A true root is well formed, and is not a reply.
		malformed := c.Mapping[i].value.mistyped || n.Parent.present || n.Parent.mistyped
		if nodes[i].parent == noNode && (malformed || n.Message.value.role() == memory.RoleAssistant) {
			nodes[i].parent = lostNode
		}
	}
	for i := range c.Mapping {
		for _, id := range c.Mapping[i].value.value.Children {
			if child := find(id, noNode); child >= 0 && nodes[child].parent < 0 {
				nodes[child].parent = i
			}
		}
	}
	return nodes, find(c.CurrentNode, noNode)
}

func (m *chatGPTMessage) role() string { return cmp.Or(m.Author.value.Role, m.Author.other).word() }

// fill gives t what the person saw of m, which may be nothing.
func (m *chatGPTMessage) fill(t *turn) {
	role, meta := m.role(), &m.Metadata.value
	if to := m.Recipient.word(); to != "" && to != "all" || meta.Hidden.isTrue() {
		return
	}
	if role != memory.RoleUser && role != memory.RoleAssistant {
		if role == "" && !isBlank(m.text()) {
			t.fault = "has no author"
		}
		return
	}
	switch m.Content.value.Type.word() {
	case "text", "multimodal_text", "":
	case "thoughts", "reasoning_recap", "user_editable_context", "model_editable_context", "app_pairing_content",
		"code", "execution_output", "computer_output", "system_error",
		"tether_quote", "tether_browsing_display", "tether_browsing_code", "sonic_webpage":
		return
	default:
		t.fault = "has an unknown type of content"
		return
	}
	t.role, t.text, t.model = role, stripMarkup(m.text()), string(meta.Model)
	if m.Content.mistyped && m.Content.other == "" {
		t.fault = "has content that cannot be read"
	}
	for _, a := range meta.Attachments {
		t.files = append(t.files, string(a.value.Name))
	}
}

func (m *chatGPTMessage) text() string {
	var texts []string
	for _, part := range m.Content.value.Parts {
		text := part.other
		if kind := part.value.Type.word(); part.present && (kind == "audio_transcription" || kind == "text" || kind == "") {
			text = part.value.Text
		}
		if text != "" {
			texts = append(texts, string(text))
		}
	}
	return cmp.Or(strings.Join(texts, "\n"), string(m.Content.other))
}
