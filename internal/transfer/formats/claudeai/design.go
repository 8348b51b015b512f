package claudeai

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// designChat is a conversation in Claude Design. It has no branches.
type designChat struct {
	UUID     jsonfile.Scalar `json:"uuid"`
	Title    jsonfile.Scalar `json:"title"`
	Created  jsonfile.Scalar `json:"created_at"`
	Updated  jsonfile.Scalar `json:"updated_at"`
	Messages jsonfile.List[jsonfile.Object[struct {
		UUID    jsonfile.Scalar                `json:"uuid"`
		Role    jsonfile.Scalar                `json:"role"`
		Created jsonfile.Scalar                `json:"created_at"`
		Content jsonfile.Object[designContent] `json:"content"`
	}]] `json:"messages"`
}

type designContent struct {
	Text        jsonfile.Scalar `json:"content"`
	Time        jsonfile.Scalar `json:"timestamp"`
	Author      jsonfile.Scalar `json:"authorName"`
	Attachments jsonfile.List[jsonfile.Object[struct {
		Name    jsonfile.Scalar `json:"name"`
		Content jsonfile.Scalar `json:"content"`
	}]] `json:"attachments"`
	Blocks jsonfile.List[jsonfile.Object[struct {
		Type    jsonfile.Scalar                `json:"type"`
		Text    jsonfile.Scalar                `json:"text"`
		Message jsonfile.Object[designContent] `json:"message"` // what the person put in
	}]] `json:"contentBlocks"`
}

// contentObject tells a design chat from a plain list of messages, whose content is text.
var contentObject = regexp.MustCompile(`"content"\s*:\s*\{`)

func isDesignChat(s *importer.Sample) bool {
	f := s.Fields
	return f["uuid"] && f["messages"] && (f["project/uuid"] && !f["messages/*/content"] && s.Final ||
		f["messages/*/role"] && contentObject.Match(s.Opening))
}

func readDesignChats(in *importer.Input, out *importer.Output) error {
	return jsonfile.EachRecord(in.Text(), out, "conversation", func(place string, record *designChat) error {
		c := chat.Conversation{
			Source: "claude", ID: string(record.UUID), Title: string(record.Title),
			Created: record.Created.Time(), Updated: record.Updated.Time(),
		}
		for i, m := range record.Messages {
			content := &m.Value.Content.Value
			content.Text = cmp.Or(content.Text, m.Value.Content.Instead)
			t := chat.Turn{
				Number: i + 1, Key: string(m.Value.UUID), Time: cmp.Or(content.Time.Time(), m.Value.Created.Time()),
			}
			switch m.Value.Role.Keyword() {
			case "user", "human":
				c.Turns = append(c.Turns, content.asUser(t))
			case "assistant":
				c.Turns = append(c.Turns, content.asAssistant(t)...)
			default:
				t.SkipReason = "has a role that is neither user nor assistant"
				c.Turns = append(c.Turns, t)
			}
		}
		markColleagues(c.Turns, out)
		return chat.Store(out, place, &c)
	})
}

func (c *designContent) asUser(t chat.Turn) chat.Turn {
	t.Role, t.Text, t.Author = memory.RoleUser, string(c.Text), words.ShortName(string(c.Author))
	for _, a := range c.Attachments {
		name, text := string(a.Value.Name), string(a.Value.Content)
		if t.Files = append(t.Files, name); words.IsBlank(text) {
			t.LeftOut = append(t.LeftOut, chat.Media)
		} else {
			t.Attachments = append(t.Attachments, chat.Attachment{Name: name, Text: text})
		}
	}
	return t
}

// asAssistant returns a reply, in several turns if the person interrupted it.
func (c *designContent) asAssistant(t chat.Turn) (turns []chat.Turn) {
	key := t.Key
	next := func() chat.Turn {
		if key == "" {
			return chat.Turn{Number: t.Number, Time: t.Time}
		}
		return chat.Turn{Number: t.Number, Time: t.Time, Key: key + "/" + strconv.Itoa(len(turns))}
	}
	var texts []string
	finish := func() {
		t.Role, t.Text, texts = memory.RoleAssistant, strings.Join(texts, "\n\n"), nil
		turns = append(turns, t)
	}
	spoke := false
	for _, block := range c.Blocks {
		switch b := &block.Value; b.Type.Keyword() {
		case "text":
			texts, spoke = append(texts, string(b.Text)), true
		case "user_interjection":
			finish()
			t.Time = cmp.Or(b.Message.Value.Time.Time(), t.Time)
			turns = append(turns, b.Message.Value.asUser(next()))
			t = next()
		default:
			t.LeftOut = append(t.LeftOut, kindOfBlock(b.Type))
		}
	}
	if !spoke {
		texts = []string{string(c.Text)}
	}
	finish()
	return turns
}

// markColleagues looks for the owner by name where several people wrote in one chat.
func markColleagues(turns []chat.Turn, out *importer.Output) {
	first := slices.IndexFunc(turns, func(t chat.Turn) bool { return t.Author != "" })
	byAnother := func(t chat.Turn) bool { return t.Author != "" && t.Author != turns[first].Author }
	if !slices.ContainsFunc(turns, byAnother) {
		return
	}
	for i := range turns {
		if turns[i].Author != "" {
			turns[i].Role = out.RoleOf(turns[i].Author)
		}
	}
}
