// Package claudeai reads a Claude.ai export: conversations, design chats, artifacts, projects and memories.
package claudeai

import (
	"cmp"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{
	{
		Name: "claude-ai", About: "exports of Claude.ai",
		Recognise: isConversations, Read: readConversations, Advise: advise,
	},
	{Name: "claude-ai", Recognise: isProjects, Read: readProjects},
	{Name: "claude-ai", Recognise: isMemories, Read: readMemories},
	{Name: "claude-ai", Recognise: isDesignChat, Read: readDesignChats},
}

// rootParent is the parent of a conversation's first message.
const rootParent = "00000000-0000-4000-8000-000000000000"

// placeholders removes what the text field shows in place of a tool call.
var placeholders = strings.NewReplacer(
	"```\nThis block is not supported on your current device yet.\n```", "",
	"```\nViewing artifacts created via the Analysis Tool web feature preview isn’t yet supported on mobile.\n```", "",
)

type conversation struct {
	UUID     jsonfile.Scalar                         `json:"uuid"`
	Name     jsonfile.Scalar                         `json:"name"`
	Created  jsonfile.Scalar                         `json:"created_at"`
	Updated  jsonfile.Scalar                         `json:"updated_at"`
	Leaf     jsonfile.Scalar                         `json:"current_leaf_message_uuid"`
	Messages jsonfile.List[jsonfile.Object[message]] `json:"chat_messages"`
}

type message struct {
	UUID        jsonfile.Scalar                       `json:"uuid"`
	Parent      jsonfile.Scalar                       `json:"parent_message_uuid"`
	Sender      jsonfile.Scalar                       `json:"sender"`
	Created     jsonfile.Scalar                       `json:"created_at"`
	Text        jsonfile.Scalar                       `json:"text"`
	Content     jsonfile.List[jsonfile.Object[block]] `json:"content"`
	Attachments jsonfile.List[jsonfile.Object[file]]  `json:"attachments"`
	Files       jsonfile.List[jsonfile.Object[file]]  `json:"files"`
}

type block struct {
	Type     jsonfile.Scalar            `json:"type"`
	Text     jsonfile.Scalar            `json:"text"`
	Thinking jsonfile.Scalar            `json:"thinking"`
	Name     jsonfile.Scalar            `json:"name"`
	Input    jsonfile.Object[toolInput] `json:"input"`
}

type file struct {
	Name    jsonfile.Scalar `json:"file_name"`
	Content jsonfile.Scalar `json:"extracted_content"`
}

func isConversations(s *importer.Sample) bool {
	f := s.Fields
	return f["chat_messages/*/sender"] || f["chat_messages"] && f["uuid"]
}

func advise(s *importer.Sample) string {
	switch {
	case s.Fields["data_files/*/export_url"]:
		return "only lists the zips of a Claude.ai export; download them from its links and import those"
	case s.Fields["conversations/*/chat_messages"]:
		return chat.WrappedList
	}
	return ""
}

func readConversations(in *importer.Input, out *importer.Output) error {
	return jsonfile.EachRecord(in.Text(), out, "conversation", func(place string, record *conversation) error {
		if record.Messages == nil {
			out.Skip(place, "has no chat_messages")
			return nil
		}
		c := chat.Conversation{
			Source: "claude", ID: string(record.UUID), Title: string(record.Name),
			Created: record.Created.Time(), Updated: record.Updated.Time(),
		}
		made := artifacts{byID: map[jsonfile.Scalar]*artifact{}}
		nodes, tip := record.tree()
		c.AddTree(nodes, tip, func(i int, t *chat.Turn) {
			m := &record.Messages[i]
			if !m.Present {
				t.SkipReason = "is not a JSON object"
			} else if m.Value.fill(t); !t.Superseded {
				made.replay(&m.Value)
			}
		})
		if err := chat.Store(out, place, &c); err != nil {
			return err
		}
		return made.store(place, &c, out)
	})
}

// tree links the messages. One that names no parent, as in older exports,
// follows the one before it.
func (c *conversation) tree() (nodes []chat.Node, tip int) {
	index := make(map[jsonfile.Scalar]int, len(c.Messages))
	for i := range c.Messages {
		if id := c.Messages[i].Value.UUID; id != "" {
			index[id] = i
		}
	}
	nodes = make([]chat.Node, len(c.Messages))
	for i := range c.Messages {
		m := &c.Messages[i].Value
		parent, known := index[m.Parent]
		switch {
		case known:
		case m.Parent == "":
			parent = i - 1
		case m.Parent == rootParent:
			parent = chat.NoNode
		default:
			parent = chat.LostNode
		}
		nodes[i] = chat.Node{Parent: parent, Time: m.Created.Time()}
	}
	if tip, ok := index[c.Leaf]; ok {
		return nodes, tip
	}
	return nodes, chat.NoNode
}

// fill gives t what was said in m, and what was attached to it.
func (m *message) fill(t *chat.Turn) {
	t.Key, t.Time, t.Text = string(m.UUID), m.Created.Time(), m.text()
	for _, a := range m.Attachments {
		if text := string(a.Value.Content); !words.IsBlank(text) {
			t.Attachments = append(t.Attachments, chat.Attachment{Name: string(a.Value.Name), Text: text})
		}
	}
	for _, f := range slices.Concat(m.Attachments, m.Files) {
		t.Files = append(t.Files, string(f.Value.Name))
	}
	for range m.Files {
		t.LeftOut = append(t.LeftOut, chat.Media)
	}
	for _, b := range m.Content {
		if kind := b.Value.Type.Keyword(); b.Present && kind != "text" && kind != "voice_note" &&
			kind != "token_budget" && (t.Superseded || !b.Value.writesArtifact()) {
			t.LeftOut = append(t.LeftOut, kindOfBlock(b.Value.Type))
		}
	}
	hasText := func(b jsonfile.Object[block]) bool { return !words.IsBlank(string(b.Value.Text)) }
	if !t.HasRecords() && slices.ContainsFunc(m.Content, hasText) {
		t.SkipReason = "has an unknown type of content"
	}
	switch m.Sender.Keyword() {
	case "human", "user":
		t.Role = memory.RoleUser
	case "assistant":
		t.Role = memory.RoleAssistant
	default:
		if t.HasRecords() {
			t.SkipReason = "has a sender that is neither human nor assistant"
		}
	}
}

// kindOfBlock returns what the report calls a block that is not speech.
func kindOfBlock(blockType jsonfile.Scalar) string {
	switch kind := blockType.Keyword(); {
	case strings.HasSuffix(kind, "thinking"):
		return chat.Reasoning
	case strings.HasPrefix(kind, "tool_"):
		return chat.ToolUse
	case kind == "image":
		return chat.Media
	}
	return "other parts of messages"
}

// text prefers the blocks, since the text field repeats them with the model's
// thinking and placeholders mixed in.
func (m *message) text() string {
	var texts []string
	for _, block := range m.Content {
		text, kind := string(cmp.Or(block.Instead, block.Value.Text)), block.Value.Type.Keyword()
		if !words.IsBlank(text) && (!block.Present || kind == "text" || kind == "voice_note") {
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		return strings.Join(texts, "\n\n")
	}
	text := string(m.Text)
	if m.Sender.Keyword() == "assistant" {
		if strings.Contains(text, "```") {
			text = placeholders.Replace(text)
		}
		for _, block := range m.Content {
			if thinking := strings.TrimSpace(string(block.Value.Thinking)); thinking != "" {
				text = strings.TrimPrefix(strings.TrimSpace(text), thinking)
			}
		}
	}
	return text
}
