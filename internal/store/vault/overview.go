package vault

// This file holds the reads that a briefing starts from. None of them takes
// longer as messages are added.

import (
	"cmp"
	"time"

	"mycelium/internal/memory"
)

// Holdings counts what a vault holds, apart from what is sensitive.
type Holdings struct {
	Sources     map[string]int // messages, by source
	First, Last time.Time      // of the messages
	Documents   int
}

// Holdings leaves out each kind that the viewer sees only in part.
func (r *Reader) Holdings() (held Holdings) {
	r = r.with(func(s *sight) { s.viewer.Grant.NoSensitive, s.asked, s.unasked = true, false, false })
	if held.Sources = r.SourceCounts(); len(held.Sources) > 0 {
		held.First, held.Last = r.firstTime("true ORDER BY time"), r.MessageBefore(r.Now.Add(clockSkew))
	}
	if r.seesAll(memory.KindDocument) {
		held.Documents = r.Count(memory.KindDocument)
	}
	return held
}

// conversationsTried bounds the search for conversations that a viewer sees.
const conversationsTried = 2000

// LatestConversations returns up to n conversations, by title. One that has no
// title shows how it opens, and who said that.
func (r *Reader) LatestConversations(n int) (items []memory.Item) {
	for h, verdict := range r.verdicts(memory.KindConversation, "true ORDER BY last DESC, num DESC LIMIT ?",
		conversationsTried) {
		if len(items) >= n {
			break
		}
		if verdict != shown {
			continue
		}
		latest, ok := r.firstShown(memory.KindMessage,
			"conversation = ? AND num NOT IN postdated ORDER BY position DESC", h.Num)
		if !ok {
			continue
		}
		c := r.conversationRow(h)
		item := memory.Item{
			Ref: c.Ref(), Title: r.masked(c.Title), Notes: []string{r.speaker(c.speaker).source},
			When: memory.Day(r.messageRow(latest).Time),
		}
		if c.Title == "" {
			opening, _ := r.firstShown(memory.KindMessage, "conversation = ? ORDER BY position, num", h.Num)
			m := r.messageRow(opening)
			item.Title = r.masked(r.openingWords(h))
			item.Notes = append(item.Notes, when(m.Title == "" && (m.Role != memory.RoleUser || m.Author != ""),
				"opening words of "+cmp.Or(m.Author, when(m.Role == memory.RoleOther, "another person"), m.Role)))
		}
		items = append(items, item)
	}
	return items
}

// firstShown is the first of [Reader.each], but counts nothing as withheld.
func (r *Reader) firstShown(kind memory.Kind, condition string, args ...any) (Handle, bool) {
	for h, verdict := range r.verdicts(kind, condition, args...) {
		if verdict == shown {
			return h, true
		}
	}
	return Handle{}, false
}

const sampledBytes = 1000

// SampleOwnTurns returns the starts of up to n of the owner's turns, spread evenly over all
// messages, each under the title of its conversation.
func (r *Reader) SampleOwnTurns(n int) (turns []memory.Message) {
	const nearby = `num >= ?1 AND num < ?2 AND num NOT IN postdated
		AND (SELECT role FROM speakers WHERE num = t.speaker) = 'user' ORDER BY num`
	last := r.int("SELECT max(num) FROM messages")
	step := max(1, (last+n-1)/n)
	for from := 1; from <= last; from += step {
		h, ok := r.firstShown(memory.KindMessage, nearby, from, from+min(step, 8))
		if !ok {
			continue
		}
		if m := r.messageRow(h).Message; !m.Unconfirmed && m.Source != uploadSource {
			m.Content, m.Title = r.masked(m.Content[:min(len(m.Content), sampledBytes)]),
				r.ConversationTitle(m.Conversation)
			turns = append(turns, m)
		}
	}
	return turns
}
