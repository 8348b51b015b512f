package vault

import (
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// clockSkew is how far ahead of the vault's clock a sender's may be.
const clockSkew = time.Hour

// AddMessages stores and indexes messages, and says what became of each. One
// whose conversation was forgotten stays out, and one whose conversation is
// sensitive becomes so.
func (w *Writer) AddMessages(messages []memory.Message) ([]Outcome, error) {
	var (
		outcomes  = make([]Outcome, len(messages))
		outcomeOf = w.OutcomeOf(memory.KindMessage)
		forgotten = w.tombstones(memory.KindMessage)
		speakers  = map[speaker]uint32{}
		spoken    = map[uint32]int{}
		threads   = w.growConversations()
		batch     index.Batch
		arrived   = arrivals{}
	)
	for i := range messages {
		m := &messageRow{Message: messages[i]}
		if err := m.Check(); err != nil {
			return nil, err
		}
		who, thread := speakerOf(&m.Message), threads.named(m.Conversation)
		// While messages are new and need no new speaker or conversation, the
		// insert alone can tell a duplicate, which saves a look-up.
		if thread.forgotten {
			outcomes[i] = Forgotten
		} else if i == 0 || outcomes[i-1] != Added || !thread.stored || speakers[who] == 0 || forgotten(m.ID) {
			outcomes[i] = outcomeOf(m.ID)
		}
		if outcomes[i] == Added && w.keptOut(undoneMessage(m.ID)) {
			outcomes[i] = Undone
		}
		if outcomes[i] != Added {
			continue
		}
		if speakers[who] == 0 {
			speakers[who] = w.speakerNum(who)
		}
		m.speaker, m.Outside = speakers[who], who.outside
		w.prepareMessage(m, thread)
		num := w.insertRow(memory.KindMessage, m.columns()).Num
		if w.err != nil {
			return nil, w.err
		}
		if num == 0 {
			outcomes[i] = Duplicate
			continue
		}
		postdated := m.Time.After(w.Now.Add(clockSkew))
		if postdated {
			w.exec("INSERT INTO postdated (message) VALUES (?)", num)
		}
		if m.sensitivity != 0 {
			w.setSensitive(w.attachedDocuments(Handle{memory.KindMessage, num}), inheritedMark, true)
		}
		// A client that is kept to a part of the vault must not instruct the assistants of the rest.
		if m.Unconfirmed = m.Unconfirmed || w.viewer.AddOnly || w.viewer.Grant.Scoped(); m.Unconfirmed {
			w.exec("INSERT INTO unconfirmed (message) VALUES (?)", num)
		}
		if m.Reviewed {
			w.MarkReviewed([]Handle{{memory.KindMessage, num}})
		}
		w.addWishes(num, &m.Message)
		if m.Captured {
			w.noteCaptured(num, &m.Message)
		}
		spoken[m.speaker]++
		thread.add(m, postdated)
		item, text := m.indexed()
		batch.Add(num, item, text)
		arrived.add(num, item.Time, m.Role != memory.RoleUser)
	}
	for i, m := range messages {
		if outcomes[i] != Duplicate {
			continue
		}
		h, _ := w.stored(memory.KindMessage, m.ID)
		if w.noteMet(h, false); m.Title != "" { // a source may name a conversation late
			threads.named(m.Conversation).takeTitle(&m)
		}
	}
	w.countSpoken(spoken)
	w.fail(w.vault.indexes[memory.KindMessage].Add(w.store(), &batch))
	w.enqueue(memory.KindMessage, arrived)
	threads.save()
	return outcomes, w.err
}

// prepareMessage fills in a new message's row, with what it takes from its conversation.
func (w *Writer) prepareMessage(m *messageRow, thread *growingConversation) {
	if m.text = pack(m.Content); m.Position.IsZero() {
		m.Position = m.Time
	}
	if thread.foreign && m.Position.Before(thread.Last) { // the first message gives a conversation its source
		m.Position = thread.Last
	}
	if !thread.stored {
		thread.num, thread.stored = w.insertRow(memory.KindConversation, thread.columns()).Num, true
	}
	if m.thread = thread.num; thread.sensitivity&ownMark != 0 || m.Sensitive && m.Inherited && m.thread != 0 {
		m.sensitivity = inheritedMark
	}
	if m.Sensitive && (!m.Inherited || m.thread == 0) {
		m.sensitivity |= ownMark
	}
	if m.Title != "" && thread.takeTitle(&m.Message) {
		m.Title = ""
	}
}
