package portal

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

type tasksView struct {
	Closed bool
	Open   int
	Groups []taskGroup
	Pager  pager
}

type taskGroup struct {
	Title string
	Tasks []taskRow
}

type taskRow struct {
	memory.Task
	Card    card
	Version string
	Late    bool
}

// Due spells the deadline as the tools read it.
func (t taskRow) Due() string {
	switch {
	case t.Deadline.Start.IsZero():
		return ""
	case t.Deadline.WholeDay:
		return date(t.Deadline.Start)
	}
	return t.Deadline.Start.Format("2006-01-02T15:04")
}

var taskHeadings = []string{"Overdue", "Today", "This week", "Later", "No date", "Closed"}

// urgency is a task's place in taskHeadings.
func urgency(t memory.Task, now time.Time) int {
	due := t.Deadline.Start
	return slices.Index([]bool{
		t.Overdue(now),
		t.Status == memory.Pending && !due.IsZero() && due.Before(memory.AddDays(now, 1)),
		t.Status == memory.Pending && !due.IsZero() && due.Before(memory.AddDays(now, 8)),
		t.Status == memory.Pending && !due.IsZero(),
		t.Status == memory.Pending,
		true,
	}, true)
}

func tasks(r *vault.Reader, q url.Values) (any, error) {
	items := r.Tasks(memory.Pending, "")
	v := tasksView{Closed: q.Get("show") == "closed", Open: len(items)}
	if v.Closed {
		items = append(r.Tasks(memory.Completed, ""), r.Tasks(memory.Skipped, "")...)
	}
	all := make([]memory.Task, len(items))
	for i, h := range items {
		all[i] = r.Task(h)
	}
	slices.SortStableFunc(all, func(a, b memory.Task) int {
		if v.Closed {
			return b.Closed.Compare(a.Closed)
		}
		return cmp.Or(urgency(a, r.Now)-urgency(b, r.Now), a.Deadline.Start.Compare(b.Deadline.Start),
			a.Priority-b.Priority)
	})
	all, v.Pager = paged(all, q, pageSize)
	for _, t := range all {
		if title := taskHeadings[urgency(t, r.Now)]; len(v.Groups) == 0 || v.Groups[len(v.Groups)-1].Title != title {
			v.Groups = append(v.Groups, taskGroup{Title: title})
		}
		last := &v.Groups[len(v.Groups)-1]
		h, _ := r.Exactly(t.Ref())
		last.Tasks = append(last.Tasks, taskRow{t, cardOf(r.Item(h)), service.Version(r, h), t.Overdue(r.Now)})
	}
	return v, nil
}

// tick closes a task, and offers to undo that.
func (p *Portal) tick(ctx context.Context, args service.TickTaskArgs) (result outcome, err error) {
	version, err := p.TickTask(ctx, args)
	if args.Status != memory.Pending {
		fields := map[string]string{"id": args.ID, "version": version, "status": string(memory.Pending)}
		result.Undo = &undo{"tickTask", fields}
	}
	return result, err
}
