package sink

import (
	"maps"
	"slices"
	"time"

	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
)

// waysOf returns every way in which a clue may have been read.
func (x *recall) waysOf(c importer.Clue, zone *time.Location) (ways []way) {
	for _, order := range orders {
		now := c.Time(order, zone)
		if now.IsZero() {
			continue
		}
		ways = append(ways, way{order, 0})
		for _, at := range x.timesOf(c, order) {
			if !at.Equal(now) {
				ways = append(ways, way{order, at.Sub(now)})
			}
		}
	}
	return ways
}

// findNamings works out how the ids of a stored chat were made, which is also how those
// of its forgotten messages were. A correction changes a message's time, but not its id.
func (x *recall) findNamings(past *importer.Past, matched map[int]hit, title string) {
	zone := x.zoneOf(past)
	var named []way
	const mostFailures = 4 // the ids may be the file's own, or made from another text
	failures, namings := 0, x.namings(matched, title)
	for _, i := range slices.Sorted(maps.Keys(matched)) {
		c := x.Clues[i]
		made := func(w way) bool {
			return (w.shift == 0 || !x.isOneChat()) && slices.ContainsFunc(namings, func(names map[string]string) bool {
				r := importer.Reading{Order: w.order, Shift: w.shift, Names: names}
				at := r.At(c, zone)
				return !at.IsZero() && slices.Contains(c.IDs(r, at), matched[i].ID)
			})
		}
		if slices.ContainsFunc(named, made) || failures >= mostFailures && !x.isOneChat() {
			continue
		}
		ways := x.waysOf(c, zone)
		if n := slices.IndexFunc(ways, made); n >= 0 {
			named = append(named, ways[n])
		} else {
			failures++
		}
	}
	if len(named) == 0 && len(past.Stored) > 0 {
		named = []way{{past.Stored[0].Order, past.Stored[0].Shift}}
	}
	for _, w := range named {
		for _, names := range namings {
			past.Named = append(past.Named, importer.Reading{Order: w.order, Shift: w.shift, Names: names})
		}
	}
}

// namings returns the sets of names that the file's people may have had, starting with those they have now.
// The chat's old title may be the only trace of a person whose messages were all forgotten.
func (x *recall) namings(matched map[int]hit, title string) []map[string]string {
	namings, former := []map[string]string{nil}, map[string][]string{}
	add := func(now, then string) {
		if then == "" || then == now || slices.Contains(former[now], then) {
			return
		}
		if former[now] = append(former[now], then); len(former[now]) == len(namings) {
			namings = append(namings, map[string]string{})
		}
		namings[len(former[now])][now] = then
	}
	for _, i := range slices.Sorted(maps.Keys(matched)) {
		add(x.Clues[i].Author, matched[i].Author)
	}
	if x.Title != "" {
		add(x.Title, title)
	}
	return namings
}

// wasForgotten reports whether a clue was forgotten, if past is the file's.
func (x *recall) wasForgotten(c importer.Clue, past *importer.Past) bool {
	zone := x.zoneOf(past)
	byID := func(r importer.Reading) bool {
		at := r.At(c, zone)
		return !at.IsZero() && slices.ContainsFunc(c.IDs(r, at), x.forgotten)
	}
	byText := func(r importer.Reading) bool {
		return x.isOneChat() && x.forgotten(vault.Fingerprint(past.Conversation, r.At(c, zone), c.Content))
	}
	return x.forgotten != nil && (slices.ContainsFunc(past.Named, byID) || slices.ContainsFunc(past.Stored, byText))
}

// findForgotten looks for the file among the tombstones alone. They are all that is left
// of a chat that was forgotten whole, and of the first part of one that has gone on since.
func (x *recall) findForgotten(past *importer.Past, isStored bool) {
	if isStored && !x.isOneChat() {
		return
	}
	zone := x.zoneOf(past)
	byID, _ := x.likeliestWay(zone, func(c importer.Clue, w way, at time.Time) bool {
		return (w.shift == 0 || !x.isOneChat()) && slices.ContainsFunc(c.IDs(w.reading(), at), x.forgotten)
	})
	if byID != nil && !isStored {
		past.Named = append(past.Named, byID.reading())
	}
	if !x.isOneChat() {
		return
	}
	fingerprint := func(c importer.Clue, at time.Time) string { return vault.Fingerprint("", at, c.Content) }
	byText, evidence := x.likeliestWay(zone, func(c importer.Clue, _ way, at time.Time) bool {
		return x.forgotten(fingerprint(c, at))
	})
	// A few words in the middle of a chat may be those of another.
	const manyClues = 4
	if byText == nil || evidence[0] > 0 && (len(evidence) < manyClues || x.authorsOf(evidence) < 2) {
		return
	}
	past.Emptied, past.Stored = true, append(past.Stored, byText.reading())
	all, wholeChat := make([]int, len(x.Clues)), x.vault.ForgottenChats()
	for i := range all {
		all[i] = i
	}
	evidence = slices.DeleteFunc(evidence, func(i int) bool {
		return !wholeChat(fingerprint(x.Clues[i], byText.reading().At(x.Clues[i], zone)))
	})
	past.Forgotten = !isStored && x.authorsOf(evidence) >= min(2, x.authorsOf(all))
}

// findUndone adds the ways in which imports that were undone read the file. What was
// forgotten or marked before the undo is known only as it was read then.
func (x *recall) findUndone(past *importer.Past, undone func(key string) bool) {
	zone, found := x.zoneOf(past), map[way]bool{}
	byID := func(c importer.Clue, w way, at time.Time) bool {
		return !found[w] && (w.shift == 0 || !x.isOneChat()) && slices.ContainsFunc(c.IDs(w.reading(), at), undone)
	}
	for w, _ := x.likeliestWay(zone, byID); w != nil; w, _ = x.likeliestWay(zone, byID) {
		found[*w], past.Compare, past.Named = true, true, append(past.Named, w.reading())
	}
	if !x.isOneChat() {
		return
	}
	w, evidence := x.likeliestWay(zone, func(c importer.Clue, _ way, at time.Time) bool {
		return undone(vault.Fingerprint("", at, c.Content))
	})
	if w != nil && x.authorsOf(evidence) >= 2 { // a name, and so the ids, may have changed too
		past.Compare, past.Undone = true, append(past.Undone, w.reading())
	}
}

// likeliestWay returns the way of reading under which most clues pass a test, and those clues.
// It returns nil unless they are most of their stretch of the file.
func (x *recall) likeliestWay(zone *time.Location, test func(importer.Clue, way, time.Time) bool) (*way, []int) {
	const triedAtEachEnd = 6
	var best *way
	var evidence []int
	tried := map[way]bool{}
	for n, c := range x.Clues {
		if n >= triedAtEachEnd && n < len(x.Clues)-triedAtEachEnd {
			continue
		}
		for _, w := range x.waysOf(c, zone) {
			if tried[w] || !test(c, w, w.reading().At(c, zone)) {
				continue
			}
			tried[w] = true
			var passed []int
			for i, c := range x.Clues {
				if at := w.reading().At(c, zone); !at.IsZero() && test(c, w, at) {
					passed = append(passed, i)
				}
			}
			if len(passed) > len(evidence) {
				best, evidence = &w, passed
			}
		}
	}
	if best == nil || !x.isSameTable(evidence) && (len(evidence) > 1 || best.shift != 0) {
		return nil, nil
	}
	return best, evidence
}
