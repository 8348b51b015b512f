package toolset

import (
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

func (s *set) createTask() *tool.Tool {
	return writing(tool.Spec{
		Name:  "createTask",
		Title: "Create a task",
		Description: "Record something the person has to do, once or repeatedly. " +
			"Tasks that are overdue or due soon appear in getContext. " +
			"Check listTasks first if it may exist already; close it with updateTask.",
	}, s.CreateTask, func(_ service.CreateTaskArgs, task memory.Item) string {
		return s.taskReply("Created", task)
	})
}

func (s *set) listTasks() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "listTasks",
		Title: "List tasks",
		Description: "List the person's tasks, newest first, with their refs, deadlines and priorities. " +
			"Call updateTask to complete, skip or change one.",
	}, func(r *vault.Reader, args service.TasksArgs) (string, error) {
		noun := strings.TrimSpace(when(args.Status != "all", args.Status) + " task")
		tasks := service.Tasks(r, args)
		if tasks.Count == 0 {
			return "No " + noun + "s" + when(args.Project != "", " in that project") + ".", nil
		}
		return titled(count(tasks.Count, noun), r.Now,
			linesOf(tasks, uncutSize).Page(args.Page, args.Limit, reply.Budget)), nil
	})
}

func (s *set) updateTask() *tool.Tool {
	return writing(tool.Spec{
		Name:  "updateTask",
		Title: "Complete or change a task",
		Description: "Complete, skip, reopen or edit a task; only the arguments given change. " +
			"A repeating task that is completed or skipped stays pending and moves to its next date. " +
			"Get the id from listTasks or getContext.",
	}, s.UpdateTask, func(_ service.UpdateTaskArgs, task memory.Item) string {
		return s.taskReply("Updated", task)
	})
}

func (s *set) taskReply(verb string, task memory.Item) string {
	return verb + " task " + headOf(task) + ": " + reply.Short(task.Text, briefSize) + "\n" + zoneNote(s.Vault.Now())
}
