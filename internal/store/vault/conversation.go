package vault

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

func conversationKind() *Kind {
	return &Kind{
		Name: memory.KindConversation, table: "conversations", key: "id", time: "last", exists: "messages > 0",
		lookupHint: "id; look it up with listConversations",
		Section: section("conversations",
			everyItem(memory.KindConversation, (*Reader).conversationRecord), (*Reader).planConversation),
		show: (*Reader).showConversation, detail: (*Reader).conversationDetail,
		corpus:     'c',
		indexed:    func(r *Reader, h Handle) (index.Item, index.Text) { return r.conversationRow(h).indexed() },
		spoken:     "speaker, num",
		pastTexts:  savedTitles,
		otherKeys:  func(r *Reader, h Handle) []string { return append(r.chatKeys(h), r.worksKeys(h)...) },
		destroying: (*Writer).forgetTitledFiles,
		members:    func(r *Reader, h Handle) []Handle { return append(r.messagesOf(h), r.works(h)...) },
		parts:      (*Reader).turnsCapturedElsewhere,
		marked: func(w *Writer, nums []uint32, sensitive bool) {
			for i := 0; sensitive && i < len(nums); i++ {
				w.setSensitive(w.turnsCapturedElsewhere(Handle{memory.KindConversation, nums[i]}), ownMark, true)
			}
		},
	}
}

// messagesOf returns all of a conversation's messages, whoever may see them.
func (r *Reader) messagesOf(h Handle) []Handle {
	return r.handles(memory.KindMessage, "SELECT num FROM messages WHERE conversation = ?", h.Num)
}

// conversationRow is a conversation as it is stored, whoever may see its messages.
type conversationRow struct {
	memory.Conversation
	num, speaker uint32
	sensitivity  int
}

func (c *conversationRow) columns() []column {
	return []column{
		{"id", &c.ID}, {"speaker", &c.speaker}, {"messages", &c.Messages}, {"first", &c.First}, {"last", &c.Last},
		{"project", &c.Project}, {"title", &c.Title}, {"pinned", &c.Pinned}, {"sensitive", &c.sensitivity},
	}
}

func (r *Reader) conversationRow(h Handle) *conversationRow {
	c := &conversationRow{num: h.Num}
	r.load(h, c.columns())
	c.Sensitive = c.sensitivity != 0
	return c
}

func (c *conversationRow) indexed() (index.Item, index.Text) {
	item := index.Item{Time: c.Last.UnixMilli(), Thread: c.num, Speaker: c.speaker, Sensitive: c.sensitivity != 0}
	return item, index.Text{Fields: []string{c.Title}}
}

// Turns returns a conversation's messages in order. Naming a sensitive
// conversation is asking for its messages, but not for those marked on their own.
func (r *Reader) Turns(h Handle) []Handle {
	var turns []Handle
	for turn, verdict := range r.verdicts(memory.KindMessage, "conversation = ? ORDER BY position, num", h.Num) {
		if verdict == shown || verdict == withheld && r.sensitivity(turn) == inheritedMark {
			turns = append(turns, turn)
		} else if verdict == withheld {
			r.Withhold(turn)
		}
	}
	return turns
}

// Conversation describes a conversation by those of its messages that a listing
// would show. Without a title from its source, it has one made from the first.
func (r *Reader) Conversation(h Handle) memory.Conversation {
	c, sees := r.conversationRow(h), r.Sees(memory.KindMessage)
	c.Source, c.Title = r.speaker(c.speaker).source, r.masked(cmp.Or(c.Title, r.openingWords(h)))
	c.First, c.Last, c.Messages = time.Time{}, time.Time{}, 0
	var speakers []uint32
	for row := range r.rows("SELECT speaker, sensitive & 1, time FROM messages WHERE conversation = ? "+
		"ORDER BY position", h.Num) {
		item, at := index.Item{Thread: h.Num, Speaker: row.num(), Sensitive: row.bool()}, row.time(r.vault.zone)
		if !sees(item) {
			continue
		}
		c.Messages++
		c.cover(at)
		if !slices.Contains(speakers, item.Speaker) {
			speakers = append(speakers, item.Speaker)
		}
	}
	for _, num := range speakers {
		s := r.speaker(num)
		if name := cmp.Or(s.author, s.role); !slices.Contains(c.Participants, name) {
			c.Participants = append(c.Participants, name)
		}
	}
	return c.Conversation
}

// cover widens the conversation's span to include a time.
func (c *conversationRow) cover(t time.Time) {
	if c.First.IsZero() || t.Before(c.First) {
		c.First = t
	}
	if t.After(c.Last) {
		c.Last = t
	}
}

// titleLength is how many characters of a message stand in for a title.
const titleLength = 80

// openingWords makes a title from the first message that a listing would show.
func (r *Reader) openingWords(h Handle) string {
	for turn, verdict := range r.verdicts(memory.KindMessage, "conversation = ? ORDER BY position, num", h.Num) {
		if verdict != shown {
			continue
		}
		m := r.Message(turn)
		line, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(m.Title, m.Content)), "\n")
		if start := []rune(line[:min(len(line), 5*titleLength)]); len(start) > titleLength && m.Title == "" {
			return string(start[:titleLength]) + "…"
		}
		return line
	}
	return ""
}

// ConversationTitle returns the title that a source gave a conversation, if a
// listing would show it.
func (r *Reader) ConversationTitle(id string) (title string) {
	if h, exists := r.stored(memory.KindConversation, id); exists && r.Shows(h) {
		r.load(h, []column{{"title", &title}})
	}
	return r.masked(title)
}

// Thread returns the number by which the index knows a conversation, or 0.
func (r *Reader) Thread(conversation string) uint32 {
	h, _ := r.stored(memory.KindConversation, conversation)
	return h.Num
}

// ConversationFilter narrows a list of conversations. The zero value accepts all.
type ConversationFilter struct {
	From, To      time.Time // a half-open range that must hold one of its messages
	Source, Agent string    // as [Reader.Speakers] takes them
	Project       string    // a folder that its project must be, or lie in
	Words         string    // all of which its title must hold
}

// Conversations yields the conversations that pass a filter, latest first.
func (r *Reader) Conversations(f ConversationFilter) func(yield func(Handle) bool) {
	const condition = `(?1 IS NULL OR last >= ?1) AND (?2 IS NULL OR first < ?2) AND (coalesce(?1, ?2, ?3) IS NULL OR EXISTS (
		SELECT 1 FROM messages WHERE conversation = t.num AND (?1 IS NULL OR time >= ?1) AND (?2 IS NULL OR time < ?2)
		AND (?4 OR NOT sensitive) AND ` + spokenBy + `)) ORDER BY last DESC, num DESC`
	words := strings.Fields(fold(f.Words))
	matches := func(h Handle) bool {
		if len(words) == 0 && f.Project == "" {
			return true
		}
		c := r.conversationRow(h)
		if c.Title == "" && len(words) > 0 {
			c.Title = r.openingWords(h)
		}
		title := fold(r.masked(c.Title))
		return (f.Project == "" || memory.IsUnder(c.Project, f.Project)) &&
			!slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(title, word) })
	}
	return func(yield func(Handle) bool) {
		speakers := jsonSet(r.Speakers(f.Source, f.Agent))
		for h, verdict := range r.verdicts(memory.KindConversation, condition, f.From, f.To, speakers, r.mayAsk()) {
			if verdict == withheld && matches(h) {
				r.Withhold(h)
			} else if verdict == shown && matches(h) && !yield(h) {
				return
			}
		}
	}
}

func (r *Reader) showConversation(h Handle) memory.Item {
	c := r.Conversation(h)
	since := c.First.Format(time.DateOnly)
	return memory.Item{
		Ref: c.Ref(), When: memory.Moment{Start: c.Last}, Title: c.Title, Marks: c.Marks,
		Outside: r.speaker(r.conversationRow(h).speaker).outside,
		Notes: []string{
			c.Source, english.Plural(c.Messages, "message", ""),
			when(since != c.Last.Format(time.DateOnly), "since "+since),
			labelled("between ", strings.Join(c.Participants, " / ")), labelled("project ", c.Project),
		},
	}
}

func (r *Reader) conversationDetail(h Handle, _ DetailOptions, d *memory.Detail) error {
	d.Members = r.Listing(r.Turns(h))
	return nil
}

// conversationRecord leaves out a title and a mark that only follow from the messages.
func (r *Reader) conversationRecord(h Handle) *memory.Conversation {
	c, stored := r.Conversation(h), r.conversationRow(h)
	c.Title, c.Sensitive = stored.Title, stored.sensitivity&ownMark != 0
	return &c
}

// planConversation fills in a conversation that its messages have made.
func (r *Reader) planConversation(c *memory.Conversation) plan {
	h, exists := r.stored(memory.KindConversation, c.ID)
	if !exists { // all its messages stayed out
		return plan{outcome: Forgotten}
	}
	held := r.conversationRow(h)
	if r.tombstones(memory.KindConversation)(titleKey(c.ID, c.Title)) {
		c.Title = ""
	}
	if (held.Title != "" || c.Title == "") && (held.Project != "" || c.Project == "") &&
		(held.sensitivity&ownMark != 0 || !c.Sensitive) {
		return r.planMarking(h, c.Marks)
	}
	held.Title, held.Project = cmp.Or(held.Title, c.Title), cmp.Or(held.Project, c.Project)
	return r.planUpdating(h, c.Marks, func(w *Writer) { w.update(h, held.columns()) })
}
