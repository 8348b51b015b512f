package v1

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

func (r *reader) documents() error {
	return r.each("documents", func(row *row) error {
		d := memory.Document{Path: asPath(row.text("path")), Revision: 1}
		r.refs[memory.Ref{Kind: memory.KindDocument, ID: row.name("id")}] = d.Ref()
		if row.flag("forgotten_at") {
			return r.forget(d.Ref(), row)
		}
		if d.Content = row.text("content"); !row.sound() {
			return nil
		}
		d.Title, d.Summary, d.Folder, d.Marks = row.text("title"), row.text("summary"), row.name("folder_id"),
			row.marks("is_pinned")
		d.Created, d.Updated = row.time("created_at", "updated_at"), row.time("updated_at", "created_at")
		return row.put(&d)
	})
}

// facts turns a row that another superseded into an earlier value.
func (r *reader) facts() error {
	type placed struct {
		place string
		memory.Fact
	}
	var current, superseded []placed
	err := r.each("facts", func(row *row) error {
		f := memory.Fact{Category: row.name("category"), Key: row.name("key")}
		r.refs[memory.Ref{Kind: memory.KindFact, ID: row.name("id")}] = f.Ref()
		if row.flag("forgotten_at") {
			return r.forget(f.Ref(), row)
		}
		f.Value, f.Confidence, f.Marks = row.text("value"), cmp.Or(row.word("confidence"), "stated"),
			row.marks("pinned")
		f.Since, f.Updated = row.time("updated_at", "created_at"), row.time("updated_at", "created_at")
		switch {
		case !row.sound():
		case row.flag("superseded_by"):
			f.Since = row.time("created_at", "updated_at")
			superseded = append(superseded, placed{row.place(), f})
		default:
			current = append(current, placed{row.place(), f})
		}
		return nil
	})
	slices.SortStableFunc(superseded, func(a, b placed) int { return a.Since.Compare(b.Since) })
	past := map[memory.Ref][]memory.PastValue{}
	for _, f := range superseded {
		past[f.Ref()] = append(past[f.Ref()], memory.PastValue{
			Value: f.Value, Confidence: f.Confidence, Since: f.Since, Until: f.Updated,
		})
	}
	for _, f := range current {
		if err == nil {
			f.Past = past[f.Ref()]
			err = r.sink.Put(f.place, &f.Fact)
		}
		delete(past, f.Ref())
	}
	for _, f := range superseded {
		if past[f.Ref()] != nil {
			r.sink.Skip(f.place, "is an earlier value of a fact that has no current one")
		}
	}
	return err
}

func (r *reader) readEntities() error {
	return r.each("entities", func(row *row) error {
		e := memory.Entity{ID: row.name("id")}
		if row.flag("forgotten_at") {
			return r.forget(e.Ref(), row)
		}
		e.Type, e.Name, e.Summary, e.Marks = cmp.Or(row.word("type"), "person"), row.name("name"), row.text("summary"),
			row.marks("pinned")
		e.Created, e.Touched = row.time("created_at", "updated_at"), row.time("updated_at", "created_at")
		var aliases []string
		if text := row.text("aliases"); json.Unmarshal([]byte(text), &aliases) != nil {
			aliases = append(aliases[:0], text)
		}
		for _, alias := range aliases {
			if alias = asName(alias); alias != "" {
				e.Aliases = append(e.Aliases, alias)
			}
		}
		r.entities[e.ID] = e
		return row.put(&e)
	})
}

func (r *reader) links() error {
	gone := map[memory.Ref]bool{}
	for _, f := range r.forgotten {
		gone[memory.Ref{Kind: f.Kind, ID: f.ID}] = true
	}
	return r.each("entity_links", func(row *row) error {
		item := memory.Ref{Kind: memory.Kind(row.word("ref_type")), ID: row.name("ref_id")}
		if ref, ok := r.refs[item]; ok {
			item = ref
		} else if item.Kind == memory.KindDocument {
			item.ID = asPath(row.text("ref_id"))
		}
		id := row.name("entity_id")
		if gone[item] || gone[memory.Ref{Kind: memory.KindEntity, ID: id}] {
			return nil
		}
		return row.put(&memory.Link{
			Entity: id, EntityType: r.entities[id].Type, EntityName: r.entities[id].Name,
			Kind: item.Kind, ID: item.ID, Created: row.time("created_at"),
		})
	})
}

var (
	priorities = map[string]int{"urgent": 1, "high": 1, "low": 5, "1": 1, "2": 2, "4": 4, "5": 5}
	statuses   = map[string]memory.Status{
		"completed": memory.Completed, "done": memory.Completed,
		"skipped": memory.Skipped, "cancelled": memory.Skipped, "canceled": memory.Skipped,
	}
)

func (r *reader) tasks() error {
	return r.each("tasks", func(row *row) error {
		t := memory.Task{ID: row.name("id")}
		if row.flag("forgotten_at") {
			return r.forget(t.Ref(), row)
		}
		t.Content, t.Created = cmp.Or(row.text("description"), row.text("title")), row.time("created_at")
		t.Status, t.Priority = cmp.Or(statuses[row.word("status")], memory.Pending),
			cmp.Or(priorities[row.word("priority")], 3)
		t.Project = strings.Trim(asName(parseMetadata(row.text("metadata")).get("project_path")), "/")
		if t.Status != memory.Pending {
			t.Closed, t.Outcome = row.time("completed_at", "created_at"), t.Status
		}
		// V1 took any words for a deadline.
		var err error
		due := row.name("due_date")
		if t.Deadline, err = parseMoment(due, r.Zone); err != nil && due != "" && t.Content != "" {
			t.Content += " (due: " + due + ")"
		}
		return row.put(&t)
	})
}
