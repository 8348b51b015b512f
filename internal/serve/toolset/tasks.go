package toolset

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

type createTaskArgs struct {
	Content  string  `arg:"content,required" doc:"What is to be done."`
	Deadline *string `arg:"deadline" doc:"When it is due: YYYY-MM-DD, YYYY-MM-DD HH:MM, RFC 3339, today or tomorrow."`
	Priority int     `arg:"priority" range:"1,5" default:"3" doc:"1 is the highest."`
	Project  string  `arg:"projectPath" limit:"name" doc:"The project it belongs to, such as household or work/launch."`
	Repeat   *string `arg:"repeat" doc:"daily, weekly, monthly, yearly or \"every 3 days\". The first date is the deadline, or today."`
}

func (s *set) createTask() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "createTask",
		Title: "Create a task",
		Description: "Record something the person has to do, once or repeatedly. Tasks that are overdue or due soon appear in getContext. " +
			"Check listTasks first if it may exist already; close it with updateTask.",
	}, func(w *vault.Writer, args createTaskArgs) (string, error) {
		t := memory.Task{
			ID: memory.NewID(), Content: args.Content, Status: memory.Pending, Priority: args.Priority,
			Project: projectPath(args.Project), Created: w.Now,
		}
		if err := schedule(&t, args.Deadline, args.Repeat, w.Now); err != nil {
			return "", err
		}
		w.SaveTask(t)
		return taskReply("Created", t, w.Now), nil
	})
}

func projectPath(text string) string { return strings.Trim(text, "/ ") }

// schedule changes a task's deadline and repeat, where they are given.
func schedule(t *memory.Task, deadline, repeat *string, now time.Time) (err error) {
	if repeat != nil {
		if t.Repeat, err = memory.ParseRepeat(*repeat); err != nil {
			return err
		}
	}
	if deadline != nil {
		if text := strings.ToLower(strings.TrimSpace(*deadline)); text == "" || text == "none" {
			t.Deadline = memory.Moment{}
		} else if t.Deadline, err = memory.ParseMoment("deadline", text, now); err != nil {
			return err
		}
	}
	if t.Repeat.Every > 0 && t.Deadline.Start.IsZero() {
		t.Deadline = memory.Moment{Start: memory.AddDays(now, 0), WholeDay: true}
	}
	if deadline != nil || repeat != nil {
		t.Anchor = t.Deadline
	}
	return nil
}

func taskReply(verb string, t memory.Task, now time.Time) string {
	e := taskEntry(t, now)
	return verb + " task " + e.head + ": " + reply.Short(e.text, briefSize) + when(!t.Deadline.Start.IsZero(), "\n"+zoneNote(now))
}

type listTasksArgs struct {
	Status  string `arg:"status" enum:"pending,completed,skipped,all" default:"pending" doc:"Which tasks."`
	Limit   int    `arg:"limit" clamp:"1,200" default:"50" doc:"Tasks on a page."`
	Project string `arg:"projectPath" limit:"name" doc:"Only tasks in or under this project."`
	pageArg
}

func (s *set) listTasks() *tool.Tool {
	return reading(s, tool.Spec{
		Name:        "listTasks",
		Title:       "List tasks",
		Description: "List the person's tasks, newest first, with their refs, deadlines and priorities. Call updateTask to complete, skip or change one.",
	}, func(r *vault.Reader, args listTasksArgs) (string, error) {
		status := when(args.Status != "all", args.Status)
		noun := strings.TrimSpace(status + " task")
		tasks := r.Tasks(memory.Status(status), projectPath(args.Project))
		if len(tasks) == 0 {
			return "No " + noun + "s" + when(args.Project != "", " in that project") + ".", nil
		}
		return fmt.Sprintf("# %s\n%s\n\n%s", count(len(tasks), noun), zoneNote(r.Now),
			listOf(r, tasks, wholeSize).Page(args.Page, args.Limit, reply.Budget)), nil
	})
}

type updateTaskArgs struct {
	ID       string        `arg:"id,required" doc:"The id in the task's ref."`
	Status   memory.Status `arg:"status" enum:"completed,pending,skipped" doc:"The new status."`
	Content  string        `arg:"content" doc:"New wording."`
	Deadline *string       `arg:"deadline" doc:"A new deadline, or none to remove it."`
	Priority int           `arg:"priority" range:"1,5" doc:"1 is the highest."`
	Repeat   *string       `arg:"repeat" doc:"A new repeat, or never to end it."`
}

func (s *set) updateTask() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "updateTask",
		Title: "Complete or change a task",
		Description: "Complete, skip, reopen or edit a task; only the arguments given change. A repeating task that is completed or skipped stays pending and moves to its next date. " +
			"Get the id from listTasks or getContext.",
	}, func(w *vault.Writer, args updateTaskArgs) (string, error) {
		// Models fill optional strings with "", which must not erase a schedule.
		for _, text := range []**string{&args.Deadline, &args.Repeat} {
			if *text != nil && strings.TrimSpace(**text) == "" {
				*text = nil
			}
		}
		if args.Content = when(strings.TrimSpace(args.Content) != "", args.Content); args == (updateTaskArgs{ID: args.ID}) {
			return "", memory.Errorf(memory.Invalid, "nothing to change; give status, content, deadline, priority or repeat")
		}
		h, err := find(&w.Reader, memory.KindTask, args.ID)
		if err != nil {
			return "", err
		}
		t := w.Task(h)
		t.Content, t.Priority = cmp.Or(args.Content, t.Content), cmp.Or(args.Priority, t.Priority)
		if err := schedule(&t, args.Deadline, args.Repeat, w.Now); err != nil {
			return "", err
		}
		t.SetStatus(cmp.Or(args.Status, t.Status), w.Now)
		w.SaveTask(t)
		return taskReply("Updated", t, w.Now), nil
	})
}
