package vault

// This file keeps the place of an assistant that looks through the owner's turns for facts.

import (
	"iter"
	"time"

	"mycelium/internal/memory"
)

// ownSpeakers returns the speakers who are known to be the owner. A name must be one that the owner
// gave as theirs, since whole chats between people have been stored under the role user.
func (r *Reader) ownSpeakers() map[uint32]bool {
	names := map[string]bool{"": true}
	for name := range r.Remembered(memory.RememberedOwner) {
		names[memory.NameKey(name)] = true
	}
	own := map[uint32]bool{}
	for row := range r.rows(`SELECT num, author FROM speakers
		WHERE role = 'user' AND NOT outside AND source NOT IN (?, 'recovered')`, uploadSource) {
		if num, author := row.num(), row.text(); author == "" || memory.NameKey(author) != "" &&
			names[memory.NameKey(author)] {
			own[num] = true
		}
	}
	return own
}

// ownTurns yields the owner's turns that pass a condition, latest first. The condition may use ?1 and ?2.
func (r *Reader) ownTurns(condition string, first, second any) iter.Seq[Handle] {
	const own = ` AND speaker IN (SELECT value FROM json_each(?3)) AND num NOT IN unconfirmed
		AND NOT iif(json_valid(metadata), coalesce(metadata ->> 'superseded', 0) != 0, false) ORDER BY time DESC, num DESC`
	return r.each(memory.KindMessage, condition+own, first, second, jsonSet(r.ownSpeakers()))
}

// Unreviewed returns up to n of the owner's turns that no assistant has looked through, latest first.
func (r *Reader) Unreviewed(n int) []Handle {
	return take(n, r.ownTurns("num NOT IN reviewed", nil, nil))
}

// OwnTurnsBetween returns the owner's turns of [from, to), latest first.
func (r *Reader) OwnTurnsBetween(from, to time.Time) iter.Seq[Handle] {
	return r.ownTurns("time >= ?1 AND time < ?2", from, to)
}

// OwnTurnsAcross returns the owner's turns from the message numbered newest back to the one numbered oldest.
func (r *Reader) OwnTurnsAcross(newest, oldest uint32) iter.Seq[Handle] {
	return r.ownTurns(`(time, num) <= (SELECT time, num FROM messages WHERE num = ?1)
		AND (time, num) >= (SELECT time, num FROM messages WHERE num = ?2)`, newest, oldest)
}

// MarkReviewed records that an assistant has looked through the messages among items.
func (w *Writer) MarkReviewed(items []Handle) {
	for _, h := range items {
		if h.Kind == memory.KindMessage {
			w.exec("INSERT OR IGNORE INTO reviewed (message) VALUES (?)", h.Num)
		}
	}
}

// MayKeepFacts reports whether the viewer may store facts.
func (r *Reader) MayKeepFacts() bool {
	return !r.viewer.Grant.ReadOnly && r.viewer.Grant.Reaches(memory.Place{Kind: memory.KindFact})
}
