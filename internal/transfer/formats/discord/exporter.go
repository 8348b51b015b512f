package discord

import (
	"cmp"
	"io"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/importer"
)

type user struct {
	named
	Nickname jsonfile.Scalar `json:"nickname"`
	IsBot    jsonfile.Scalar `json:"isBot"`
}

func (u *user) shownName() string { return string(cmp.Or(u.Nickname, u.Name, u.ID)) }

type exportedMessage struct {
	ID          jsonfile.Scalar                      `json:"id"`
	Type        jsonfile.Scalar                      `json:"type"`
	Time        jsonfile.Scalar                      `json:"timestamp"`
	Content     jsonfile.Scalar                      `json:"content"`
	Author      jsonfile.Object[user]                `json:"author"`
	Mentions    jsonfile.List[jsonfile.Object[user]] `json:"mentions"`
	Attachments jsonfile.List[jsonfile.Object[struct {
		Name jsonfile.Scalar `json:"fileName"`
	}]] `json:"attachments"`
	Forwarded jsonfile.Object[struct{}] `json:"forwardedMessage"`
}

func isExporterFile(s *importer.Sample) bool {
	return s.Fields["guild/id"] && s.Fields["channel/id"] && s.Fields["messages"]
}

func readExporterFile(in *importer.Input, out *importer.Output) error {
	// The names come first unless the file was rewritten, so this pass is short.
	about := map[string]named{}
	first := jsonfile.NewWalker(in.Preview(), out.Discard())
	_ = first.Object(func(name string) error { // the second pass meets the same faults
		if name != "guild" && name != "channel" {
			return first.Skip()
		}
		var value named
		raw, err := first.Value()
		jsonfile.Unmarshal(raw, &value) // one that is no object only lacks a name
		if about[name] = value; len(about) == 2 {
			return io.EOF
		}
		return err
	})
	server := about["guild"]
	c := channel{out, string(about["channel"].ID), channelTitle(about["channel"].Name, server), server.ID != "0"}
	w := jsonfile.NewWalker(in.Text(), out)
	return w.File(func(name string) error {
		if name != "messages" {
			return w.Skip()
		}
		return jsonfile.WalkRecords(w, "", "message", c.exported)
	})
}

func (c *channel) exported(place string, m *exportedMessage) error {
	author := &m.Author.Value
	switch m.Type.Keyword() {
	case "", "default", "reply", "0", "19":
	case "20", "23", "chatinputcommand", "contextmenucommand": // an app's answer to a command
		author.IsBot = "true"
	default:
		c.out.LeaveOut("notices")
		return nil
	}
	if m.Forwarded.Present {
		if c.out.LeaveOut("forwarded messages"); m.Content == "" {
			return nil
		}
	}
	names := map[string]string{}
	for _, mentioned := range m.Mentions {
		names[string(mentioned.Value.ID)] = mentioned.Value.shownName()
	}
	said := chat.Turn{Key: string(m.ID), Time: m.Time.Time(), Text: plainText(m.Content, names), Role: memory.RoleOther}
	for _, file := range m.Attachments {
		said.Files = append(said.Files, string(file.Value.Name))
	}
	if !author.IsBot.IsTrue() {
		said.Role = c.out.RoleOf(string(author.Name), string(author.Nickname), string(author.ID))
	}
	return c.store(place, &said, author.shownName())
}
