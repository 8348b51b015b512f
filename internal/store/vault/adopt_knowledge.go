package vault

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/whole"
)

func (r *Reader) planFact(f *whole.Fact) plan {
	key := factKey(f.Category, f.Key)
	h, exists := r.lookup(memory.KindFact, key)
	if !exists {
		return r.addingIf(memory.KindFact, key, func(w *Writer) error {
			h.Num = w.insert("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
				key, f.Category, f.Key, f.Confidence, f.Since, f.Updated, f.Pinned, f.Sensitive, f.Value)
			w.setPastValues(h, f.Past)
			w.index(h)
			return nil
		})
	}
	held := r.Fact(h)
	current, replaced := held, f.Fact
	if f.Value != held.Value && f.Updated.After(held.Updated) {
		current, replaced = replaced, current
	}
	past := r.pastValues(h)
	known := len(past)
	for _, p := range append(slices.Clone(f.Past), memory.PastValue{Value: replaced.Value, Confidence: replaced.Confidence, Since: replaced.Since, Until: current.Updated}) {
		same := func(q memory.PastValue) bool { return p.Value == q.Value && p.Since.Equal(q.Since) }
		if !slices.ContainsFunc(past, same) && (p.Value != current.Value || p.Until.Before(current.Since)) {
			past = append(past, p)
		}
	}
	if len(past) == known && current.Value == held.Value {
		return r.marking(h, f.Marks)
	}
	return r.merging(h, func(w *Writer) error {
		slices.SortStableFunc(past, func(a, b memory.PastValue) int { return a.Since.Compare(b.Since) })
		w.setPastValues(h, past)
		w.unindex(h)
		w.exec("UPDATE facts SET confidence = ?, since = ?, updated = ?, value = ? WHERE num = ?", current.Confidence, current.Since, current.Updated, current.Value, h.Num)
		w.index(h)
		w.keepMarks(h, f.Marks)
		return nil
	})
}

func (w *Writer) setPastValues(h Handle, past []memory.PastValue) {
	w.exec("DELETE FROM fact_history WHERE fact = ?", h.Num)
	for _, p := range past {
		w.exec("INSERT INTO fact_history VALUES (NULL, ?, ?, ?, ?, ?)", h.Num, p.Confidence, p.Since, p.Until, p.Value)
	}
}

// sameEntity finds an entity of another vault by its id, or else by its type and name.
func (r *Reader) sameEntity(id, entityType, name string) (h Handle, exists, forgotten bool) {
	if h, exists = r.lookup(memory.KindEntity, id); exists {
		return h, true, false
	}
	h.Num = r.num("SELECT e.num FROM entity_names n CROSS JOIN entities e ON e.num = n.entity WHERE n.folded = ? AND NOT n.is_alias AND e.type = ?", fold(name), entityType)
	gone := r.tombstones(memory.KindEntity)
	forgotten = gone(id) || gone(fold(name))
	return h, h.Num != 0 && !forgotten, forgotten
}

func (r *Reader) planEntity(e *memory.Entity) plan {
	h, exists, forgotten := r.sameEntity(e.ID, e.Type, e.Name)
	if forgotten {
		return leave(Forgotten)
	}
	if !exists {
		return adding(func(w *Writer) error {
			h.Num = w.insert("INSERT INTO entities VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, '', ?)", e.ID, e.Type, e.Name, e.Created, e.Touched, e.Pinned, e.Sensitive, e.Summary)
			w.exec("INSERT INTO entity_names VALUES (?, ?, 0)", fold(e.Name), h.Num)
			w.addAliases(h, nil, e.Aliases)
			w.index(h)
			return nil
		})
	}
	// A summary has no history, so of two that differ both are kept.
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
		return r.marking(h, e.Marks)
	}
	return r.merging(h, func(w *Writer) error {
		w.unindex(h)
		w.exec("UPDATE entities SET summary = ?, touched = max(touched, ?) WHERE num = ?", summary, e.Touched, h.Num)
		w.addAliases(h, held.Aliases, e.Aliases)
		w.index(h)
		w.keepMarks(h, e.Marks)
		return nil
	})
}

func (w *Writer) addAliases(h Handle, aliases, more []string) {
	for _, alias := range more {
		if w.exec("INSERT OR IGNORE INTO entity_names VALUES (?, ?, 1)", fold(alias), h.Num) {
			aliases = append(aliases, alias)
		}
	}
	w.exec("UPDATE entities SET aliases = ? WHERE num = ?", strings.Join(aliases, "\n"), h.Num)
}

func (r *Reader) planLink(l *whole.Link) plan {
	entity, hasEntity, forgotten := r.sameEntity(l.Entity, l.EntityType, l.EntityName)
	key := exactKey(l.Item)
	item, hasItem := r.lookup(l.Item.Kind, key)
	switch {
	case r.int("SELECT 1 FROM links WHERE (kind, item, entity) = (?, ?, ?)", item.Kind, item.Num, entity.Num) != 0:
		return leave(Duplicate)
	case forgotten || r.tombstones(l.Item.Kind)(key):
		return leave(Forgotten)
	case !hasEntity || !hasItem:
		return plan{Adoption: Adoption{Orphan: true}}
	}
	return statement("INSERT INTO links VALUES (NULL, ?, ?, ?, ?)", entity.Num, item.Kind, item.Num, l.Created)
}
