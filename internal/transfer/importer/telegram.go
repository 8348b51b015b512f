package importer

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
)

const telegram = "telegram"

type telegramMessage struct {
	ID        scalar                      `json:"id"`
	Type      scalar                      `json:"type"`
	Date      scalar                      `json:"date"`
	UnixTime  scalar                      `json:"date_unixtime"`
	From      scalar                      `json:"from"`
	FromID    scalar                      `json:"from_id"`
	Text      list[object[telegramPiece]] `json:"text"`
	Entities  list[object[telegramPiece]] `json:"text_entities"`
	Forwarded scalar                      `json:"forwarded_from"`
	File      scalar                      `json:"file_name"`
}

type telegramPiece struct {
	Text scalar `json:"text"`
	Link scalar `json:"href"`
}

func isTelegram(s *sample) bool {
	f := s.fields
	return f["chats/list"] || f["left_chats/list"] || f["personal_information/user_id"] ||
		f["messages/*/date_unixtime"] || f["messages/*/from_id"] || f["messages/*/actor_id"] ||
		f["messages/*/type"] && f["messages/*/date"] && f["messages/*/text"]
}

func readTelegram(r io.Reader, out *output) error {
	w := newWalker(r, out)
	// The file is one chat, or an account with lists of them.
	single := newTelegramChat(w, "")
	err := w.file(func(name string) error {
		if name != "chats" && name != "left_chats" {
			return single.member(name)
		}
		return w.object(func(member string) error {
			if member != "list" {
				return w.skip()
			}
			return w.array("", strings.ReplaceAll(strings.TrimSuffix(name, "s"), "_", " "), func(place string) error {
				chat := newTelegramChat(w, place)
				fault := w.object(chat.member)
				if err := chat.close(); err != nil {
					return stopped{err}
				}
				return fault
			})
		})
	})
	if err != nil || !single.listed {
		return err
	}
	return single.close()
}

type telegramChat struct {
	thread
	w        *walker
	place    string
	id, name scalar
	listed   bool // it has a list of messages
	alike    repeats
}

func newTelegramChat(w *walker, place string) *telegramChat {
	return &telegramChat{thread: thread{out: w.out, hold: true}, w: w, place: place}
}

func (c *telegramChat) member(name string) error {
	switch name {
	case "id":
		return c.w.scalar(&c.id)
	case "name":
		err := c.w.scalar(&c.name)
		c.title = string(c.name)
		return err
	case "messages":
		c.listed = true
		return walkRecords(c.w, c.place, "message", c.message)
	}
	return c.w.skip()
}

func (c *telegramChat) message(place string, m *telegramMessage) error {
	text := cmp.Or(flatten(m.Text), flatten(m.Entities))
	if m.Type.word() == "service" || isBlank(text) {
		c.out.file.Omitted++
		return nil
	}
	at := m.UnixTime.time()
	if at.IsZero() {
		if s, ok := parseStamp(string(m.Date)); ok && s.settled() {
			at = c.out.localTime(s, s.order)
		}
	}
	if at.IsZero() {
		c.out.skip(place, badTime)
		return nil
	}
	chat, key := string(cmp.Or(c.id, c.name)), string(m.ID)
	if key == "" || chat == "" {
		key = digest(18, key, at.Format(time.RFC3339), string(m.From), text)
		key += strconv.Itoa(c.alike.count(at, key))
	}
	conversation := telegram + "-" + digest(10, chat)
	said := turn{time: at, files: []string{string(m.File)}, forwarded: string(m.Forwarded)}
	author := shortName(string(cmp.Or(m.From, m.FromID))) // a deleted account has no name
	return c.add(place, memory.Message{
		ID: conversation + digest(12, key), Role: c.out.roleOf(author), Author: author,
		Source: telegram, Conversation: conversation, Time: at, Content: text, Metadata: said.metadata(),
	})
}

// flatten joins the pieces of a formatted text. A link's target follows it all,
// so that the words stay as they were written.
func flatten(pieces list[object[telegramPiece]]) string {
	var text, links strings.Builder
	for _, piece := range pieces {
		text.WriteString(string(cmp.Or(piece.other, piece.value.Text)))
		if link := piece.value.Link; link != "" && link != piece.value.Text {
			links.WriteString("\n" + string(link))
		}
	}
	return text.String() + links.String()
}
