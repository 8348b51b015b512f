package vault

import (
	"iter"
	"slices"
	"time"

	"mycelium/internal/memory"
)

// RecentMessages returns the n latest messages that are not pinned, newest first.
// It leaves out those that were dated in the future when they arrived.
func (r *Reader) RecentMessages(n int) []Handle {
	return take(n, r.each(memory.KindMessage, `time <= ? AND NOT pinned AND num NOT IN (SELECT message FROM postdated)
		ORDER BY time DESC, num DESC`, r.Now.Add(clockSkew)))
}

// MessagesBetween returns the messages of [from, to), oldest first, that were
// said by one of speakers. A nil set accepts all.
func (r *Reader) MessagesBetween(from, to time.Time, speakers map[uint32]bool) []Handle {
	return r.list(memory.KindMessage, "time >= ? AND time < ? AND "+spokenBy+" ORDER BY position, num", from, to,
		jsonSet(speakers))
}

// spokenBy is the condition that a row's speaker is in the [jsonSet] that is bound third.
const spokenBy = "(?3 IS NULL OR speaker IN (SELECT value FROM json_each(?3)))"

// MessageSpan returns the times of the oldest and newest messages, or zeros.
func (r *Reader) MessageSpan() (oldest, newest time.Time) {
	return r.firstTime("true ORDER BY time"), r.firstTime("true ORDER BY time DESC")
}

// MessageBefore returns the time of the latest message before t, or zero.
func (r *Reader) MessageBefore(t time.Time) time.Time {
	return r.firstTime("time < ? ORDER BY time DESC", t)
}

// MessageFrom returns the time of the earliest message from t on, or zero.
func (r *Reader) MessageFrom(t time.Time) time.Time { return r.firstTime("time >= ? ORDER BY time", t) }

func (r *Reader) firstTime(condition string, args ...any) (t time.Time) {
	for h, verdict := range r.verdicts(memory.KindMessage, condition, args...) {
		if verdict != hidden {
			r.load(h, []column{{"time", &t}})
			break
		}
	}
	return t
}

// Neighbours returns up to n messages on each side of one, nearest first.
// Messages outside any conversation are neighbours of those that share their source.
func (r *Reader) Neighbours(h Handle, n int) (before, after []Handle) {
	var thread, speaker uint32
	var position time.Time
	r.load(h, []column{{"conversation", &thread}, {"speaker", &speaker}, {"position", &position}})
	side := func(order string) []Handle {
		return take(n, r.each(memory.KindMessage, `conversation = ?1 AND (?1 != 0 OR speaker IN (
			SELECT num FROM speakers WHERE source = (SELECT source FROM speakers WHERE num = ?2)))
			AND (position, num) `+order, thread, speaker, position, h.Num))
	}
	return side("< (?3, ?4) ORDER BY position DESC, num DESC"), side("> (?3, ?4) ORDER BY position, num")
}

// take returns the first n values of seq, and reads no more.
func take[T any](n int, seq iter.Seq[T]) (values []T) {
	if n > 0 {
		seq(func(value T) bool {
			values = append(values, value)
			return len(values) < n
		})
	}
	return slices.Clip(values)
}
