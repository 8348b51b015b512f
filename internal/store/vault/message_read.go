package vault

import (
	"iter"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// CROSS JOIN keeps messages as the outer loop, whatever the planner guesses.
const selectMessages = `
	SELECT m.id, s.role, s.author, s.agent, s.source,
		(SELECT id FROM conversations WHERE num = m.conversation),
		(SELECT id FROM attachments WHERE message = m.num),
		m.time, m.position, m.pinned, m.sensitive, m.title, m.metadata, m.content
	FROM messages m CROSS JOIN speakers s ON s.num = m.speaker `

func (r *Reader) messages(clauses string, args ...any) iter.Seq[memory.Message] {
	return scanned(r.rows(selectMessages+clauses, args...), func(row *row) memory.Message {
		return memory.Message{
			ID: row.text(), Role: row.text(), Author: row.text(), Agent: row.text(), Source: row.text(),
			Conversation: row.text(), Attachment: row.text(),
			Time: row.time(r.vault.zone), Position: row.time(r.vault.zone), Marks: row.marks(),
			Title: row.text(), Metadata: row.text(), Content: row.text(),
		}
	})
}

// Message returns a message.
func (r *Reader) Message(h Handle) memory.Message {
	return must(r, r.messages("WHERE m.num = ?", h.Num))
}

// RecentMessages yields the messages that are not pinned, sensitive or from
// the bridge, newest first.
func (r *Reader) RecentMessages() iter.Seq[memory.Message] {
	return r.messages("WHERE NOT m.pinned AND NOT m.sensitive AND s.source != ? ORDER BY m.time DESC, m.num DESC", memory.SourceMuse)
}

// Pinned returns the pinned messages and then the pinned documents, each newest
// first, but for those that are sensitive or from the bridge.
func (r *Reader) Pinned() []Handle {
	return append(
		r.handles(memory.KindMessage, `SELECT num FROM messages WHERE pinned AND NOT sensitive
			AND speaker NOT IN (SELECT num FROM speakers WHERE source = ?) ORDER BY time DESC, num DESC`, memory.SourceMuse),
		r.handles(memory.KindDocument, "SELECT num FROM documents WHERE pinned AND NOT sensitive ORDER BY updated DESC")...)
}

// MessagesBetween returns the messages of [from, to), oldest first, that were
// said by one of speakers. A nil set accepts all.
func (r *Reader) MessagesBetween(from, to time.Time, speakers map[uint32]bool) []Handle {
	var found []Handle
	for row := range r.rows("SELECT num, speaker FROM messages WHERE time >= ? AND time < ? ORDER BY position, num", from, to) {
		if num, speaker := row.num(), row.num(); speakers == nil || speakers[speaker] {
			found = append(found, Handle{memory.KindMessage, num})
		}
	}
	return found
}

// MessageSpan returns the times of the oldest and newest messages, or zeros.
func (r *Reader) MessageSpan() (oldest, newest time.Time) {
	for row := range r.rows("SELECT (SELECT min(time) FROM messages), (SELECT max(time) FROM messages)") {
		oldest, newest = row.time(r.vault.zone), row.time(r.vault.zone)
	}
	return oldest, newest
}

// Neighbours returns up to n messages on each side of one, in order, passing
// over sensitive ones. Messages outside any conversation are neighbours of
// those that share their source.
func (r *Reader) Neighbours(h Handle, n int) (before, after []Handle) {
	const side = `
		SELECT m.num FROM messages own CROSS JOIN messages m ON m.conversation = own.conversation
		WHERE own.num = ? AND NOT m.sensitive AND (own.conversation != 0 OR m.speaker IN (
			SELECT num FROM speakers WHERE source = (SELECT source FROM speakers WHERE num = own.speaker)))
		AND (m.position, m.num) `
	handle := func(row *row) Handle { return Handle{memory.KindMessage, row.num()} }
	before = slices.Collect(scanned(r.rows(side+"< (own.position, own.num) ORDER BY m.position DESC, m.num DESC LIMIT ?", h.Num, n), handle))
	after = slices.Collect(scanned(r.rows(side+"> (own.position, own.num) ORDER BY m.position, m.num LIMIT ?", h.Num, n), handle))
	slices.Reverse(before)
	return before, after
}

// ConversationTitle returns the title on a conversation's opening message,
// unless that message is sensitive.
func (r *Reader) ConversationTitle(id string) string {
	title, _ := first(scanned(r.rows(
		"SELECT iif(sensitive, '', title) FROM messages WHERE conversation = (SELECT num FROM conversations WHERE id = ?) ORDER BY position, num LIMIT 1", id),
		(*row).text))
	return title
}

// Thread returns the number by which the index knows a conversation, or 0.
func (r *Reader) Thread(conversation string) uint32 {
	return r.num("SELECT num FROM conversations WHERE id = ?", conversation)
}

// Speakers returns the numbers of those whose source starts with sourcePrefix
// and whose author or agent id is agent, ignoring case. An empty string accepts
// any; with both empty the result is nil.
func (r *Reader) Speakers(sourcePrefix, agent string) map[uint32]bool {
	if sourcePrefix, agent = fold(sourcePrefix), fold(agent); sourcePrefix == "" && agent == "" {
		return nil
	}
	found := map[uint32]bool{}
	for row := range r.rows("SELECT num, source, author, agent FROM speakers") {
		num, source, author, id := row.num(), fold(row.text()), fold(row.text()), fold(row.text())
		if strings.HasPrefix(source, sourcePrefix) && (agent == "" || agent == author || agent == id) {
			found[num] = true
		}
	}
	return found
}

// Unprompted reports whether an item may be shown to someone who did not ask
// for it: it is not sensitive, and did not come through the bridge.
func (r *Reader) Unprompted(h Handle) bool {
	return !r.Marks(h).Sensitive && (h.Kind != memory.KindMessage ||
		r.int("SELECT source != ? FROM speakers WHERE num = (SELECT speaker FROM messages WHERE num = ?)", memory.SourceMuse, h.Num) == 1)
}

// SourceCounts returns how many messages came from each source.
func (r *Reader) SourceCounts() map[string]int {
	counts := map[string]int{}
	for row := range r.rows("SELECT source, sum(messages) FROM speakers GROUP BY source") {
		source := row.text()
		counts[source] = row.int()
	}
	return counts
}
