package movement

import (
	"maps"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
)

// Visit is the messages of one sitting, such as one conversation on one day.
// They tend to share a subject, so together they count as one observation.
type Visit struct {
	Day    calendar.Day
	Source uint16
	parts  []part
}

// part is a visit's messages in one territory.
type part struct{ territory, messages int32 }

// Add counts a message, given its territory's place in [Level.Places].
func (v *Visit) Add(territory int) {
	i := slices.IndexFunc(v.parts, func(p part) bool { return int(p.territory) == territory })
	if i < 0 {
		i, v.parts = len(v.parts), append(v.parts, part{territory: int32(territory)})
	}
	v.parts[i].messages++
}

// Log is what movement is measured on. Both lists are in order of day.
type Log struct {
	Visits []Visit
	// Waiting holds the day of each message that has no topic yet.
	Waiting []calendar.Day
}

func (l Log) within(span calendar.Span) []Visit {
	return calendar.Within(l.Visits, span, func(v Visit) calendar.Day { return v.Day })
}

func (l Log) waiting(span calendar.Span) int {
	return len(calendar.Within(l.Waiting, span, func(d calendar.Day) calendar.Day { return d }))
}

// coverage returns the days from each source's first visit to its last.
func (l Log) coverage() map[uint16]calendar.Span {
	spans := map[uint16]calendar.Span{}
	for _, v := range l.Visits {
		span, seen := spans[v.Source]
		if !seen {
			span.Start = v.Day
		}
		spans[v.Source] = calendar.Span{Start: span.Start, End: v.Day + 1}
	}
	return spans
}

// likeForLike returns the visits of two spans that can fairly be compared. An
// export covers only some dates, so each source must weigh the same in both.
// Where a source starts or ends in mid-week, so must the weekdays that it misses.
func (s *series) likeForLike(a, b calendar.Span) (before, after []Visit) {
	weekday := func(d calendar.Day) calendar.Day { return d - d.Monday() }
	before, after = balance(s.within(a), s.within(b), func(v Visit) int {
		covered, group := s.covered[v.Source], 4*int(v.Source)
		if a.Holds(covered.Start) && weekday(v.Day) < weekday(covered.Start) {
			group++
		}
		if b.Holds(covered.Last()) && weekday(v.Day) > weekday(covered.Last()) {
			group += 2
		}
		return group
	})
	if len(before) > 0 {
		return before, after
	}
	// Someone who writes on few days has no weekly routine to allow for.
	return balance(s.within(a), s.within(b), func(v Visit) int { return int(v.Source) })
}

// balance thins two lists of visits until each group has the same share of both.
func balance(a, b []Visit, groupOf func(Visit) int) (keptA, keptB []Visit) {
	groups := map[int][2][]Visit{}
	for side, visits := range [2][]Visit{a, b} {
		for _, v := range visits {
			group := groups[groupOf(v)]
			group[side] = append(group[side], v)
			groups[groupOf(v)] = group
		}
	}
	maps.DeleteFunc(groups, func(_ int, g [2][]Visit) bool { return len(g[0]) == 0 || len(g[1]) == 0 })
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		g := groups[key]
		if len(groups) == 1 {
			return g[0], g[1]
		}
		n := min(len(g[0]), len(g[1]))
		keptA, keptB = append(keptA, space.Thin(g[0], n)...), append(keptB, space.Thin(g[1], n)...)
	}
	return keptA, keptB
}
