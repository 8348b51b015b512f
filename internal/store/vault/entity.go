package vault

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

func entityKind() *Kind {
	return &Kind{
		Name: memory.KindEntity, table: "entities", key: "id", time: "created",
		lookupHint: `id, name or alias; look it up with searchMindscape with scope "entities"`,
		byName:     func(r *Reader, name string) (Handle, error) { return r.EntityNamed(name, "") },
		Section: section("entities", everyItem(memory.KindEntity, func(r *Reader, h Handle) *memory.Entity {
			e := r.Entity(h)
			e.Past = r.PastSummaries(h)
			return &e
		}), (*Reader).planEntity),
		show: func(r *Reader, h Handle) memory.Item {
			e := r.Entity(h)
			return memory.Item{
				Ref: e.Ref(), Title: e.Name, Text: e.Summary, Marks: e.Marks,
				Notes: []string{e.Type, labelled("also ", strings.Join(e.Aliases, " / "))},
			}
		},
		detail: (*Reader).entityDetail,
		corpus: 'e',
		indexed: func(r *Reader, h Handle) (index.Item, index.Text) {
			e := r.Entity(h)
			return index.Item{Time: e.Created.UnixMilli(), Sensitive: e.Sensitive},
				index.Text{Fields: []string{e.Summary, e.Name, strings.Join(e.Aliases, "\n")}}
		},
		label: func(text index.Text) string {
			return strings.ReplaceAll(strings.TrimSpace(text.Fields[1]+"\n"+text.Fields[2]), "\n", ", ")
		},
		place:     "'', iif(type = 'project', name, ''), ''",
		pastTexts: "SELECT summary FROM entity_history WHERE entity = ?",
		owns: []string{
			"entity_names WHERE entity = ?", "entity_history WHERE entity = ?", "links WHERE entity = ?",
		},
		undoneKeys: func(r *Reader, h Handle) []string { return undoneLines(r.Entity(h)) },
		otherKeys: func(r *Reader, h Handle) []string {
			return slices.Collect(scanned(r.rows("SELECT folded FROM entity_names WHERE entity = ?", h.Num),
				(*row).text))
		},
	}
}

func entityColumns(e *memory.Entity) []column {
	return withMarks(&e.Marks, []column{
		{"id", &e.ID}, {"type", &e.Type}, {"name", &e.Name}, {"created", &e.Created}, {"touched", &e.Touched},
		{"aliases", (*lines)(&e.Aliases)}, {"summary", &e.Summary},
	}...)
}

// Entity returns an entity, unmasked.
func (r *Reader) Entity(h Handle) (e memory.Entity) {
	r.load(h, entityColumns(&e))
	return e
}

// Entities returns the entities, pinned ones first and then the most recently touched.
func (r *Reader) Entities() []Handle {
	return r.list(memory.KindEntity, "true ORDER BY pinned DESC, touched DESC, num DESC")
}

// summariesShown is how many earlier summaries an entity's full form has.
const summariesShown = 3

func (r *Reader) entityDetail(h Handle, _ DetailOptions, d *memory.Detail) error {
	e := r.Entity(h)
	d.Remarks = []string{
		"Known since " + e.Created.Format(time.DateOnly) + "; last touched " + e.Touched.Format(memory.Minute) + ".",
		when(len(e.Aliases) > 1, "Aliases: "+strings.Join(e.Aliases, " / ")),
	}
	past := r.PastSummaries(h)
	for _, p := range slices.Backward(past[max(0, len(past)-summariesShown):]) {
		d.Remarks = append(d.Remarks, "Earlier summary of "+p.Name+", until "+p.Until.Format(time.DateOnly)+
			": "+p.Summary)
	}
	d.RelatedHeading, d.Related = "Linked items", r.Listing(r.LinkedItems(h))
	return nil
}

// EntityNamed returns the entity with this name or, failing that, this alias,
// ignoring case. An empty entityType accepts any. It never picks among equals.
func (r *Reader) EntityNamed(name, entityType string) (Handle, error) {
	const named = "num IN (SELECT entity FROM entity_names WHERE folded = ? AND is_alias = ?) AND ?3 IN ('', " +
		"type) LIMIT 10"
	for _, isAlias := range []bool{false, true} {
		found := r.Asking(true).list(memory.KindEntity, named, fold(name), isAlias, entityType)
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			var refs []string
			for _, h := range found {
				e := r.Entity(h)
				refs = append(refs, e.Ref().String()+" ("+e.Type+")")
			}
			return Handle{}, memory.Errorf(memory.Invalid,
				"several entities go by that name; give the id or the full name of one: %s", strings.Join(refs, ", "))
		}
	}
	return Handle{}, KindOf(memory.KindEntity).notFound()
}

// SaveEntity stores an entity under its type and name, or revises the one that
// has that name or alias: aliases accumulate, and an empty summary keeps the
// stored one.
func (w *Writer) SaveEntity(entityType, name, summary string, aliases []string) (Handle, Outcome, error) {
	h, err := w.everything().EntityNamed(name, entityType)
	switch {
	case memory.CodeOf(err) == memory.NotFound:
		return w.addEntity(memory.Entity{
			ID: memory.NewID(), Type: entityType, Name: name, Aliases: aliases, Summary: summary, Created: w.Now,
			Touched: w.Now,
		}), Added, nil
	case err != nil: // the message must name only those that the viewer may see
		_, err = w.EntityNamed(name, entityType)
		if memory.CodeOf(err) != memory.Invalid {
			err = errOutOfReach
		}
		return h, Duplicate, err
	case !w.reaches(h):
		return h, Duplicate, errOutOfReach
	}
	return h, w.ReviseEntity(h, summary, aliases), nil
}

// ReviseEntity adds aliases to an entity, and replaces its summary unless that is empty.
func (w *Writer) ReviseEntity(h Handle, summary string, aliases []string) Outcome {
	e, outcome := w.Entity(h), Duplicate
	if w.addAliases(h, &e, aliases) || summary != "" && summary != e.Summary {
		outcome = Updated
	}
	w.setSummary(h, &e, cmp.Or(summary, e.Summary))
	e.Touched = w.Now
	w.update(h, entityColumns(&e))
	return outcome
}

const insertName = "INSERT OR IGNORE INTO entity_names (folded, entity, is_alias) VALUES (?, ?, ?)"

func (w *Writer) addEntity(e memory.Entity) Handle {
	aliases := e.Aliases
	e.Aliases = nil
	h := w.add(memory.KindEntity, entityColumns(&e))
	w.addPastSummaries(h, e.Past...)
	if w.exec(insertName, fold(e.Name), h.Num, false); w.addAliases(h, &e, aliases) {
		w.update(h, entityColumns(&e))
	}
	return h
}

// addAliases adds to e the aliases that it lacks, and reports whether there were any.
func (w *Writer) addAliases(h Handle, e *memory.Entity, aliases []string) (added bool) {
	for _, alias := range aliases {
		if alias = strings.TrimSpace(alias); alias != "" && w.exec(insertName, fold(alias), h.Num, true) {
			e.Aliases, added = append(e.Aliases, alias), true
		}
	}
	return added
}
