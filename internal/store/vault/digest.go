package vault

// This file holds the reads that a review of a week or of a subject starts from.

import (
	"slices"
	"time"

	"mycelium/internal/memory"
)

// Dated returns the items of a kind whose date lies in [from, to), latest first.
func (r *Reader) Dated(kind memory.Kind, from, to time.Time) []Handle {
	date := KindOf(kind).time
	return r.list(kind, date+" >= ? AND "+date+" < ? ORDER BY "+date+" DESC, num DESC", from, to)
}

// TasksClosedBetween returns the tasks that were last closed in [from, to), latest first.
func (r *Reader) TasksClosedBetween(from, to time.Time) []Handle {
	return r.list(memory.KindTask, "closed >= ? AND closed < ? ORDER BY closed DESC", from, to)
}

// TasksOn returns the tasks of a project, and those that mention its name.
func (r *Reader) TasksOn(name string) []Handle {
	mentioning := slices.DeleteFunc(r.handles(memory.KindTask, "SELECT num FROM tasks ORDER BY created DESC"),
		func(h Handle) bool { return !holdsWords(plainWords(r.masked(r.Task(h).Content)), plainWords(name)) })
	return append(r.Tasks("", name), r.shownAmong(mentioning)...)
}

// EntitiesCalled returns every entity with this name or alias.
func (r *Reader) EntitiesCalled(name string) []Handle {
	return r.list(memory.KindEntity,
		"num IN (SELECT entity FROM entity_names WHERE folded = ?) ORDER BY touched DESC", fold(name))
}

// LatestBy returns the n latest messages of an author, newest first.
func (r *Reader) LatestBy(author string, n int) []Handle {
	speakers := r.Speakers("", author)
	if len(speakers) == 0 {
		return nil
	}
	const latest = spokenBy + " AND num NOT IN postdated ORDER BY time DESC, num DESC"
	return take(n, r.each(memory.KindMessage, latest, nil, nil, jsonSet(speakers)))
}
