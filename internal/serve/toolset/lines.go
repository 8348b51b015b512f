package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/store/vault"
)

// Sizes in bytes of what a line shows.
const (
	labelSize   = 80  // an author, source or project
	titleSize   = 200 // a title, or an entity's aliases
	summarySize = 200 // a document's opening, standing in for its summary
	briefSize   = 600 // a text that is context for something else
	wholeSize   = memory.MaxReply
)

func stamp(t time.Time) string { return t.Format("2006-01-02 15:04") }

func day(t time.Time) string { return t.Format(time.DateOnly) }

// zoneName names the zone that times are shown in.
func zoneName(now time.Time) string {
	if name := now.Location().String(); name != "Local" {
		return name
	}
	return now.Format("MST (UTC-07:00)")
}

func zoneNote(now time.Time) string { return "Times are in " + zoneName(now) + "." }

// count writes "1 task" or "3 tasks".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// notes writes the details that are not empty, in parentheses after a space.
func notes(details ...string) string {
	if details = slices.DeleteFunc(details, func(s string) bool { return s == "" }); len(details) == 0 {
		return ""
	}
	return " (" + strings.Join(details, ", ") + ")"
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func markNotes(m memory.Marks) string {
	return strings.Trim(when(m.Pinned, "pinned")+", "+when(m.Sensitive, "sensitive"), ", ")
}

// entry is an item as listings show it: a head that starts with its ref, and
// its text.
type entry struct {
	head  string
	text  string
	marks memory.Marks
}

// line shows the entry with at most size bytes of its text.
func (e entry) line(size int) reply.Line { return e.indented("", size) }

func (e entry) indented(indent string, size int) reply.Line {
	return reply.NewLine(indent+"- "+e.head+when(strings.TrimSpace(e.text) != "", ": "), e.text, size)
}

// entryOf describes a message, document, fact, entity or task.
func entryOf(r *vault.Reader, h vault.Handle) entry {
	switch h.Kind {
	case memory.KindMessage:
		return messageEntry(r.Message(h))
	case memory.KindDocument:
		return documentEntry(r.Document(h))
	case memory.KindFact:
		return factEntry(r.Fact(h))
	case memory.KindEntity:
		return entityEntry(r.Entity(h))
	}
	return taskEntry(r.Task(h), r.Now)
}

// listOf is the listing of items, with at most size bytes of each one's text.
func listOf(r *vault.Reader, items []vault.Handle, size int) reply.List {
	return reply.Of(items, func(h vault.Handle) reply.Line { return entryOf(r, h).line(size) })
}

func messageEntry(m memory.Message) entry {
	head := m.Ref().String() + " " + stamp(m.Time) + " " + reply.Short(m.Speaker(), labelSize)
	trust := when(m.Source == memory.SourceMuse, "untrusted outside text")
	return entry{head + notes(reply.Short(m.Source, labelSize), trust, markNotes(m.Marks)), m.Content, m.Marks}
}

func documentEntry(d memory.Document) entry {
	head := d.Ref().String() + " " + stamp(d.Updated) + " " + reply.Short(d.Title, titleSize)
	folder := when(d.Folder != "", "folder "+reply.Short(d.Folder, labelSize))
	canvas := when(d.Canvas != "", "canvas "+reply.Short(d.Canvas, labelSize))
	return entry{head + notes(folder, canvas, markNotes(d.Marks)), cmp.Or(d.Summary, reply.Short(d.Content, summarySize)), d.Marks}
}

func factEntry(f memory.Fact) entry {
	head := f.Ref().String() + " " + day(f.Since)
	return entry{head + notes(when(f.Confidence != "stated", f.Confidence), markNotes(f.Marks)), f.Value, f.Marks}
}

func entityEntry(e memory.Entity) entry {
	aliases := when(len(e.Aliases) > 0, "also "+reply.Short(strings.Join(e.Aliases, " / "), titleSize))
	return entry{e.Ref().String() + " " + e.Name + notes(e.Type, aliases, markNotes(e.Marks)), e.Summary, e.Marks}
}

func taskEntry(t memory.Task, now time.Time) entry {
	details := notes(
		string(t.Status)+when(t.Status != memory.Pending, " "+day(t.Closed)),
		fmt.Sprint("priority ", t.Priority),
		when(!t.Deadline.Start.IsZero(), "due "+moment(t.Deadline)),
		when(t.Overdue(now), "overdue"),
		when(t.Repeat.Every > 0, "repeats "+t.Repeat.String()),
		when(t.Status == memory.Pending && t.Outcome != "", "last "+string(t.Outcome)+" "+day(t.Closed)),
		when(t.Project != "", "project "+reply.Short(t.Project, labelSize)),
	)
	return entry{head: t.Ref().String() + details, text: t.Content}
}

func moment(m memory.Moment) string {
	if m.WholeDay {
		return day(m.Start)
	}
	return stamp(m.Start)
}

// timeRange reads from and to, either of which may be empty, as a half-open
// range. A whole day given as to is included.
func timeRange(from, to string, now time.Time) (start, end time.Time, err error) {
	if strings.TrimSpace(from) != "" {
		m, err := memory.ParseMoment("from", from, now)
		if err != nil {
			return start, end, err
		}
		start = m.Start
	}
	if strings.TrimSpace(to) != "" {
		m, err := memory.ParseMoment("to", to, now)
		if err != nil {
			return start, end, err
		}
		if end = m.End(); !start.Before(end) {
			return start, end, memory.Errorf(memory.Invalid, "from is later than to; swap them")
		}
	}
	return start, end, nil
}
