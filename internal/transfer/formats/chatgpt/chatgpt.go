// Package chatgpt reads a ChatGPT export: conversations, canvases, reports, memories and instructions.
package chatgpt

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: "chatgpt", About: "exports of ChatGPT",
	Recognise: recognise, Read: read, Advise: advise,
}}

type conversation struct {
	ID             jsonfile.Scalar                         `json:"id"`
	ConversationID jsonfile.Scalar                         `json:"conversation_id"`
	Title          jsonfile.Scalar                         `json:"title"`
	Created        jsonfile.Scalar                         `json:"create_time"`
	Updated        jsonfile.Scalar                         `json:"update_time"`
	CurrentNode    jsonfile.Scalar                         `json:"current_node"`
	Mapping        jsonfile.Members[jsonfile.Object[node]] `json:"mapping"`
}

type node struct {
	Parent   jsonfile.Object[struct{}]      `json:"parent"` // an id, so it is found in Instead
	Children jsonfile.List[jsonfile.Scalar] `json:"children"`
	Message  jsonfile.Object[message]       `json:"message"`
}

type message struct {
	Author jsonfile.Object[struct {
		Role jsonfile.Scalar `json:"role"`
	}] `json:"author"`
	Recipient jsonfile.Scalar           `json:"recipient"`
	Created   jsonfile.Scalar           `json:"create_time"`
	Content   jsonfile.Object[content]  `json:"content"`
	Metadata  jsonfile.Object[metadata] `json:"metadata"`
}

type content struct {
	Type  jsonfile.Scalar                      `json:"content_type"`
	Parts jsonfile.List[jsonfile.Object[part]] `json:"parts"`
	Text  jsonfile.Scalar                      `json:"text"` // of a tool call

	Memories     jsonfile.Scalar `json:"model_set_context"`
	Profile      jsonfile.Scalar `json:"user_profile"`
	Instructions jsonfile.Scalar `json:"user_instructions"`
}

type part struct {
	Type jsonfile.Scalar `json:"content_type"`
	Text jsonfile.Scalar `json:"text"`
}

type metadata struct {
	Hidden      jsonfile.Scalar `json:"is_visually_hidden_from_conversation"`
	Model       jsonfile.Scalar `json:"model_slug"`
	Attachments jsonfile.List[jsonfile.Object[struct {
		Name jsonfile.Scalar `json:"name"`
	}]] `json:"attachments"`

	Canvas       jsonfile.Object[canvasReply]      `json:"canvas"`
	Instructions jsonfile.Members[jsonfile.Scalar] `json:"user_context_message_data"`
	App          jsonfile.Object[struct {
		State jsontext.Value `json:"widget_state"`
	}] `json:"chatgpt_sdk"`
}

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["mapping/*/message"] || f["mapping"] && (f["current_node"] || f["conversation_id"] || f["create_time"])
}

func advise(s *importer.Sample) string {
	if s.Fields["conversations/*/mapping"] {
		return chat.WrappedList
	}
	return ""
}

func read(in *importer.Input, out *importer.Output) error {
	return jsonfile.EachRecord(in.Text(), out, "conversation", func(place string, record *conversation) error {
		if record.Mapping == nil {
			out.Skip(place, "has no mapping")
			return nil
		}
		c := chat.Conversation{
			Source: "chatgpt", ID: string(cmp.Or(record.ConversationID, record.ID)), Title: string(record.Title),
			Created: record.Created.Time(), Updated: record.Updated.Time(),
		}
		var docs documents
		nodes, tip := record.tree()
		c.AddTree(nodes, tip, func(i int, t *chat.Turn) {
			entry := &record.Mapping[i]
			t.Key = string(entry.Name)
			switch message := &entry.Value.Value.Message; {
			case message.WrongType || entry.Value.WrongType:
				t.SkipReason = "is not a JSON object"
			case message.Present && !docs.take(&message.Value, t):
				message.Value.fill(t)
			}
		})
		if err := chat.Store(out, place, &c); err != nil {
			return err
		}
		return docs.store(out, place, &c)
	})
}

// tree links the nodes by their parents. Newer exports have no lists of
// children, so those are used only where a parent is missing.
func (c *conversation) tree() (nodes []chat.Node, tip int) {
	index := make(map[jsonfile.Scalar]int, len(c.Mapping))
	for i := range c.Mapping {
		index[c.Mapping[i].Name] = i
	}
	find := func(id jsonfile.Scalar, otherwise int) int {
		if id == "" {
			return chat.NoNode
		}
		if i, ok := index[id]; ok {
			return i
		}
		return otherwise
	}
	nodes = make([]chat.Node, len(c.Mapping))
	for i := range c.Mapping {
		n := &c.Mapping[i].Value.Value
		nodes[i] = chat.Node{Parent: find(n.Parent.Instead, chat.LostNode), Time: n.Message.Value.Created.Time()}
		// A true root is well formed, and is not a reply.
		malformed := c.Mapping[i].Value.WrongType || n.Parent.Present || n.Parent.WrongType
		if nodes[i].Parent == chat.NoNode && (malformed || n.Message.Value.role() == memory.RoleAssistant) {
			nodes[i].Parent = chat.LostNode
		}
	}
	for i := range c.Mapping {
		for _, id := range c.Mapping[i].Value.Value.Children {
			if child := find(id, chat.NoNode); child >= 0 && nodes[child].Parent < 0 {
				nodes[child].Parent = i
			}
		}
	}
	return nodes, find(c.CurrentNode, chat.NoNode)
}

func (m *message) role() string { return cmp.Or(m.Author.Value.Role, m.Author.Instead).Keyword() }

// leftOutAs returns the kind of a message that is not speech, or "".
func (m *message) leftOutAs() string {
	switch m.Content.Value.Type.Keyword() {
	case "thoughts", "reasoning_recap":
		return chat.Reasoning
	case "app_pairing_content", "code", "execution_output", "computer_output", "system_error",
		"tether_quote", "tether_browsing_display", "tether_browsing_code", "sonic_webpage":
		return chat.ToolUse
	}
	switch role, to := m.role(), m.Recipient.Keyword(); {
	case role == "tool", to != "" && to != "all":
		return chat.ToolUse
	case m.Metadata.Value.Hidden.IsTrue(), role != memory.RoleUser && role != memory.RoleAssistant && role != "":
		return hidden
	}
	return ""
}

const hidden = "system and hidden messages"

// fill copies into t the part of m that the person saw, which may be nothing.
func (m *message) fill(t *chat.Turn) {
	role, meta := m.role(), &m.Metadata.Value
	if kind := m.leftOutAs(); kind != "" {
		if kind != hidden || !words.IsBlank(m.anyText()) { // every conversation opens with an empty one
			t.LeftOut = []string{kind}
		}
		return
	}
	if role == "" {
		if !words.IsBlank(m.text()) {
			t.SkipReason = "has no author"
		}
		return
	}
	if kind := m.Content.Value.Type.Keyword(); kind != "text" && kind != "multimodal_text" && kind != "" {
		t.SkipReason = "has an unknown type of content"
		return
	}
	for _, part := range m.Content.Value.Parts {
		if part.Present && part.Value.Text == "" {
			t.LeftOut = append(t.LeftOut, chat.Media)
		}
	}
	t.Role, t.Text, t.Model = role, stripMarkup(m.text()), string(meta.Model)
	if m.Content.WrongType && m.Content.Instead == "" {
		t.SkipReason = "has content that cannot be read"
	}
	for _, a := range meta.Attachments {
		t.Files = append(t.Files, string(a.Value.Name))
	}
}

func (m *message) text() string {
	var texts []string
	for _, part := range m.Content.Value.Parts {
		text := part.Instead
		kind := part.Value.Type.Keyword()
		if part.Present && (kind == "audio_transcription" || kind == "text" || kind == "") {
			text = part.Value.Text
		}
		if text != "" {
			texts = append(texts, string(text))
		}
	}
	return cmp.Or(strings.Join(texts, "\n"), string(m.Content.Instead))
}

// anyText is the text of a message of any type, tool calls included.
func (m *message) anyText() string { return cmp.Or(m.text(), string(m.Content.Value.Text)) }
