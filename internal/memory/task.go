package memory

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Status is where a task stands.
type Status string

// The statuses of a task.
const (
	Pending   Status = "pending"
	Completed Status = "completed"
	Skipped   Status = "skipped"
)

// Task is something to do, once or repeatedly.
type Task struct {
	ID       string `json:"id"`
	Content  string `json:"content"`
	Status   Status `json:"status"`
	Priority int    `json:"priority"` // 1 (highest) to 5
	Project  string `json:"projectPath,omitzero"`
	Deadline Moment `json:"deadline,omitzero"`
	Repeat   Repeat `json:"repeat,omitzero"`
	// Anchor is the deadline that repeats are counted from, so that a task due
	// on the 31st returns to the 31st after February.
	Anchor  Moment    `json:"anchor,omitzero"`
	Created time.Time `json:"created"`
	// Closed is when the task was last completed or skipped, and Outcome says
	// which. A repeating task stays pending, so only these two record it.
	Closed  time.Time `json:"closed,omitzero"`
	Outcome Status    `json:"outcome,omitzero"`
	// Previous is the deadline that a repeating task had before it was last closed.
	Previous Moment `json:"previousDeadline,omitzero"`
	Marks
}

// Check implements [Record].
func (t *Task) Check() error {
	closed := func(s Status) bool { return s == Completed || s == Skipped }
	return cmp.Or(needName("id", t.ID), need(t.Content != "", "content is missing"), checkText("content", t.Content),
		needTime("created", t.Created), CheckName("project", t.Project),
		need(t.Status == Pending || closed(t.Status), "status must be pending, completed or skipped"),
		need(t.Outcome == "" || closed(t.Outcome), "outcome must be completed or skipped"),
		need(t.Priority >= 1 && t.Priority <= 5, "priority must be from 1 to 5"),
		need(t.Repeat.Every == 0 || !t.Anchor.IsZero(), "a repeating task needs an anchor"))
}

// Ref names the task.
func (t *Task) Ref() Ref { return Ref{KindTask, t.ID} }

// Overdue reports whether the task is pending past its deadline.
func (t *Task) Overdue(now time.Time) bool {
	return t.Status == Pending && !t.Deadline.Start.IsZero() && !now.Before(t.Deadline.End())
}

// SetStatus records a new status at now. Closing a repeating task leaves it
// pending, due on its next date that is not before today.
func (t *Task) SetStatus(status Status, now time.Time) {
	switch {
	case status == t.Status:
	case status == Pending:
		t.Status, t.Closed, t.Outcome = Pending, time.Time{}, ""
	case t.Repeat.Every == 0:
		t.Status, t.Closed, t.Outcome = status, now, status
	default:
		t.Closed, t.Outcome, t.Previous = now, status, t.Deadline
		for n := 1; !t.Deadline.Start.After(t.Previous.Start) || t.Deadline.Start.Before(AddDays(now, 0)); n++ {
			t.Deadline = t.Repeat.nth(t.Anchor, n)
		}
	}
}

// Reopen undoes the last closing of a repeating task, and otherwise makes it pending.
func (t *Task) Reopen() {
	if t.Status == Pending && t.Previous.IsZero() {
		return
	}
	t.Deadline = cmp.Or(t.Previous, t.Deadline)
	t.Status, t.Closed, t.Outcome, t.Previous = Pending, time.Time{}, "", Moment{}
}

// Reschedule gives the task a deadline and a repeat. While its deadline stays
// the same, one that fell on the 31st still returns to the 31st.
func (t *Task) Reschedule(deadline Moment, repeat Repeat) {
	moved := deadline.Text() != t.Deadline.Text()
	if !moved && repeat == t.Repeat {
		return
	}
	old := t.Anchor
	t.Deadline, t.Anchor, t.Repeat, t.Previous = deadline, deadline, repeat, Moment{}
	if moved || repeat.Unit != "month" && repeat.Unit != "year" || old.Start.Day() <= deadline.Start.Day() {
		return
	}
	// The deadline's month is too short, so count from an earlier one that is not.
	lastDay := AddDays(deadline.Start, 1).Day() == 1
	for n := 1; lastDay && n <= 48; n++ {
		month := repeat.nth(deadline, -n).Start
		if start := month.AddDate(0, 0, old.Start.Day()-month.Day()); start.Month() == month.Month() {
			t.Anchor.Start = start
			return
		}
	}
}

// Repeat is how often a task returns. The zero value is never.
type Repeat struct {
	Every int
	Unit  string // day, week, month or year
}

var (
	repeatPattern = regexp.MustCompile(`^(?:every|each) (?:([1-9]\d{0,2}|other) )?(day|week|month|year)s?$`)
	repeatWords   = map[string]Repeat{
		"": {}, "never": {}, "none": {},
		"daily": {1, "day"}, "weekly": {1, "week"}, "fortnightly": {2, "week"}, "biweekly": {2, "week"},
		"monthly": {1, "month"}, "quarterly": {3, "month"}, "yearly": {1, "year"}, "annually": {1, "year"},
	}
)

// ParseRepeat reads "weekly", "every 3 days" and the like.
func ParseRepeat(text string) (Repeat, error) {
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if r, ok := repeatWords[text]; ok {
		return r, nil
	}
	m := repeatPattern.FindStringSubmatch(text)
	if m == nil {
		return Repeat{}, Errorf(Invalid,
			`repeat is not understood; write daily, weekly, monthly, yearly or "every N days" (or weeks, months, years), and give the first date as deadline`)
	}
	every, _ := strconv.Atoi(m[1]) // zero unless it is a number
	if m[1] == "other" {
		every = 2
	}
	return Repeat{max(every, 1), m[2]}, nil
}

// String returns a form that [ParseRepeat] reads, or "" for never.
func (r Repeat) String() string {
	switch {
	case r.Every == 0:
		return ""
	case r == Repeat{1, "day"}:
		return "daily"
	case r.Every == 1:
		return r.Unit + "ly"
	}
	return fmt.Sprintf("every %d %ss", r.Every, r.Unit)
}

// MarshalText implements [encoding.TextMarshaler].
func (r Repeat) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Repeat) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRepeat(string(text))
	return err
}

// nth returns the nth repeat after anchor, at the same time on the clock. A
// day that a month lacks becomes that month's last.
func (r Repeat) nth(anchor Moment, n int) Moment {
	t := anchor.Start
	year, month, day := t.Date()
	switch n *= r.Every; r.Unit {
	case "day":
		day += n
	case "week":
		day += 7 * n
	default:
		if r.Unit == "year" {
			n *= 12
		}
		month += time.Month(n)
		day = min(day, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day())
	}
	if anchor.WholeDay {
		return Moment{StartOfDay(year, month, day, t.Location()), true}
	}
	return Moment{Start: time.Date(year, month, day, t.Hour(), t.Minute(), t.Second(), 0, t.Location())}
}
