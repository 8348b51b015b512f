package vault

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// growingConversation is a conversation that messages are being added to.
type growingConversation struct {
	conversationRow
	before            conversationRow // as the index holds it; zero for a new one
	stored, forgotten bool
	changed           bool
	now               time.Time
	titleForgotten    func(title string) bool
	// foreign is set if it is hidden from the writer, who may add to it but must not bring it into view.
	foreign bool
}

// growingConversations gathers the changes that one batch of messages makes.
type growingConversations struct {
	w         *Writer
	forgotten func(id string) bool
	byID      map[string]*growingConversation
}

func (w *Writer) growConversations() growingConversations {
	none := &growingConversation{stored: true}
	return growingConversations{w, w.tombstones(memory.KindConversation), map[string]*growingConversation{"": none}}
}

func (g growingConversations) named(id string) *growingConversation {
	c := g.byID[id]
	if c != nil {
		return c
	}
	c = &growingConversation{now: g.w.Now, forgotten: g.forgotten(id)}
	c.titleForgotten = func(title string) bool { return g.forgotten(titleKey(id, title)) }
	if h, exists := g.w.stored(memory.KindConversation, id); exists {
		c.before, c.stored = *g.w.conversationRow(h), true
		c.foreign = g.w.viewer.Grant.Scoped() && c.before.Messages > 0 && !g.w.reaches(h)
	}
	c.conversationRow = c.before
	c.ID, g.byID[id] = id, c
	return c
}

// takeTitle gives an untitled conversation the title that a message carries, and
// reports whether the message can do without it.
func (c *growingConversation) takeTitle(m *memory.Message) bool {
	if c.num == 0 || !titleIsGiven(m) {
		return false
	}
	if c.titleForgotten(m.Title) {
		return true
	}
	if c.Title == "" {
		c.Title, c.changed = m.Title, true
	}
	return c.Title == m.Title
}

// add counts a message that has been stored.
func (c *growingConversation) add(m *messageRow, postdated bool) {
	if c.num == 0 {
		return
	}
	if c.Messages == 0 || m.Outside && !c.foreign {
		c.speaker = m.speaker
	}
	if m.sensitivity == 0 {
		c.sensitivity &^= inheritedMark
	} else if c.Messages == 0 {
		c.sensitivity |= inheritedMark
	}
	if postdated {
		c.cover(c.now)
	} else {
		c.cover(m.Time)
	}
	if c.Project == "" && !c.foreign {
		c.Project = projectIn(m.Metadata)
	}
	c.Messages, c.changed = c.Messages+1, true
}

// projectIn returns the folder that a message's metadata names, or "".
func projectIn(metadata string) string {
	var fields struct{ Folder string }
	if !strings.Contains(metadata, `"folder"`) || json.Unmarshal([]byte(metadata), &fields) != nil {
		return ""
	}
	return when(memory.CheckName("folder", fields.Folder) == nil, fields.Folder)
}

func (g growingConversations) save() {
	var before, after []*conversationRow
	for _, c := range g.byID {
		if c.changed {
			before, after = append(before, &c.before), append(after, &c.conversationRow)
		}
	}
	g.w.saveConversations(before, after)
}

// saveConversations rewrites conversations' rows and index entries together.
// Among before, a row with no number stands for one that is not indexed yet.
func (w *Writer) saveConversations(before, after []*conversationRow) {
	x, indexed := w.vault.indexes[memory.KindConversation], map[uint32]index.Text{}
	var nums []uint32
	for _, c := range before {
		if c.num != 0 {
			_, indexed[c.num] = c.indexed()
			nums = append(nums, c.num)
		}
	}
	if slices.Sort(nums); len(nums) > 0 {
		w.fail(x.Remove(w.store(), nums, func(num uint32) index.Text { return indexed[num] }))
	}
	var batch index.Batch
	slices.SortFunc(after, func(a, b *conversationRow) int { return cmp.Compare(a.num, b.num) })
	for _, c := range after {
		w.updateRow(Handle{memory.KindConversation, c.num}, c.columns())
		item, text := c.indexed()
		batch.Add(c.num, item, text)
	}
	w.fail(x.Add(w.store(), &batch))
}

// conversationsOf returns the numbers of the conversations that messages are in.
func (r *Reader) conversationsOf(messages []uint32) (nums []uint32) {
	for _, num := range messages {
		if thread := r.num("SELECT conversation FROM messages WHERE num = ?", num); thread != 0 {
			nums = append(nums, thread)
		}
	}
	slices.Sort(nums)
	return slices.Compact(nums)
}

// recount works out again what follows from a conversation's messages.
func (r *Reader) recount(c *conversationRow) {
	const query = `SELECT count(*), min(time) FILTER (WHERE message IS NULL), max(time) FILTER (WHERE message IS NULL),
		min(sensitive) != 0, (SELECT speaker FROM messages CROSS JOIN speakers s ON s.num = speaker
			WHERE conversation = ?1 ORDER BY outside DESC, position LIMIT 1)
		FROM messages LEFT JOIN postdated ON message = num WHERE conversation = ?1`
	for row := range r.rows(query, c.num) {
		c.Messages = row.int()
		c.First, c.Last = cmp.Or(row.time(r.vault.zone), r.Now), cmp.Or(row.time(r.vault.zone), r.Now)
		c.sensitivity = c.sensitivity&ownMark | inheritedMark*row.int()
		c.speaker = row.num()
	}
}

// recountConversations follows a change to conversations' messages. One that has
// none left goes, unless its sensitive mark must wait for later ones.
func (w *Writer) recountConversations(nums []uint32) {
	var before, after []*conversationRow
	var empty []Handle
	for _, num := range nums {
		h := Handle{memory.KindConversation, num}
		c := w.conversationRow(h)
		old := *c
		if w.recount(c); c.Messages == 0 && c.sensitivity&ownMark == 0 {
			empty = append(empty, h)
			continue
		} else if c.Messages == 0 {
			w.forgetTitledFiles([]uint32{num})
			c.Title, c.Project = "", ""
			w.dropSavedTitles(h)
		}
		before, after = append(before, &old), append(after, c)
	}
	w.saveConversations(before, after)
	w.destroy(empty)
}
