package vault

import (
	"time"

	"mycelium/internal/memory"
)

// Task returns a task.
func (r *Reader) Task(h Handle) memory.Task {
	const query = `SELECT id, status, priority, project, deadline, anchor, repeat, created, closed, outcome, content
		FROM tasks WHERE num = ?`
	return must(r, scanned(r.rows(query, h.Num), func(row *row) memory.Task {
		return memory.Task{
			ID: row.text(), Status: memory.Status(row.text()), Priority: row.int(), Project: row.text(),
			Deadline: r.readMoment(row.text()), Anchor: r.readMoment(row.text()), Repeat: r.readRepeat(row.text()),
			Created: row.time(r.vault.zone), Closed: row.time(r.vault.zone), Outcome: memory.Status(row.text()), Content: row.text(),
		}
	}))
}

// Tasks returns the tasks of a status that lie in or under a project, newest
// first. An empty status or project accepts any.
func (r *Reader) Tasks(status memory.Status, project string) []Handle {
	return r.handles(memory.KindTask,
		"SELECT num FROM tasks WHERE ?1 IN ('', status) AND (?2 = '' OR instr(project || '/', ?2 || '/') = 1) ORDER BY created DESC, num DESC",
		string(status), project)
}

// TasksDueBefore returns the pending tasks with a deadline before end, soonest first.
func (r *Reader) TasksDueBefore(end time.Time) []Handle {
	var due []Handle
	// Stored dates and UTC times sort together only to within a day.
	bound := end.UTC().AddDate(0, 0, 2).Format(time.DateOnly)
	for row := range r.rows("SELECT num, deadline FROM tasks WHERE status = 'pending' AND deadline != '' AND deadline < ? ORDER BY deadline, priority", bound) {
		if num := row.num(); r.readMoment(row.text()).Start.Before(end) {
			due = append(due, Handle{memory.KindTask, num})
		}
	}
	return due
}

// SaveTask stores a task under its id.
func (w *Writer) SaveTask(t memory.Task) {
	w.exec("INSERT OR REPLACE INTO tasks VALUES ((SELECT num FROM tasks WHERE id = ?1), ?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		t.ID, string(t.Status), t.Priority, t.Project, t.Deadline.Text(), t.Anchor.Text(), t.Repeat.String(),
		t.Created, t.Closed, string(t.Outcome), t.Content)
}

func (r *Reader) readMoment(text string) memory.Moment {
	if text == "" {
		return memory.Moment{}
	}
	m, err := memory.ParseMoment("a stored deadline", text, r.Now)
	r.fail(err)
	return m
}

func (r *Reader) readRepeat(text string) memory.Repeat {
	repeat, err := memory.ParseRepeat(text)
	r.fail(err)
	return repeat
}
