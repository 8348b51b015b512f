package vault

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// PastSummaries returns an entity's earlier summaries, oldest first.
func (r *Reader) PastSummaries(h Handle) []memory.PastSummary {
	return slices.Collect(
		scanned(r.rows("SELECT name, summary, until FROM entity_history WHERE entity = ? ORDER BY num", h.Num),
			func(row *row) memory.PastSummary {
				return memory.PastSummary{Name: row.text(), Summary: row.text(), Until: row.time(r.vault.zone)}
			}))
}

func (w *Writer) addPastSummaries(h Handle, past ...memory.PastSummary) {
	for _, p := range past {
		w.exec(`INSERT INTO entity_history (entity, until, name, summary) SELECT ?1, ?2, ?3, ?4 WHERE ?4 != ''
			AND NOT EXISTS (SELECT 1 FROM entity_history WHERE (entity, until, summary) = (?1, ?2, ?4))`,
			h.Num, p.Until, p.Name, p.Summary)
	}
}

// setSummary gives e a new summary. The old one joins its history, unless the
// new one only adds to it.
func (w *Writer) setSummary(h Handle, e *memory.Entity, summary string) {
	if !strings.Contains(summary, e.Summary) {
		w.addPastSummaries(h, memory.PastSummary{Name: e.Name, Summary: e.Summary, Until: w.Now})
	}
	e.Summary = summary
}

// RenameEntity gives an entity another name. The old one stays as an alias.
func (w *Writer) RenameEntity(h Handle, name string) error {
	e := w.Entity(h)
	if w.int(`SELECT 1 FROM entity_names CROSS JOIN entities ON num = entity
		WHERE folded = ? AND NOT is_alias AND type = ? AND num != ?`, fold(name), e.Type, h.Num) != 0 {
		return memory.Errorf(memory.Conflict,
			"another entity of that type has that name; merge the two if they are one, or choose another name")
	}
	old := e.Name
	e.Name, e.Touched = name, w.Now
	e.Aliases = slices.DeleteFunc(e.Aliases, func(alias string) bool { return fold(alias) == fold(name) })
	w.exec("DELETE FROM entity_names WHERE entity = ? AND (folded = ? OR NOT is_alias)", h.Num, fold(name))
	w.exec(insertName, fold(name), h.Num, false)
	w.addAliases(h, &e, []string{old})
	w.update(h, entityColumns(&e))
	return nil
}

// MergeEntities makes two entities one. into takes the other's names, links,
// marks and history, and its summary too: as its own if it has none, and
// otherwise as history.
func (w *Writer) MergeEntities(from, into Handle) error {
	if from == into {
		return memory.Errorf(memory.Invalid, "both names are of one entity already; there is nothing to merge")
	}
	gone, e := w.Entity(from), w.Entity(into)
	w.addPastSummaries(into, w.PastSummaries(from)...)
	if e.Summary == "" {
		e.Summary = gone.Summary
	} else if !strings.Contains(e.Summary, gone.Summary) {
		w.addPastSummaries(into, memory.PastSummary{Name: gone.Name, Summary: gone.Summary, Until: w.Now})
	}
	w.exec("UPDATE OR IGNORE links SET entity = ? WHERE entity = ?", into.Num, from.Num)
	w.moveLinks(from, into)
	w.exec("DELETE FROM links WHERE kind = ?1 AND item = ?2 AND entity = ?2", into.Kind, into.Num)
	w.destroy([]Handle{from})
	w.addAliases(into, &e, append([]string{gone.Name}, gone.Aliases...))
	e.Touched = w.Now
	w.update(into, entityColumns(&e))
	w.addMarks(into, gone.Marks)
	return nil
}

// moveLinks ties to one item the entities that another of its kind is tied to.
func (w *Writer) moveLinks(from, to Handle) {
	w.exec("UPDATE OR IGNORE links SET item = ? WHERE kind = ? AND item = ?", to.Num, from.Kind, from.Num)
}
