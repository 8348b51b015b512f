// Package telegram reads the JSON that Telegram Desktop exports, of one chat or a whole account.
package telegram

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: source, About: "exports of Telegram",
	Recognise: recognise, Read: read,
}}

const source = "telegram"

type message struct {
	ID        jsonfile.Scalar `json:"id"`
	Type      jsonfile.Scalar `json:"type"`
	Date      jsonfile.Scalar `json:"date"`
	UnixTime  jsonfile.Scalar `json:"date_unixtime"`
	From      jsonfile.Scalar `json:"from"`
	FromID    jsonfile.Scalar `json:"from_id"`
	Text      formatted       `json:"text"`
	Entities  formatted       `json:"text_entities"`
	Forwarded jsonfile.Scalar `json:"forwarded_from"`
	File      jsonfile.Scalar `json:"file_name"`
	extras
}

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["chats/list"] || f["left_chats/list"] || f["personal_information/user_id"] ||
		f["messages/*/date_unixtime"] || f["messages/*/from_id"] || f["messages/*/actor_id"] ||
		f["messages/*/type"] && f["messages/*/date"] && f["messages/*/text"]
}

func read(in *importer.Input, out *importer.Output) error {
	w := jsonfile.NewWalker(in.Text(), out)
	// The file is one chat, or an account with lists of them.
	var owner jsonfile.Scalar
	single := newChatReader(w, "", "")
	err := w.File(func(name string) error {
		if name == "personal_information" {
			return w.Object(func(member string) error {
				if member != "user_id" {
					return w.Skip()
				}
				return w.Scalar(&owner)
			})
		}
		if name != "chats" && name != "left_chats" {
			return single.member(name)
		}
		return w.Object(func(member string) error {
			if member != "list" {
				return w.Skip()
			}
			return w.Array("", strings.ReplaceAll(strings.TrimSuffix(name, "s"), "_", " "), func(place string) error {
				listed := newChatReader(w, place, owner)
				return cmp.Or(w.Object(listed.member), listed.Close())
			})
		})
	})
	if err != nil || !single.listed {
		return err
	}
	return single.Close()
}

type chatReader struct {
	chat.Thread
	w        *jsonfile.Walker
	place    string
	id, name jsonfile.Scalar
	kind     jsonfile.Scalar
	owner    jsonfile.Scalar // the account's user id, if the export gives it
	listed   bool            // it has a list of messages
	recalled bool
	alike    chat.Repeats
}

func newChatReader(w *jsonfile.Walker, place string, owner jsonfile.Scalar) *chatReader {
	return &chatReader{Thread: chat.Thread{Out: w.Out, WaitForTitle: true}, w: w, place: place, owner: owner}
}

func (c *chatReader) member(name string) error {
	switch name {
	case "id":
		return c.w.Scalar(&c.id)
	case "type":
		return c.w.Scalar(&c.kind)
	case "name":
		err := c.w.Scalar(&c.name)
		c.Title = string(c.name)
		return err
	case "messages":
		c.listed = true
		return jsonfile.WalkRecords(c.w, c.place, "message", c.message)
	}
	return c.w.Skip()
}

func (c *chatReader) message(place string, m *message) error {
	typed := cmp.Or(flatten(m.Text), flatten(m.Entities))
	text := joinFilled("\n", typed, m.text())
	switch {
	case m.Type.Keyword() == "service":
		c.Out.LeaveOut("notices")
		return nil
	case m.Type.Keyword() == "unsupported":
		c.Out.LeaveOut("messages that Telegram could not export")
		return nil
	case words.IsBlank(text):
		c.Out.LeaveOut("messages without text")
		return nil
	}
	chatID, key := string(cmp.Or(c.id, c.name)), string(m.ID)
	conversation := source + "-" + importer.Digest(10, chatID)
	at := m.UnixTime.Time()
	if at.IsZero() {
		if !c.recalled { // for the zone that it was read in before
			if err := c.Out.Recall(importer.Chat{Source: source, Conversation: conversation}); err != nil {
				return err
			}
			c.recalled = true
		}
		if s, ok := dates.Parse(string(m.Date)); ok && s.Unambiguous() {
			at = dates.LocalTime(c.Out, s, s.Order)
		}
	}
	if at.IsZero() {
		c.Out.Skip(place, dates.BadTime)
		return nil
	}
	if key == "" || chatID == "" {
		key = importer.Digest(18, key, at.Format(time.RFC3339), string(m.From), cmp.Or(typed, text))
		key += strconv.Itoa(c.alike.Count(at, key))
	}
	said := chat.Turn{Time: at, Files: []string{string(m.File)}, Forwarded: string(m.Forwarded)}
	author := words.ShortName(string(cmp.Or(m.From, m.FromID))) // a deleted account has no name
	return c.Add(place, memory.Message{
		ID: conversation + importer.Digest(12, key), Role: c.role(m, author), Author: author,
		Source: source, Conversation: conversation, Time: at, Content: text, Metadata: said.Metadata(),
	})
}

// role needs no name for the owner where the export says who that is.
func (c *chatReader) role(m *message, author string) string {
	if c.owner != "" && (m.FromID == c.owner || m.FromID == "user"+c.owner) ||
		c.kind == "saved_messages" && m.Forwarded == "" {
		return memory.RoleUser
	}
	return c.Out.RoleOf(author)
}
