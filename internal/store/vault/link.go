package vault

import (
	"iter"
	"slices"
	"time"

	"mycelium/internal/memory"
)

const insertLink = "INSERT OR IGNORE INTO links (entity, kind, item, created) VALUES (?, ?, ?, ?)"

func linkSection() Section {
	return section("links", func(r *Reader) iter.Seq[*memory.Link] {
		return scanned(r.rows("SELECT entity, kind, item, created FROM links ORDER BY num"),
			func(row *row) *memory.Link {
				e := r.Entity(Handle{memory.KindEntity, row.num()})
				item := r.Ref(Handle{memory.Kind(row.text()), row.num()})
				return &memory.Link{
					Entity: e.ID, EntityType: e.Type, EntityName: e.Name, Kind: item.Kind, ID: item.ID,
					Created: row.time(time.UTC),
				}
			})
	}, (*Reader).planLink)
}

// Link ties an item to an entity, and reports whether it was not tied before.
func (w *Writer) Link(entity, item Handle) bool {
	w.updateRow(entity, []column{{"touched", &w.Now}})
	return w.exec(insertLink, entity.Num, item.Kind, item.Num, w.Now)
}

// Unlink undoes [Writer.Link], and reports whether there was a link.
func (w *Writer) Unlink(entity, item Handle) bool {
	return w.exec("DELETE FROM links WHERE (kind, item, entity) = (?, ?, ?)", item.Kind, item.Num, entity.Num)
}

// LinkedItems returns what is linked to an entity, newest link first.
func (r *Reader) LinkedItems(entity Handle) []Handle {
	return r.shownAmong(
		slices.Collect(scanned(r.rows("SELECT kind, item FROM links WHERE entity = ? ORDER BY num DESC", entity.Num),
			func(row *row) Handle { return Handle{memory.Kind(row.text()), row.num()} })))
}

// LinkedEntities returns the entities that an item is linked to.
func (r *Reader) LinkedEntities(item Handle) []Handle {
	return r.list(memory.KindEntity, "num IN (SELECT entity FROM links WHERE kind = ? AND item = ?)",
		item.Kind, item.Num)
}

func (r *Reader) planLink(l *memory.Link) plan {
	entity, hasEntity, forgotten := r.sameEntity(l.Entity, l.EntityType, l.EntityName)
	key := exactKey(memory.Ref{Kind: l.Kind, ID: l.ID})
	item, hasItem := r.stored(l.Kind, key)
	outcome := Added
	switch {
	case r.int("SELECT 1 FROM links WHERE (kind, item, entity) = (?, ?, ?)", item.Kind, item.Num, entity.Num) != 0:
		outcome = Duplicate
	case forgotten || r.tombstones(l.Kind)(key):
		return plan{outcome: Forgotten}
	case !hasEntity || !hasItem:
		return plan{outcome: Orphaned}
	}
	return planRow(outcome, item, aspectLink+r.keyOf(entity), insertLink, entity.Num, item.Kind, item.Num, l.Created)
}
