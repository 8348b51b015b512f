package vault

import (
	"cmp"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

func messageKind() *Kind {
	return &Kind{
		Name: memory.KindMessage, table: "messages", key: "id", time: "time",
		lookupHint: "id; look it up with searchMindscape",
		Section:    section("messages", everyItem(memory.KindMessage, (*Reader).messageRecord), (*Reader).planMessage),
		show:       (*Reader).showMessage, detail: (*Reader).messageDetail,
		corpus:  'm',
		indexed: func(r *Reader, h Handle) (index.Item, index.Text) { return r.messageRow(h).indexed() },
		label:   func(text index.Text) string { return text.Author },
		extract: (*Writer).extractWishes,
		spoken:  "speaker, conversation",
		twins: func(r *Reader, h Handle) []Handle {
			const query = "SELECT num FROM attachments WHERE message = ?"
			return r.withUploadTexts(r.handles(memory.KindAttachment, query, h.Num))
		},
		parts: (*Reader).attachedDocuments,
		marked: func(w *Writer, nums []uint32, sensitive bool) {
			for _, num := range nums {
				w.setSensitive(w.attachedDocuments(Handle{memory.KindMessage, num}), inheritedMark, sensitive)
			}
			if sensitive {
				w.withdrawFromMap(nums, false)
			} else {
				w.returnToMap(len(nums))
			}
			w.recountConversations(w.conversationsOf(nums))
		},
		owns: []string{
			"postdated WHERE message = ?", "unconfirmed WHERE message = ?", "wishes WHERE message = ?",
			"captured WHERE message = ?", "topic_names WHERE message = ?", "reviewed WHERE message = ?",
		},
		otherKeys:  (*Reader).messageKeys,
		undoneKeys: func(r *Reader, h Handle) []string { return []string{undoneMessage(r.keyOf(h))} },
		destroying: (*Writer).destroyingMessages,
	}
}

// messageRow is a message with the numbers of the rows that it shares with others.
type messageRow struct {
	memory.Message
	speaker, thread uint32
	sensitivity     int
	text            storedText
}

func (m *messageRow) columns() []column {
	return []column{
		{"id", &m.ID}, {"conversation", &m.thread}, {"speaker", &m.speaker}, {"time", &m.Time},
		{"position", &m.Position},
		{"pinned", &m.Pinned}, {"sensitive", &m.sensitivity},
		{"title", &m.Title}, {"metadata", &m.Metadata}, {"content", &m.text.plain}, {"packed", &m.text.packed},
		{"(SELECT id FROM conversations WHERE num = t.conversation)", &m.Conversation},
		{"(SELECT 1 FROM unconfirmed WHERE message = t.num)", &m.Unconfirmed},
		{"(SELECT id FROM attachments WHERE message = t.num)", &m.Attachment},
	}
}

func (r *Reader) messageRow(h Handle) *messageRow {
	m := new(messageRow)
	r.load(h, m.columns())
	m.Content = r.unpack(m.text)
	m.Sensitive, m.Inherited = m.sensitivity != 0, m.sensitivity == inheritedMark
	s := r.speaker(m.speaker)
	m.Source, m.Role, m.Author, m.Agent, m.Outside = s.source, s.role, s.author, s.agent, s.outside
	return m
}

func (m *messageRow) indexed() (index.Item, index.Text) {
	item := index.Item{
		Time: m.Time.UnixMilli(), Position: m.Position.UnixMilli(),
		Thread: m.thread, Speaker: m.speaker, Sensitive: m.sensitivity != 0,
		Assistant: m.Role == memory.RoleAssistant, Superseded: m.Superseded(),
	}
	return item, index.Text{Fields: []string{m.Content, m.Title}, Author: m.Author}
}

// Message returns a message, with credentials masked.
func (r *Reader) Message(h Handle) memory.Message {
	m := r.messageRow(h).Message
	m.Content, m.Title, m.Metadata = r.masked(m.Content), r.masked(m.Title), r.masked(m.Metadata)
	return m
}

func (r *Reader) showMessage(h Handle) memory.Item {
	m := r.messageRow(h)
	return memory.Item{
		Ref: m.Ref(), When: memory.Moment{Start: m.Time}, Title: m.Speaker(), Text: m.Content,
		// Whoever reads a name must not take another person for the owner.
		Notes: []string{
			m.Source, when(m.Role == memory.RoleOther, "another person"), when(m.Superseded(), "superseded"),
		},
		Markdown: m.Role == memory.RoleAssistant, Outside: m.Outside, Conversation: m.Conversation, Marks: m.Marks,
	}
}

func (r *Reader) messageDetail(h Handle, options DetailOptions, d *memory.Detail) error {
	m := r.Message(h)
	conversation := memory.Ref{Kind: memory.KindConversation, ID: m.Conversation}
	d.Text, d.Remarks = m.Content, []string{
		when(m.Conversation != "", "Conversation "+conversation.String()+
			labelled(" ", r.ConversationTitle(m.Conversation))),
		when(m.Author != "", "Role: "+m.Role+"."),
		when(m.Attachment != "", "File: "+memory.Ref{Kind: memory.KindAttachment, ID: m.Attachment}.String()),
		labelled("Metadata: ", m.Metadata),
	}
	before, after := r.Neighbours(h, options.Around)
	d.Before, d.After = r.Listing(before), r.Listing(after)
	return nil
}

// attachedDocuments returns the files that an import brought with a message,
// which lie at SOURCE/attachments/ID/.
func (r *Reader) attachedDocuments(h Handle) []Handle {
	return r.handles(memory.KindDocument, `SELECT d.num FROM messages m CROSS JOIN speakers s ON s.num = m.speaker
		CROSS JOIN documents d ON d.path > s.source || '/attachments/' || m.id || '/'
		AND d.path < s.source || '/attachments/' || m.id || '0' WHERE m.num = ?`, h.Num)
}

// messageRecord puts a conversation's title on its opening message, where readers
// of an export look for it.
func (r *Reader) messageRecord(h Handle) *memory.Message {
	m := r.messageRow(h)
	given, _ := first(scanned(r.rows(`SELECT title FROM conversations WHERE num = ?1 AND title != ''
		AND ?2 = (SELECT num FROM messages WHERE conversation = ?1 ORDER BY position, num LIMIT 1)`, m.thread, h.Num),
		(*row).text))
	m.Title = cmp.Or(m.Title, given)
	m.Twin, m.Captured = first(scanned(r.rows("SELECT twin FROM captured WHERE message = ?", h.Num), (*row).text))
	m.Reviewed = r.int("SELECT 1 FROM reviewed WHERE message = ?", h.Num) != 0
	return &m.Message
}

func (r *Reader) planMessage(m *memory.Message) plan {
	if h, exists := r.stored(memory.KindMessage, m.ID); exists {
		return r.planMarking(h, m.Marks)
	}
	if m.Conversation != "" && r.tombstones(memory.KindConversation)(m.Conversation) {
		return plan{outcome: Forgotten}
	}
	return r.planAdding(memory.KindMessage, m.ID, func(w *Writer) error {
		_, err := w.AddMessages([]memory.Message{*m})
		return err
	})
}

// destroyingMessages also removes the speakers and conversations that are left without any.
func (w *Writer) destroyingMessages(nums []uint32) (after func()) {
	w.withdrawFromMap(nums, true)
	conversations, spoken := w.conversationsOf(nums), map[uint32]int{}
	for _, num := range nums {
		spoken[w.num("SELECT speaker FROM messages WHERE num = ?", num)]--
	}
	return func() {
		w.recountConversations(conversations)
		w.countSpoken(spoken)
	}
}
