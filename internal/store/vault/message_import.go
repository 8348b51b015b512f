package vault

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// MergeMessages is [Writer.Merge] for many messages.
func (w *Writer) MergeMessages(messages []memory.Message) ([]Outcome, error) {
	outcomes, err := w.AddMessages(messages)
	for i := 0; i < len(outcomes) && err == nil; i++ {
		if outcomes[i] == Duplicate && messages[i].Marks != (memory.Marks{}) {
			outcomes[i], err = w.Merge(&messages[i])
		}
	}
	return outcomes, err
}

// ImportMessages stores the messages of an import, within [Vault.WriteImport]. It knows a stored
// message under another id too, and corrects it as the import's flags and its source say.
func (w *Writer) ImportMessages(messages []memory.Message) ([]Outcome, error) {
	messages = slices.Clone(messages)
	c := w.newCorrector(len(messages))
	forgotten, live := w.identify(messages)
	reread := c.reread(messages)
	var places []int // of the messages that go on, in the batch
	for i := range messages {
		if forgotten[i] {
			c.outcomes[i] = Forgotten
			continue
		}
		c.prepare(i, &messages[i])
		messages[len(places)], places = messages[i], append(places, i)
	}
	outcomes, err := w.AddMessages(messages[:len(places)])
	if err != nil {
		return nil, err
	}
	holdsMarks := w.holdsMarks()
	for n, i := range places {
		m := &messages[n]
		if c.outcomes[i] = outcomes[n]; outcomes[n] == Duplicate && !live[i] && w.importing.Via != memory.ViaTool {
			c.compare(i, m)
		} else if outcomes[n] == Forgotten {
			w.importing.remember().refused[m.ID] = true
		} else if outcomes[n] == Added && holdsMarks && m.Former != nil {
			w.restoreFormerMarks(m)
		}
		if c.chat(m).reaches(m.Time); reread[i] {
			c.outcomes[i] = Updated
		}
	}
	c.finish()
	return c.outcomes, w.err
}

// correction is a change to one aspect of a message or a conversation.
type correction struct {
	ref           memory.Ref // a handle would not outlast its batch
	aspect, value string
	place         int // of the message that asks for it in this batch, or -1
}

// chatProgress is what an import has read of one conversation.
type chatProgress struct {
	latest time.Time
	// waiting holds what the source says anew. It is taken once the export is known to reach
	// as far as the vault, so that an older export cannot turn it back.
	waiting []correction
	// users holds the authors who came as the owner, by [memory.NameKey].
	users map[string]string
}

func (p *chatProgress) reaches(at time.Time) {
	if at.After(p.latest) {
		p.latest = at
	}
}

// corrector gathers the corrections of one batch.
type corrector struct {
	w        *Writer
	flags    memory.ImportFlags
	outcomes []Outcome
	chats    map[chatKey]*chatProgress // those of this batch
	due      []correction
	chained  bool // some import has changed a message
}

type chatKey struct{ source, conversation string }

func (w *Writer) newCorrector(messages int) *corrector {
	return &corrector{
		w: w, flags: w.importing.Flags, outcomes: make([]Outcome, messages), chats: map[chatKey]*chatProgress{},
		chained: w.int("SELECT 1 FROM import_changes WHERE kind = ? LIMIT 1", memory.KindMessage) != 0,
	}
}

func (c *corrector) chat(m *memory.Message) *chatProgress {
	key, all := chatKey{m.Source, m.Conversation}, c.w.importing.remember().chats
	if c.chats[key] == nil {
		all[key] = cmp.Or(all[key], new(chatProgress))
		c.chats[key] = all[key]
	}
	return c.chats[key]
}

// prepare looks at a message before it is stored.
func (c *corrector) prepare(place int, m *memory.Message) {
	chat := c.chat(m)
	if c.flags.Me != "" && m.Role == memory.RoleUser && m.Author != "" {
		if key := memory.NameKey(m.Author); c.w.importing.remember().notOwner[key] {
			m.Role = memory.RoleOther
		} else if chat.users == nil {
			chat.users = map[string]string{key: m.Author}
		} else {
			chat.users[key] = m.Author
		}
	}
	if m.Title == "" {
		return
	}
	chat.latest, chat.waiting = time.Time{}, nil // another export of the conversation begins
	h, exists := c.w.stored(memory.KindConversation, m.Conversation)
	if !exists || !titleIsGiven(m) {
		return
	}
	rename := correction{memory.Ref{Kind: h.Kind, ID: m.Conversation}, aspectTitle, toJSON([]string{m.Title}), place}
	switch held := c.w.conversationRow(h).Title; {
	case c.w.tombstones(h.Kind)(titleKey(m.Conversation, m.Title)):
	case held == m.Title:
		c.w.tracking(h, []string{aspectTitle}, nil)
	case held == "":
		c.due = append(c.due, rename)
	default:
		chat.waiting = append(chat.waiting, rename)
	}
	m.Title = ""
}

// zoneReach is the most by which two time zones differ. Two orders of dates differ by more.
const zoneReach = 26 * time.Hour

// compare finds what must change in the stored copy of m. It leaves m.Time as that copy will have it.
func (c *corrector) compare(place int, m *memory.Message) {
	var held memory.Message
	h, chat := Handle{Kind: memory.KindMessage}, c.chat(m)
	for row := range c.w.rows(`SELECT m.num, time, role, iif(instr(metadata, '"superseded"'), metadata, '')
		FROM messages m CROSS JOIN speakers s ON s.num = speaker WHERE id = ?`, m.ID) {
		h.Num, held.Time, held.Role, held.Metadata = row.num(), row.time(time.UTC), row.text(), row.text()
	}
	fix := func(aspect, value string) correction { return correction{m.Ref(), aspect, value, place} }
	var agreed []string

	gap := m.Time.Truncate(time.Millisecond).Sub(held.Time).Abs()
	switch {
	case gap == 0 && c.flags.Zone+c.flags.DateOrder != "":
		agreed = append(agreed, aspectTime)
	case gap > zoneReach && c.flags.DateOrder != "", gap > 0 && gap <= zoneReach && c.flags.Zone != "":
		c.due = append(c.due, fix(aspectTime, toJSON([]int64{
			m.Time.UnixMilli(), cmp.Or(m.Position, m.Time).UnixMilli(),
		})))
	default:
		m.Time = held.Time
	}

	switch role := fix(aspectRole, roleValue(speakerOf(m))); {
	case c.flags.Me == "" || m.Role == memory.RoleAssistant:
	case m.Role == held.Role:
		agreed = append(agreed, aspectRole)
	case held.Role == memory.RoleUser: // only a chat in which --me speaks shows that someone else is not the owner
		chat.waiting = append(chat.waiting, role)
	default:
		c.due = append(c.due, role)
	}

	if m.Superseded() != held.Superseded() {
		chat.waiting = append(chat.waiting, fix(aspectMetadata, toJSON([]string{m.Metadata})))
	} else {
		agreed = append(agreed, aspectMetadata)
	}
	if c.chained {
		c.w.tracking(h, agreed, nil)
	}
}

func (c *corrector) finish() {
	c.apply()
	for key, chat := range c.chats {
		_, meSpeaks := chat.users[memory.NameKey(c.flags.Me)]
		if meSpeaks && len(chat.users) > 1 {
			c.replaceOwner(key, chat)
		}
		if len(chat.waiting) == 0 {
			continue
		}
		h, exists := c.w.stored(memory.KindConversation, key.conversation)
		isCurrent := !exists || !chat.latest.Before(c.w.conversationRow(h).Last)
		var later []correction
		for _, fix := range chat.waiting {
			if fix.aspect == aspectRole && meSpeaks || fix.aspect != aspectRole && isCurrent {
				c.due = append(c.due, fix)
			} else {
				fix.place = -1
				later = append(later, fix)
			}
		}
		chat.waiting = later
	}
	c.apply()
}

// replaceOwner follows a --me that names another person of a chat than an earlier one did.
func (c *corrector) replaceOwner(key chatKey, chat *chatProgress) {
	for name := range c.w.Remembered(memory.RememberedOwner) {
		mistaken := memory.NameKey(name)
		author, speaks := chat.users[mistaken]
		if speaks && mistaken != memory.NameKey(c.flags.Me) {
			c.w.dropOwnerName(mistaken)
			c.w.importing.remember().notOwner[mistaken] = true
			for row := range c.w.rows(`SELECT id FROM messages m CROSS JOIN speakers s ON s.num = speaker
				WHERE conversation = ? AND (source, role, author) = (?, ?, ?)`,
				c.w.Thread(key.conversation), key.source, memory.RoleUser, author) {
				c.due = append(c.due,
					correction{memory.Ref{Kind: memory.KindMessage, ID: row.text()}, aspectRole, memory.RoleOther, -1})
			}
		}
	}
}

// apply makes the corrections that are due, and records them.
func (c *corrector) apply() {
	w := c.w
	var items []Handle
	due := slices.DeleteFunc(c.due, func(fix correction) bool {
		h, exists := w.stored(fix.ref.Kind, fix.ref.ID)
		if !exists || !w.reaches(h) || w.keptOut(w.changeKey(h, fix.aspect)) {
			return true
		}
		items = append(items, h)
		return false
	})
	w.reindexing(items, func() {
		for i, fix := range due {
			w.noteMet(items[i], true)
			w.tracking(items[i], []string{fix.aspect}, func() { w.aspect(items[i], fix.aspect).set(w, fix.value) })
			if fix.place >= 0 && c.outcomes[fix.place] == Duplicate {
				c.outcomes[fix.place] = Updated
			}
		}
	})
	c.due = nil
}

// titleIsGiven reports whether a message's title belongs to its conversation. One that is made
// from the message's words, or that comes on a sensitive one, must stay with that message.
func titleIsGiven(m *memory.Message) bool {
	return !m.Sensitive && !strings.HasPrefix(strings.TrimSpace(m.Content), strings.TrimRight(m.Title, ".… "))
}
