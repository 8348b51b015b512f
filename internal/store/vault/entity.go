package vault

import (
	"cmp"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// Entity returns an entity.
func (r *Reader) Entity(h Handle) memory.Entity {
	const query = "SELECT id, type, name, created, touched, pinned, sensitive, aliases, summary FROM entities WHERE num = ?"
	return must(r, scanned(r.rows(query, h.Num), func(row *row) memory.Entity {
		return memory.Entity{
			ID: row.text(), Type: row.text(), Name: row.text(), Created: row.time(r.vault.zone), Touched: row.time(r.vault.zone),
			Marks: row.marks(), Aliases: strings.FieldsFunc(row.text(), func(r rune) bool { return r == '\n' }), Summary: row.text(),
		}
	}))
}

// Entities returns the entities, pinned ones first and then the most recently touched.
func (r *Reader) Entities(withSensitive bool) []Handle {
	return r.handles(memory.KindEntity, "SELECT num FROM entities WHERE ? OR NOT sensitive ORDER BY pinned DESC, touched DESC, num DESC", withSensitive)
}

// EntityNamed returns the entity with this name or, failing that, this alias,
// ignoring case. An empty entityType accepts any. It never picks among equals.
func (r *Reader) EntityNamed(name, entityType string) (Handle, error) {
	const query = `SELECT e.num FROM entity_names n CROSS JOIN entities e ON e.num = n.entity
		WHERE n.folded = ? AND n.is_alias = ? AND ?3 IN ('', e.type) LIMIT 10`
	for _, isAlias := range []bool{false, true} {
		found := r.handles(memory.KindEntity, query, fold(name), isAlias, entityType)
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			var refs []string
			for _, h := range found {
				e := r.Entity(h)
				refs = append(refs, e.Ref().String()+" ("+e.Type+")")
			}
			return Handle{}, memory.Errorf(memory.Invalid, "several entities go by that name; give the id or the full name of one: %s", strings.Join(refs, ", "))
		}
	}
	return Handle{}, notFound(memory.KindEntity)
}

// SaveEntity stores an entity under its type and name, or revises the one that
// has that name or alias: aliases accumulate, and an empty summary keeps the
// stored one.
func (w *Writer) SaveEntity(entityType, name, summary string, aliases []string) (Handle, Change, error) {
	h, err := w.EntityNamed(name, entityType)
	change := Revised
	switch memory.CodeOf(err) {
	case "":
		w.unindex(h)
	case memory.NotFound:
		change = Created
		h = Handle{memory.KindEntity, w.insert("INSERT INTO entities VALUES (NULL, ?, ?, ?, ?, ?, 0, 0, '', '')", memory.NewID(), entityType, name, w.Now, w.Now)}
		w.exec("INSERT INTO entity_names VALUES (?, ?, 0)", fold(name), h.Num)
	default:
		return h, Unchanged, err
	}
	e := w.Entity(h)
	known := len(e.Aliases)
	for _, alias := range aliases {
		if alias = strings.TrimSpace(alias); alias != "" && w.exec("INSERT OR IGNORE INTO entity_names VALUES (?, ?, 1)", fold(alias), h.Num) {
			e.Aliases = append(e.Aliases, alias)
		}
	}
	if summary = cmp.Or(summary, e.Summary); change == Revised && summary == e.Summary && known == len(e.Aliases) {
		change = Unchanged
	}
	w.exec("UPDATE entities SET touched = ?, aliases = ?, summary = ? WHERE num = ?", w.Now, strings.Join(e.Aliases, "\n"), summary, h.Num)
	w.index(h)
	return h, change, nil
}

// Link ties an item to an entity, and reports whether it was not tied before.
func (w *Writer) Link(entity, item Handle) bool {
	w.exec("UPDATE entities SET touched = ? WHERE num = ?", w.Now, entity.Num)
	return w.exec("INSERT OR IGNORE INTO links VALUES (NULL, ?, ?, ?, ?)", entity.Num, item.Kind, item.Num, w.Now)
}

// Unlink undoes [Writer.Link], and reports whether there was a link.
func (w *Writer) Unlink(entity, item Handle) bool {
	return w.exec("DELETE FROM links WHERE (kind, item, entity) = (?, ?, ?)", item.Kind, item.Num, entity.Num)
}

// LinkedItems returns what is linked to an entity, newest link first.
func (r *Reader) LinkedItems(entity Handle) []Handle {
	return slices.Collect(scanned(r.rows("SELECT kind, item FROM links WHERE entity = ? ORDER BY num DESC", entity.Num),
		func(row *row) Handle { return Handle{memory.Kind(row.text()), row.num()} }))
}

// LinkedEntities returns the entities that an item is linked to.
func (r *Reader) LinkedEntities(item Handle) []Handle {
	return r.handles(memory.KindEntity, "SELECT entity FROM links WHERE kind = ? AND item = ?", item.Kind, item.Num)
}
