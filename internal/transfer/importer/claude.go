package importer

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// claudeRoot is the parent of a conversation's first message.
const claudeRoot = "00000000-0000-4000-8000-000000000000"

// claudePlaceholders removes what the text field shows in place of a tool call.
var claudePlaceholders = strings.NewReplacer(
	"```\nThis block is not supported on your current device yet.\n```", "",
	"```\nViewing artifacts created via the Analysis Tool web feature preview isn’t yet supported on mobile.\n```", "",
)

type claudeConversation struct {
	UUID     scalar                      `json:"uuid"`
	Name     scalar                      `json:"name"`
	Created  scalar                      `json:"created_at"`
	Updated  scalar                      `json:"updated_at"`
	Leaf     scalar                      `json:"current_leaf_message_uuid"`
	Messages list[object[claudeMessage]] `json:"chat_messages"`
}

type claudeMessage struct {
	UUID        scalar                    `json:"uuid"`
	Parent      scalar                    `json:"parent_message_uuid"`
	Sender      scalar                    `json:"sender"`
	Created     scalar                    `json:"created_at"`
	Text        scalar                    `json:"text"`
	Content     list[object[claudeBlock]] `json:"content"`
	Attachments list[object[claudeFile]]  `json:"attachments"`
	Files       list[object[claudeFile]]  `json:"files"`
}

type claudeBlock struct {
	Type     scalar                  `json:"type"`
	Text     scalar                  `json:"text"`
	Thinking scalar                  `json:"thinking"`
	Name     scalar                  `json:"name"`
	Input    object[claudeToolInput] `json:"input"`
}

type claudeFile struct {
	Name    scalar `json:"file_name"`
	Content scalar `json:"extracted_content"`
}

func isClaude(s *sample) bool {
	f := s.fields
	return f["chat_messages/*/sender"] || f["chat_messages"] && f["uuid"]
}

func readClaude(r io.Reader, out *output) error {
	return eachRecord(r, out, "conversation", func(place string, record *claudeConversation) error {
		if record.Messages == nil {
			out.skip(place, "has no chat_messages")
			return nil
		}
		c := conversation{
			source: "claude", id: string(record.UUID), title: string(record.Name),
			created: record.Created.time(), updated: record.Updated.time(),
		}
		var branch []int
		made := artifacts{byID: map[scalar]*artifact{}}
		branch, c.mended = liveBranch(record.tree())
		for _, i := range branch {
			t := turn{number: i + 1}
			if m := &record.Messages[i]; m.present {
				m.value.fill(&t)
				made.replay(&m.value)
			} else {
				t.fault = "is not a JSON object"
			}
			c.turns = append(c.turns, t)
		}
		if err := out.conversation(place, &c); err != nil {
			return err
		}
		return made.store(place, &c, out)
	})
}

// tree links the messages. One that names no parent, as in older exports,
// follows the one before it.
func (c *claudeConversation) tree() (nodes []node, tip int) {
	index := make(map[scalar]int, len(c.Messages))
	for i := range c.Messages {
		if id := c.Messages[i].value.UUID; id != "" {
			index[id] = i
		}
	}
	nodes = make([]node, len(c.Messages))
	for i := range c.Messages {
		m := &c.Messages[i].value
		parent, known := index[m.Parent]
		switch {
		case known:
		case m.Parent == "":
			parent = i - 1
		case m.Parent == claudeRoot:
			parent = noNode
		default:
			parent = lostNode
		}
		nodes[i] = node{parent, m.Created.time()}
	}
	if tip, ok := index[c.Leaf]; ok {
		return nodes, tip
	}
	return nodes, noNode
}

// fill gives t what was said in m, and what was attached to it.
func (m *claudeMessage) fill(t *turn) {
	t.key, t.time, t.text = string(m.UUID), m.Created.time(), m.text()
	for _, a := range m.Attachments {
		if text := string(a.value.Content); !isBlank(text) {
			t.attachments = append(t.attachments, attachment{string(a.value.Name), text})
		}
	}
	for _, f := range slices.Concat(m.Attachments, m.Files) {
		t.files = append(t.files, string(f.value.Name))
	}
	if !t.hasRecords() && slices.ContainsFunc(m.Content, func(b object[claudeBlock]) bool { return !isBlank(string(b.value.Text)) }) {
		t.fault = "has an unknown type of content"
	}
	switch m.Sender.word() {
	case "human", "user":
		t.role = memory.RoleUser
	case "assistant":
		t.role = memory.RoleAssistant
	default:
		if t.hasRecords() {
			t.fault = "has a sender that is neither human nor assistant"
		}
	}
}

// text prefers the blocks, since the text field repeats them with the model's
// thinking and placeholders mixed in.
func (m *claudeMessage) text() string {
	var texts []string
	for _, block := range m.Content {
		if text := string(cmp.Or(block.other, block.value.Text)); !isBlank(text) && (!block.present || block.value.Type.word() == "text") {
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		return strings.Join(texts, "\n\n")
	}
	text := string(m.Text)
	if m.Sender.word() == "assistant" {
		if strings.Contains(text, "```") {
			text = claudePlaceholders.Replace(text)
		}
		for _, block := range m.Content {
			if thinking := strings.TrimSpace(string(block.value.Thinking)); thinking != "" {
				text = strings.TrimPrefix(strings.TrimSpace(text), thinking)
			}
		}
	}
	return text
}
