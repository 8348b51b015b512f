package vault

// Release 0.1.0 read the files of several products as generic rows: under other ids, in no
// conversation, and with everyone's words as the owner's. This file finds such a message when
// its file comes again, and gives it the right reading. It keeps its id, marks and links.

import (
	"encoding/json"

	"mycelium/internal/memory"
)

// byRowID matches m to the generic row that it was once stored as.
func (x *matcher) byRowID(m *memory.Message) (found, forgotten bool) {
	if _, exists := x.w.stored(memory.KindMessage, m.ID); exists {
		return true, false
	}
	for _, id := range m.AsRow.IDs(m.Time) {
		h, exists := x.w.stored(memory.KindMessage, id)
		if !exists {
			forgotten = forgotten || x.forgotten != nil && x.forgotten(id)
			continue
		}
		held := x.w.messageRow(h)
		if (held.Source == memory.SourceRows || held.Conversation == m.Conversation) && x.take(m, h, id) {
			return true, false
		}
	}
	return false, forgotten
}

// reread corrects the generic rows that messages were matched to, and returns the places of those messages.
func (c *corrector) reread(messages []memory.Message) map[int]bool {
	w, places := c.w, map[int]bool{}
	const isRow = "SELECT 1 FROM messages CROSS JOIN speakers s ON s.num = speaker WHERE id = ? AND source = ?"
	for i := range messages {
		m := &messages[i]
		if m.AsRow == (memory.Row{}) || w.int(isRow, m.ID, memory.SourceRows) == 0 ||
			w.tombstones(memory.KindConversation)(m.Conversation) {
			continue
		}
		h, _ := w.stored(memory.KindMessage, m.ID)
		if places[i] = !w.keptOut(w.changeKey(h, aspectReading)); places[i] {
			c.due = append(c.due, correction{m.Ref(), aspectReading, toJSON(readingOf(m)), -1})
		}
	}
	c.apply()
	return places
}

// reading is the part of a message that depends on how its file was read.
type reading struct {
	Source, Role, Author, Conversation, Content, Metadata string
	Outside                                               bool
}

func readingOf(m *memory.Message) reading {
	return reading{m.Source, m.Role, m.Author, m.Conversation, m.Content, m.Metadata, m.Outside}
}

func (r *Reader) readingAspect(h Handle) aspect {
	return aspect{
		get: func() string { return toJSON(readingOf(&r.messageRow(h).Message)) },
		set: func(w *Writer, value string) {
			var to reading
			if w.fail(json.Unmarshal([]byte(value), &to)); w.err == nil {
				w.setReading(h, to)
			}
		},
		indexed: true,
	}
}

func (w *Writer) setReading(h Handle, to reading) {
	w.unembed(h.Kind, []uint32{h.Num})
	m := w.messageRow(h)
	who := w.speakerNum(speaker{to.Source, to.Role, to.Author, m.Agent, to.Outside})
	thread := w.growConversations().named(to.Conversation)
	if !thread.stored {
		thread.speaker, thread.First, thread.Last = who, m.Time, m.Time
		thread.num = w.insertRow(memory.KindConversation, thread.columns()).Num
		w.saveConversations(nil, []*conversationRow{&thread.conversationRow})
	}
	if m.sensitivity != 0 { // it stays sensitive wherever it goes
		m.sensitivity = ownMark
	}
	if thread.sensitivity&ownMark != 0 {
		m.sensitivity |= inheritedMark
	}
	before := m.speaker
	m.speaker, m.thread, m.text, m.Metadata = who, thread.num, pack(to.Content), to.Metadata
	if w.updateRow(h, m.columns()); who != before {
		w.countSpoken(map[uint32]int{before: -1, who: 1})
	}
	arrived := arrivals{}
	arrived.add(h.Num, m.Time.UnixMilli(), to.Role != memory.RoleUser)
	w.enqueue(h.Kind, arrived)
}
