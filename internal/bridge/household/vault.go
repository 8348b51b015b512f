package household

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// project is the only part of the vault that the outside may see.
const project = "household"

// Tasks is what the vault backend needs of a vault.
type Tasks interface {
	// ProjectTasks returns the tasks that lie in or under a project.
	ProjectTasks(ctx context.Context, project string) ([]memory.Task, error)
	Now() time.Time
}

// Vault reads the vault's household tasks. The repeating ones are chores.
type Vault struct{ Tasks Tasks }

// Todos implements [Backend].
func (v Vault) Todos(ctx context.Context) ([]Todo, error) {
	tasks, err := v.soonestFirst(ctx)
	var todos []Todo
	for _, t := range tasks {
		if t.Repeat.Every != 0 || t.Status == memory.Skipped {
			continue
		}
		todos = append(todos, Todo{
			ID: t.ID, Title: t.Content, Status: t.Status, Priority: t.Priority, Due: due(t.Deadline),
			Category: strings.TrimPrefix(t.Project, project+"/"), Completed: t.Status == memory.Completed,
		})
	}
	return todos, err
}

// Chores implements [Backend]. One counts as completed or skipped from when it
// was closed until it next falls due.
func (v Vault) Chores(ctx context.Context) ([]Chore, error) {
	tasks, err := v.soonestFirst(ctx)
	var chores []Chore
	for _, t := range tasks {
		if t.Repeat.Every == 0 || t.Status != memory.Pending {
			continue
		}
		resting := v.Tasks.Now().Before(t.Deadline.Start)
		chores = append(chores, Chore{
			ID: t.ID, Title: t.Content, NextDue: due(t.Deadline),
			Completed: resting && t.Outcome == memory.Completed, Skipped: resting && t.Outcome == memory.Skipped,
		})
	}
	return chores, err
}

// Describe implements [Backend].
func (Vault) Describe() string {
	return "They are the owner's household tasks; the repeating ones are chores. Priority 1 is the highest of 5."
}

// soonestFirst puts first what matters most, should the reply be cut.
func (v Vault) soonestFirst(ctx context.Context) ([]memory.Task, error) {
	tasks, err := v.Tasks.ProjectTasks(ctx, project)
	if err != nil {
		// The vault's own messages may name its path.
		return nil, memory.Errorf(memory.Unavailable,
			"the household tasks could not be read; the owner should run `mycelium check`")
	}
	never := v.Tasks.Now().AddDate(10_000, 0, 0)
	slices.SortStableFunc(tasks, func(a, b memory.Task) int {
		return cmp.Or(cmp.Or(a.Deadline.Start, never).Compare(cmp.Or(b.Deadline.Start, never)), a.Priority-b.Priority)
	})
	return tasks, nil
}

func due(m memory.Moment) any {
	switch {
	case m.Start.IsZero():
		return nil
	case m.WholeDay:
		return m.Start.Format(time.DateOnly)
	}
	return m.Start.Format(time.RFC3339)
}
