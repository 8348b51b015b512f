package vault

import (
	"cmp"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// sameEntity finds an entity of another vault by its id, or else by its type and
// name. That may be an alias here, after a rename or a merge.
func (r *Reader) sameEntity(id, entityType, name string) (h Handle, exists, forgotten bool) {
	if h, exists = r.stored(memory.KindEntity, id); exists {
		return h, true, false
	}
	h.Num = r.num(`SELECT e.num FROM entity_names n CROSS JOIN entities e ON e.num = n.entity
		WHERE n.folded = ? AND e.type = ? ORDER BY n.is_alias`, fold(name), entityType)
	gone := r.tombstones(memory.KindEntity)
	forgotten = gone(id) || gone(fold(name))
	return h, h.Num != 0 && !forgotten, forgotten
}

func (r *Reader) planEntity(e *memory.Entity) plan {
	h, exists, forgotten := r.sameEntity(e.ID, e.Type, e.Name)
	if forgotten {
		return plan{outcome: Forgotten}
	}
	if !exists {
		return plan{Added, step(func(w *Writer) { w.addEntity(*e) })}
	}
	// Of two summaries that differ, both are kept.
	held := r.Entity(h)
	summary := held.Summary
	if strings.Contains(e.Summary, summary) {
		summary = e.Summary
	} else if !strings.Contains(summary, e.Summary) {
		summary += "\n\n" + e.Summary
	}
	unknown := func(alias string) bool {
		return r.int("SELECT 1 FROM entity_names WHERE folded = ? AND entity = ?", fold(alias), h.Num) == 0
	}
	if summary == held.Summary && !slices.ContainsFunc(e.Aliases, unknown) {
		return r.planMarking(h, e.Marks)
	}
	return r.planUpdating(h, e.Marks, func(w *Writer) {
		if held.Summary = summary; e.Touched.After(held.Touched) {
			held.Touched = e.Touched
		}
		w.addAliases(h, &held, e.Aliases)
		w.update(h, entityColumns(&held))
	})
}

// untyped is the type of an imported entity that came without one.
const untyped = "thing"

// MergeEntity stores an imported entity. One already there keeps its summary,
// and gains the lines that this lacks.
func (w *Writer) MergeEntity(e memory.Entity) (_ Outcome, err error) {
	keys := undoneLines(e)
	lines := strings.Split(e.Summary, "\n")
	nameKeptOut, someKeptOut := w.keptOut(keys[0]), false
	for i := range lines {
		if w.keptOut(keys[i+1]) {
			lines[i], someKeptOut = "", true
		}
	}
	if someKeptOut {
		e.Summary = strings.TrimSpace(strings.Join(slices.DeleteFunc(lines, func(line string) bool {
			return line == ""
		}), "\n"))
	}
	h, outcome := w.merged(&e)
	save := func() { _, _, err = w.SaveEntity(cmp.Or(e.Type, untyped), e.Name, e.Summary, e.Aliases) }
	switch {
	case outcome == Added && nameKeptOut && e.Summary == "":
		return Undone, nil
	case outcome == Added:
		save()
	case outcome == Updated:
		w.noteMet(h, true)
		w.tracking(h, mergedAspects(h.Kind), save)
	case outcome == Duplicate:
		w.noteMet(h, false)
		w.tracking(h, mergedAspects(h.Kind), nil)
	}
	return outcome, err
}

// undoneLines returns what stands, after an undo, for an entity's name and then for each line of its summary.
func undoneLines(e memory.Entity) []string {
	keys := []string{"entity:" + fold(e.Name)}
	for line := range strings.SplitSeq(e.Summary, "\n") {
		keys = append(keys, keys[0]+"\n"+line)
	}
	return keys
}

// merged changes e into what would be stored.
func (r *Reader) merged(e *memory.Entity) (Handle, Outcome) {
	h, err := r.EntityNamed(e.Name, e.Type)
	if err != nil && e.Type == "" {
		h, err = r.EntityNamed(e.Name, untyped)
	}
	forgotten := func() bool { return r.WasForgotten(memory.Ref{Kind: memory.KindEntity, ID: e.Name}) }
	if err != nil {
		if forgotten() {
			return h, Forgotten
		}
		return h, Added
	}
	stored := r.Entity(h)
	lines := strings.Split(stored.Summary, "\n")
	known := map[string]bool{"": true}
	for _, line := range lines {
		known[line] = true
	}
	outcome := Duplicate
	for line := range strings.SplitSeq(e.Summary, "\n") {
		if !known[line] {
			known[line], lines, outcome = true, append(lines, line), Updated
		}
	}
	if outcome == Updated && forgotten() { // the new lines may be those of its namesake
		return h, Forgotten
	}
	e.Type, e.Summary = stored.Type, strings.TrimSpace(strings.Join(lines, "\n"))
	return h, outcome
}
