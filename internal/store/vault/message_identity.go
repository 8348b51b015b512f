package vault

// A message is known by its id. This file finds those that come again under
// another id: after a rename, under other flags, or first live and then in an export.

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// StoredMessage is what recognising a chat needs to know of a message.
type StoredMessage struct {
	Handle
	ID, Conversation, Author string
	Time                     time.Time
}

// MessagesSaying returns the messages of a source that have exactly this text, and one of these times.
func (r *Reader) MessagesSaying(source, content string, times []time.Time) []StoredMessage {
	var found []StoredMessage
	for _, at := range times {
		for row := range r.rows(`SELECT m.num, m.id, (SELECT id FROM conversations WHERE num = conversation), author,
			content, packed FROM messages m INDEXED BY messages_by_time CROSS JOIN speakers s ON s.num = speaker
			WHERE time = ? AND source = ? AND (content = ? OR ? AND packed IS NOT NULL)`,
			at, source, content, len(content) >= packedFrom) {
			m := StoredMessage{Handle{memory.KindMessage, row.num()}, row.text(), row.text(), row.text(), at}
			if r.messageText(row) == content {
				found = append(found, m)
			}
		}
	}
	return found
}

// StoredChat is what recognising a chat needs to know of a conversation.
type StoredChat struct {
	ID, Title         string
	First, Last       time.Time
	Messages, Authors int
	Latest            Handle
}

// ChatOf returns the conversation with this id, or else the latest of a source with this title, if it is given.
func (r *Reader) ChatOf(id, source, title string) (chat StoredChat, found bool) {
	h, exists := r.stored(memory.KindConversation, id)
	if !exists && title != "" {
		h.Num = r.num(`SELECT c.num FROM conversations c CROSS JOIN speakers s ON s.num = speaker
			WHERE title = ? AND source = ? ORDER BY last DESC`, title, source)
	}
	if h.Num == 0 {
		return chat, false
	}
	c := r.conversationRow(h)
	latest := r.num("SELECT num FROM messages WHERE conversation = ? ORDER BY position DESC LIMIT 1", h.Num)
	authors := r.int("SELECT count(*) FROM (SELECT DISTINCT speaker FROM messages WHERE conversation = ? LIMIT 2)",
		h.Num)
	return StoredChat{c.ID, c.Title, c.First, c.Last, c.Messages, authors, Handle{memory.KindMessage, latest}}, true
}

// MessagesWithin counts a conversation's messages that lie strictly between two times.
func (r *Reader) MessagesWithin(conversation string, from, to time.Time) int {
	return r.int("SELECT count(*) FROM messages WHERE conversation = ? AND position > ? AND position < ?",
		r.Thread(conversation), from, to)
}

// ForgottenMessages returns a test for the id or the [Fingerprint] of a forgotten message, or nil if there is none.
func (r *Reader) ForgottenMessages() func(key string) bool {
	if r.int("SELECT 1 FROM tombstones LIMIT 1") == 0 {
		return nil
	}
	return r.tombstones(memory.KindMessage)
}

// ForgottenChats returns a test for the [Fingerprint], without a conversation, of a
// message at either end of a conversation that was forgotten whole.
func (r *Reader) ForgottenChats() func(key string) bool { return r.tombstones(memory.KindConversation) }

// Fingerprint stands for a message among the tombstones, whoever is said to have written it.
// One without a conversation keeps nothing out by itself: it serves to recognise a chat.
func Fingerprint(conversation string, at time.Time, content string) string {
	return fmt.Sprintf("\n%s\n%d\n%s", conversation, at.UnixMilli(), content) // no id has a line break
}

// messageKeys returns the keys, other than its id, under which a forgotten message may come again.
func (r *Reader) messageKeys(h Handle) []string {
	for row := range r.rows("SELECT twin FROM captured WHERE message = ?", h.Num) {
		if twin := row.text(); twin != "" {
			return []string{twin}
		}
		m := r.messageRow(h)
		return []string{livePeriodKey(m.Time), liveKey(&m.Message, m.Time)}
	}
	if !strings.HasPrefix(r.keyOf(h), memory.SourceWhatsApp+"-") {
		return nil
	}
	m := r.messageRow(h)
	return []string{Fingerprint(m.Conversation, m.Time, m.Content), Fingerprint("", m.Time, m.Content)}
}

// chatKeys returns the keys by which a forgotten chat is known under another name.
func (r *Reader) chatKeys(h Handle) (keys []string) {
	const eachEnd = 50
	for _, order := range []string{"", " DESC"} {
		for row := range r.rows(`SELECT time, content, packed FROM messages WHERE conversation = ?1
			AND ?2 = (SELECT source FROM speakers WHERE num = (SELECT speaker FROM conversations WHERE num = ?1))
			ORDER BY position`+order+" LIMIT ?3", h.Num, memory.SourceWhatsApp, eachEnd) {
			keys = append(keys, Fingerprint("", row.time(time.UTC), r.messageText(row)))
		}
	}
	return keys
}

// matcher finds the stored or forgotten counterparts of one batch of messages.
type matcher struct {
	w         *Writer
	forgotten func(key string) bool // nil if nothing is
	// taken holds, for each stored message that has been matched, the id that it came with.
	taken map[Handle]string
	live  map[int][]liveTurn // by size
	// periods caches whether a live turn of a period was forgotten.
	periods map[string]bool
}

// identify gives each message that is already stored the id that it is stored under. It returns
// which are forgotten under another key, and which stand for a turn that was captured live.
func (w *Writer) identify(messages []memory.Message) (forgotten, live map[int]bool) {
	x := matcher{w, w.ForgottenMessages(), map[Handle]string{}, w.liveTurns(messages), map[string]bool{}}
	forgotten, live = map[int]bool{}, map[int]bool{}
	var unmatched []int
	for i := range messages {
		m := &messages[i]
		var found, gone bool
		if m.AsRow != (memory.Row{}) {
			found, gone = x.byRowID(m)
		} else if m.Former != nil {
			found, gone = x.byFormer(m)
		}
		if !found && !gone {
			if found, gone = x.byLiveTurn(m); found {
				live[i] = true
			}
		}
		if gone {
			forgotten[i] = true
		} else if !found && m.Former != nil && m.Former.TimedID && len(m.Former.Times) > 0 {
			unmatched = append(unmatched, i)
		}
	}
	// A message whose time was corrected keeps its id, which is now also that of its old time.
	for _, i := range unmatched {
		h, _ := w.stored(memory.KindMessage, messages[i].ID)
		if by, taken := x.taken[h]; taken && by != messages[i].ID {
			messages[i].ID += "-b"
		}
	}
	return forgotten, live
}

// take matches m to a stored message, unless another message of the batch has been.
func (x *matcher) take(m *memory.Message, h Handle, id string) bool {
	if by, taken := x.taken[h]; taken && by != m.ID {
		return false
	}
	x.taken[h], m.ID = m.ID, id
	return true
}

func (x *matcher) byFormer(m *memory.Message) (found, forgotten bool) {
	f := m.Former
	byTime := func() bool {
		return slices.ContainsFunc(x.w.MessagesSaying(m.Source, m.Content, f.Times), func(s StoredMessage) bool {
			return s.Conversation == m.Conversation && (!f.TimedID || s.Author == m.Author) && x.take(m, s.Handle, s.ID)
		})
	}
	byID := func(id string) bool {
		h, exists := x.w.stored(memory.KindMessage, id)
		return exists && x.take(m, h, id)
	}
	if f.TimedID && byTime() || byID(m.ID) && !f.TimedID {
		return true, false
	}
	ids := f.IDs()
	if x.forgotten != nil && (x.forgotten(m.ID) || slices.ContainsFunc(ids, x.forgotten)) {
		_, savedAgain := x.w.stored(memory.KindMessage, m.ID)
		return false, !savedAgain
	} else if f.TimedID {
		return false, false
	}
	if slices.ContainsFunc(ids, byID) || byTime() {
		return true, false
	}
	inAnyChat := func(at time.Time) bool { return x.forgotten(Fingerprint("", at, m.Content)) }
	inThisChat := func(at time.Time) bool {
		return x.forgotten(Fingerprint(m.Conversation, at, m.Content)) || f.ChatEmptied && inAnyChat(at)
	}
	return false, f.ChatForgotten ||
		x.forgotten != nil && (slices.ContainsFunc(f.Times, inThisChat) || slices.ContainsFunc(f.UndoneTimes, inAnyChat))
}
