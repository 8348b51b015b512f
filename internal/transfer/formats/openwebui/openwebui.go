// Package openwebui reads the chats that Open WebUI exports as JSON.
package openwebui

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: source, About: "exports of Open WebUI",
	Recognise: recognise, Read: read,
}}

const source = "open-webui"

// record is a chat in its wrapper or, in older files, a bare chat.
type record struct {
	body
	Chat    jsonfile.Object[body] `json:"chat"`
	Created jsonfile.Scalar       `json:"created_at"`
	Updated jsonfile.Scalar       `json:"updated_at"`
}

type body struct {
	Title   jsonfile.Scalar `json:"title"`
	Time    jsonfile.Scalar `json:"timestamp"`
	History jsonfile.Object[struct {
		Current  jsonfile.Scalar                            `json:"currentId"`
		Messages jsonfile.Members[jsonfile.Object[message]] `json:"messages"`
	}] `json:"history"`
	Messages jsonfile.List[jsonfile.Object[message]] `json:"messages"`
}

type message struct {
	ID      jsonfile.Scalar                                `json:"id"`
	Parent  jsonfile.Scalar                                `json:"parentId"`
	Role    jsonfile.Scalar                                `json:"role"`
	Time    jsonfile.Scalar                                `json:"timestamp"`
	Model   jsonfile.Scalar                                `json:"model"`
	Content jsonfile.List[jsonfile.Object[chat.TextBlock]] `json:"content"`
	Output  jsonfile.List[jsonfile.Object[struct {
		Type    jsonfile.Scalar                                `json:"type"`
		Content jsonfile.List[jsonfile.Object[chat.TextBlock]] `json:"content"`
	}]] `json:"output"`
	Files jsonfile.List[jsonfile.Object[struct {
		Name jsonfile.Scalar `json:"name"`
	}]] `json:"files"`
}

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["chat/*/currentId"] || f["chat/history"] && f["chat/*/messages"] ||
		f["history/messages"] || f["history/currentId"] ||
		f["chat/messages"] && (f["chat/models"] || f["chat/title"] || f["title"]) ||
		f["models"] && f["title"] && f["messages/*/role"]
}

func read(in *importer.Input, out *importer.Output) error {
	return jsonfile.EachRecord(in.Text(), out, "chat", func(place string, r *record) error {
		b := &r.body
		if r.Chat.Present {
			b = &r.Chat.Value
		}
		if b.History.Value.Messages == nil && b.Messages == nil {
			out.Skip(place, "has no messages")
			return nil
		}
		c := chat.Conversation{
			Source: source, Title: string(cmp.Or(r.Title, b.Title)),
			Created: cmp.Or(r.Created.Time(), b.Time.Time()),
			Updated: cmp.Or(r.Updated.Time(), in.Modified), // all times are optional in this format
		}
		list, nodes, tip := b.tree()
		c.AddTree(nodes, tip, func(i int, t *chat.Turn) { list[i].fill(t) })
		c.ID = conversationID(c.Turns, nodes)
		return chat.Store(out, place, &c)
	})
}

// tree returns the chat's messages, how they hang together, and the last one that is shown.
func (b *body) tree() (list []*message, nodes []chat.Node, tip int) {
	history := &b.History.Value
	if len(history.Messages) == 0 {
		for i := range b.Messages {
			m := &b.Messages[i].Value
			list, nodes = append(list, m), append(nodes, chat.Node{Parent: i - 1, Time: m.Time.Time()})
		}
		return list, nodes, len(list) - 1
	}
	indexes := map[jsonfile.Scalar]int{}
	for i := range history.Messages {
		member := &history.Messages[i]
		member.Value.Value.ID, indexes[member.Name] = member.Name, i
		list = append(list, &member.Value.Value)
	}
	for _, m := range list {
		parent, found := indexes[m.Parent]
		if m.Parent == "" {
			parent = chat.NoNode
		} else if !found {
			parent = chat.LostNode
		}
		nodes = append(nodes, chat.Node{Parent: parent, Time: m.Time.Time()})
	}
	if tip, found := indexes[history.Current]; found {
		return list, nodes, tip
	}
	return list, nodes, chat.NoNode
}

// conversationID names a chat after its oldest first message, because Open WebUI
// gives a chat a new id when it imports it, but leaves its messages' ids alone.
func conversationID(turns []chat.Turn, nodes []chat.Node) string {
	var first *chat.Turn
	for i := range turns {
		if t := &turns[i]; nodes[t.Number-1].Parent < 0 &&
			(first == nil || cmp.Or(t.Time.Compare(first.Time), t.Number-first.Number) < 0) {
			first = t
		}
	}
	const uuidLength = 36
	switch {
	case first == nil:
		return ""
	case len(first.Key) == uuidLength:
		return source + "-" + importer.Digest(16, first.Key)
	}
	// Converted chats have ids such as "1", which other chats use too.
	return source + "-" + importer.Digest(16, first.Key, first.Fingerprint())
}

// workings matches the blocks in which a reply shows reasoning and the use of tools.
var workings = regexp.MustCompile(
	`(?s)<details\s[^>]*?type="(?:reasoning|tool_calls|code_interpreter)".*?(?:</details>\s*|$)|` +
		`^\s*<think>.*?</think>\s*`)

func (m *message) fill(turn *chat.Turn) {
	turn.Key, turn.Role = string(m.ID), m.Role.Keyword()
	text := strings.Join(chat.Speech(m.Content), "\n\n")
	turn.AsRow = memory.Row{ID: turn.Key, Content: text}
	switch turn.Role {
	case memory.RoleUser:
		for _, file := range m.Files {
			turn.Files = append(turn.Files, string(file.Value.Name))
		}
	case memory.RoleAssistant:
		turn.Model = string(m.Model)
		text = workings.ReplaceAllStringFunc(text, func(string) string {
			turn.LeftOut = append(turn.LeftOut, "reasoning and tool calls")
			return ""
		})
		if words.IsBlank(text) {
			text = m.outputText()
		}
	default:
		turn.LeftOut = []string{"instructions and tool results"}
		return
	}
	if turn.Text = text; words.IsBlank(text) && turn.LeftOut == nil {
		turn.LeftOut = []string{"messages without text"}
	}
}

// outputText returns the speech among the items of a newer reply.
func (m *message) outputText() string {
	var texts []string
	for _, item := range m.Output {
		for _, block := range item.Value.Content {
			if item.Value.Type == "message" {
				texts = append(texts, string(block.Instead+block.Value.Text))
			}
		}
	}
	return strings.Join(slices.DeleteFunc(texts, words.IsBlank), "\n\n")
}
