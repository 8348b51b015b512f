package service

import (
	"cmp"
	"context"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// CreateTaskArgs are the arguments of [Service.CreateTask].
type CreateTaskArgs struct {
	Content  string  `arg:"content,required" doc:"What is to be done."`
	Deadline *string `arg:"deadline" doc:"When it is due: YYYY-MM-DD, YYYY-MM-DD HH:MM, RFC 3339, today or tomorrow."`
	Priority int     `arg:"priority" range:"1,5" default:"3" doc:"1 is the highest."`
	Project  string  `arg:"projectPath" limit:"name" doc:"The project it belongs to, such as household or work/launch."`
	Repeat   *string `arg:"repeat" doc:"daily, weekly, monthly, yearly or \"every 3 days\". The first date is the deadline, or today."`
	SensitiveArg
}

// CreateTask stores a new task.
func (s *Service) CreateTask(ctx context.Context, args CreateTaskArgs) (memory.Item, error) {
	return write(ctx, s, func(w *vault.Writer) (memory.Item, error) {
		t := memory.Task{
			ID: memory.NewID(), Content: args.Content, Status: memory.Pending, Priority: args.Priority,
			Project: projectPath(args.Project), Created: w.Now,
		}
		t.Sensitive = args.Sensitive != nil && *args.Sensitive
		if err := schedule(&t, args.Deadline, args.Repeat, w.Now); err != nil {
			return memory.Item{}, err
		}
		return w.Item(w.SaveTask(t)), nil
	})
}

func projectPath(text string) string { return strings.Trim(text, "/ ") }

// schedule changes a task's deadline and repeat, where they are given.
func schedule(t *memory.Task, deadline, repeat *string, now time.Time) (err error) {
	due, every := t.Deadline, t.Repeat
	if repeat != nil {
		if every, err = memory.ParseRepeat(*repeat); err != nil {
			return err
		}
	}
	if deadline != nil {
		if text := strings.ToLower(strings.TrimSpace(*deadline)); text == "" || text == "none" {
			due = memory.Moment{}
		} else if due, err = memory.ParseMoment("deadline", text, now); err != nil {
			return err
		}
	}
	if every.Every > 0 && due.IsZero() {
		due = memory.Day(now)
	}
	t.Reschedule(due, every)
	return nil
}

// TasksArgs are the arguments of [Tasks].
type TasksArgs struct {
	Status  string `arg:"status" enum:"pending,completed,skipped,all" default:"pending" doc:"Which tasks."`
	Limit   int    `arg:"limit" clamp:"1,200" default:"50" doc:"Tasks on a page."`
	Project string `arg:"projectPath" limit:"name" doc:"Only tasks in or under this project."`
	PageArg
	AskArg
}

// Tasks lists tasks, newest first.
func Tasks(r *vault.Reader, args TasksArgs) memory.Listing {
	r = r.Asking(args.IncludeSensitive)
	return r.Listing(r.Tasks(memory.Status(strings.TrimPrefix(args.Status, "all")), projectPath(args.Project)))
}

// UpdateTaskArgs are the arguments of [Service.UpdateTask].
type UpdateTaskArgs struct {
	ID       string        `arg:"id,required" doc:"The id in the task's ref."`
	Status   memory.Status `arg:"status" enum:"completed,pending,skipped" doc:"The new status. For a repeating task, pending alone undoes its last completion."`
	Content  string        `arg:"content" doc:"New wording."`
	Deadline *string       `arg:"deadline" doc:"A new deadline, or none to remove it."`
	Priority int           `arg:"priority" range:"1,5" doc:"1 is the highest."`
	Repeat   *string       `arg:"repeat" doc:"A new repeat, or never to end it."`
}

// UpdateTask changes what is given of a task.
func (s *Service) UpdateTask(ctx context.Context, args UpdateTaskArgs) (memory.Item, error) {
	// Models fill optional strings with "", which must not erase a schedule.
	for _, text := range []**string{&args.Deadline, &args.Repeat} {
		if *text != nil && strings.TrimSpace(**text) == "" {
			*text = nil
		}
	}
	if strings.TrimSpace(args.Content) == "" {
		args.Content = ""
	}
	if args == (UpdateTaskArgs{ID: args.ID}) {
		return memory.Item{},
			memory.Errorf(memory.Invalid, "nothing to change; give status, content, deadline, priority or repeat")
	}
	return write(ctx, s, func(w *vault.Writer) (memory.Item, error) {
		h, err := w.Find(memory.Ref{Kind: memory.KindTask, ID: args.ID})
		if err != nil {
			return memory.Item{}, err
		}
		t := w.Task(h)
		t.Content, t.Priority = cmp.Or(args.Content, t.Content), cmp.Or(args.Priority, t.Priority)
		if err := schedule(&t, args.Deadline, args.Repeat, w.Now); err != nil {
			return memory.Item{}, err
		}
		// Models repeat the status beside other changes, which must not undo anything.
		if t.SetStatus(cmp.Or(args.Status, t.Status),
			w.Now); args == (UpdateTaskArgs{ID: args.ID, Status: memory.Pending}) {
			t.Reopen()
		}
		return w.Item(w.SaveTask(t)), nil
	})
}

// EditTaskArgs are the arguments of [Service.EditTask].
type EditTaskArgs struct {
	Opened
	Content  string  `arg:"content,required"`
	Deadline *string `arg:"deadline"`
	Repeat   *string `arg:"repeat"`
	Priority int     `arg:"priority" range:"1,5" default:"3"`
	Project  string  `arg:"projectPath" limit:"name"`
}

// EditTask rewords and reschedules a task, and returns its new [Version].
func (s *Service) EditTask(ctx context.Context, args EditTaskArgs) (string, error) {
	return s.editTask(ctx, args.Opened, func(t *memory.Task, now time.Time) error {
		t.Content, t.Priority, t.Project = args.Content, args.Priority, projectPath(args.Project)
		return schedule(t, args.Deadline, args.Repeat, now)
	})
}

// TickTaskArgs are the arguments of [Service.TickTask].
type TickTaskArgs struct {
	Opened
	Status memory.Status `arg:"status,required" enum:"completed,pending,skipped"`
}

// TickTask closes a task or undoes its last closing, and returns its new [Version].
func (s *Service) TickTask(ctx context.Context, args TickTaskArgs) (string, error) {
	return s.editTask(ctx, args.Opened, func(t *memory.Task, now time.Time) error {
		if t.SetStatus(args.Status, now); args.Status == memory.Pending {
			t.Reopen()
		}
		return nil
	})
}

func (s *Service) editTask(ctx context.Context, o Opened, edit func(*memory.Task, time.Time) error) (string, error) {
	return write(ctx, s, func(w *vault.Writer) (string, error) {
		h, err := o.find(&w.Reader, memory.KindTask)
		if err != nil {
			return "", err
		}
		t := w.Task(h)
		if err := edit(&t, w.Now); err != nil {
			return "", err
		}
		return Version(&w.Reader, w.SaveTask(t)), nil
	})
}
