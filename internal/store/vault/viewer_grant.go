package vault

import (
	"cmp"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// How a place stands to a viewer. An item's standing is that of its kind, speaker,
// conversation and row together.
const (
	excluded   = 1 << iota // the grant's Except holds it, or it is from outside and nobody asked
	inOnly                 // its Only admits it
	inAlsoOnly             // the first of its AlsoOnly does; the others take the following bits
)

// reached returns the standing of what the viewer may look at.
func (r *Reader) reached() int { return inAlsoOnly<<len(r.viewer.Grant.AlsoOnly) - inOnly }

func (r *Reader) standing(place memory.Place) (standing int) {
	grant := r.viewer.Grant
	if grant.Only.Admits(place) {
		standing |= inOnly
	}
	for i, scope := range grant.AlsoOnly {
		if scope.Holds(place) {
			standing |= inAlsoOnly << i
		}
	}
	// A mind file that mirrors a document holds its text, and so do the message and the document of an upload.
	if grant.Except.Holds(place) ||
		place.Path != "" && grant.Except.Holds(memory.Place{Kind: memory.KindDocument}) ||
		place.Source == uploadSource && grant.Except.Holds(memory.Place{Kind: memory.KindAttachment}) {
		standing |= excluded
	}
	return standing
}

// standings reads the number, source, project, path and outsideness of some rows.
func (r *Reader) standings(query string, args ...any) map[uint32]int {
	found := map[uint32]int{}
	for row := range r.rows(query, args...) {
		num, place := row.num(), memory.Place{Source: row.text(), Project: row.text(), Path: row.text()}
		if found[num] = r.standing(place); row.bool() && r.unasked {
			found[num] |= excluded
		}
	}
	return found
}

// reach returns the test of whether an item lies where the viewer may look, or
// nil if all do.
func (r *Reader) reach(k *Kind) func(index.Item) bool {
	grant := r.viewer.Grant
	if r.viewer.Audience == memory.AudiencePublic {
		return func(index.Item) bool { return false }
	}
	if !grant.Scoped() && (!r.unasked || k.spoken == "" && k.outside == "") {
		return nil
	}
	var speakers, threads, items map[uint32]int
	if k.spoken != "" {
		speakers = r.standings("SELECT num, source, '', '', outside FROM speakers")
		if len(grant.Only.Projects)+len(grant.AlsoOnly)+len(grant.Except.Projects) > 0 {
			threads = r.standings("SELECT num, '', project, '', false FROM conversations WHERE project != ''")
		}
	} else if k.place != "" {
		query := "SELECT num, " + k.place + ", " + cmp.Or(k.outside, "false") + " FROM " + k.table + " t"
		if !grant.Scoped() {
			query += " WHERE " + k.outside // the place of any other item makes no difference
		}
		items = r.standings(query)
	} else if k.Name == memory.KindFact {
		items = r.factStandings()
	}
	ofKind, reached := r.standing(memory.Place{Kind: k.Name}), r.reached()
	return func(item index.Item) bool {
		return ofKind|speakers[item.Speaker]|threads[item.Thread]|items[item.Num] == reached
	}
}

// checkPlace fails the transaction if an item has just been stored where the viewer
// may not look. Messages are exempt, so that every client can capture.
func (w *Writer) checkPlace(h Handle) {
	k := h.kind()
	if !w.viewer.Grant.Scoped() || k.spoken != "" {
		return
	}
	query := "SELECT num, " + cmp.Or(k.place, "'', '', ''") + ", false FROM " + k.table + " t WHERE num = ?"
	if w.standing(memory.Place{Kind: k.Name})|w.standings(query, h.Num)[h.Num] != w.reached() {
		w.fail(errOutOfReach)
	}
	w.rules = nil // they were made before the item was there
}

// seesAll reports whether the viewer may look at the whole of a kind. Health
// figures and the mindscape are shown whole or not at all.
func (r *Reader) seesAll(kind memory.Kind) bool {
	except := r.viewer.Grant.Except
	if r.viewer.Audience == memory.AudiencePublic || r.standing(memory.Place{Kind: kind}) != r.reached() {
		return false
	}
	k := KindOf(kind)
	switch {
	case kind == memory.KindFact:
		return len(except.Sources)+len(except.Projects)+len(except.Folders) == 0
	case k == nil || k.spoken == "" && k.place == "":
		return true
	case k.spoken == "":
		return except.Empty()
	}
	// Messages lie in no folder.
	return len(except.Sources)+len(except.Projects) == 0 && !except.Holds(memory.Place{Kind: memory.KindAttachment})
}

// MaySeeMap reports whether the viewer may see the mindscape, which is drawn from all messages.
func (r *Reader) MaySeeMap() bool { return r.seesAll(memory.KindMessage) }
