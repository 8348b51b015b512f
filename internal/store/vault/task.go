package vault

import (
	"fmt"
	"time"

	"mycelium/internal/memory"
)

func taskKind() *Kind {
	return &Kind{
		Name: memory.KindTask, table: "tasks", key: "id", time: "created",
		lookupHint: "id; look it up with listTasks",
		Section: section("tasks", everyItem(memory.KindTask, func(r *Reader, h Handle) *memory.Task {
			return new(r.Task(h))
		}), (*Reader).planTask),
		show: (*Reader).showTask,
		detail: func(r *Reader, h Handle, _ DetailOptions, d *memory.Detail) error {
			d.Remarks = []string{"Created " + r.Task(h).Created.Format(memory.Minute) + "."}
			return nil
		},
		place: "'', project, ''",
	}
}

func taskColumns(t *memory.Task) []column {
	return withMarks(&t.Marks, []column{
		{"id", &t.ID}, {"status", &t.Status}, {"priority", &t.Priority}, {"project", &t.Project},
		{"deadline", &t.Deadline}, {"anchor", &t.Anchor}, {"repeat", &t.Repeat}, {"previous", &t.Previous},
		{"created", &t.Created}, {"closed", &t.Closed}, {"outcome", &t.Outcome}, {"content", &t.Content},
	}...)
}

// Task returns a task, unmasked.
func (r *Reader) Task(h Handle) (t memory.Task) {
	r.load(h, taskColumns(&t))
	return t
}

func (r *Reader) showTask(h Handle) memory.Item {
	t := r.Task(h)
	pending, closed := t.Status == memory.Pending, t.Closed.Format(time.DateOnly)
	return memory.Item{Ref: t.Ref(), Text: t.Content, Marks: t.Marks, Notes: []string{
		string(t.Status) + when(!pending, " "+closed),
		fmt.Sprint("priority ", t.Priority),
		labelled("due ", t.Deadline.String()),
		when(t.Overdue(r.Now), "overdue"),
		labelled("repeats ", t.Repeat.String()),
		when(pending && t.Outcome != "", "last "+string(t.Outcome)+" "+closed),
		labelled("project ", t.Project),
	}}
}

// Tasks returns the tasks of a status that lie in or under a project, newest
// first. An empty status or project accepts any, and letter case is ignored.
func (r *Reader) Tasks(status memory.Status, project string) []Handle {
	inProject := map[uint32]bool{}
	for row := range r.rows("SELECT num, project FROM tasks WHERE ? != ''", project) {
		if num := row.num(); memory.IsUnder(fold(row.text()), fold(project)) {
			inProject[num] = true
		}
	}
	return r.list(memory.KindTask, `?1 IN ('', status) AND (?2 = '' OR num IN (SELECT value FROM json_each(?3)))
		ORDER BY created DESC, num DESC`, string(status), project, jsonSet(inProject))
}

// TasksDueBefore returns the pending tasks with a deadline before end, soonest first.
func (r *Reader) TasksDueBefore(end time.Time) []Handle {
	// Stored dates and UTC times sort together only to within a day.
	bound := end.UTC().AddDate(0, 0, 2).Format(time.DateOnly)
	var due []Handle
	for _, h := range r.handles(memory.KindTask,
		"SELECT num FROM tasks WHERE status = 'pending' AND deadline != '' AND deadline < ? "+
			"ORDER BY deadline, priority", bound) {
		if r.Task(h).Deadline.Start.Before(end) {
			due = append(due, h)
		}
	}
	return r.shownAmong(due)
}

// SaveTask stores a task under its id.
func (w *Writer) SaveTask(t memory.Task) Handle {
	h, exists := w.stored(memory.KindTask, t.ID)
	if !exists {
		return w.add(memory.KindTask, taskColumns(&t))
	}
	w.update(h, taskColumns(&t))
	return h
}

// planTask takes a known task only if it was closed later, which is the one
// change to a task that has a time.
func (r *Reader) planTask(t *memory.Task) plan {
	h, exists := r.stored(memory.KindTask, t.ID)
	if !exists {
		return r.planAdding(memory.KindTask, t.ID, step(func(w *Writer) { w.SaveTask(*t) }))
	}
	held := r.Task(h)
	if !t.Closed.After(held.Closed) {
		return r.planMarking(h, t.Marks)
	}
	held.Status, held.Closed, held.Outcome = t.Status, t.Closed, t.Outcome
	held.Deadline, held.Previous = t.Deadline, t.Previous
	return r.planUpdating(h, t.Marks, func(w *Writer) { w.SaveTask(held) })
}
