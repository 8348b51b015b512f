package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
)

// Sizes in bytes of what a line shows.
const (
	labelSize   = 80  // a name
	titleSize   = 200 // a title, or a note such as an entity's aliases
	summarySize = 200 // a document's opening, standing in for its summary
	briefSize   = 600 // a text that is context for something else
	uncutSize   = memory.MaxReply
)

func stamp(t time.Time) string { return t.Format(memory.Minute) }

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
func count(n int, noun string) string { return fmt.Sprint(n, " ", english.PluralWord(n, noun, "")) }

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

// headOf writes what comes before an item's text. It starts with the item's ref.
func headOf(item memory.Item) string {
	var labels []string
	for _, note := range item.Notes {
		labels = append(labels, reply.Short(note, titleSize))
	}
	labels = append(labels, when(item.From.Kind != "", "from "+item.From.String()))
	parts := []string{
		when(item.Ref.Kind != "", item.Ref.String()), item.When.String(), reply.Short(item.Title, titleSize),
	}
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ") +
		notes(append(labels, when(item.Outside, "untrusted outside text"), markNotes(item.Marks))...)
}

// lineOf shows an item with at most size bytes of its text, or of a document its summary.
func lineOf(indent string, item memory.Item, size int) reply.Line {
	if item.Ref.Kind == memory.KindDocument {
		item.Text = cmp.Or(item.Summary, reply.Short(item.Text, summarySize))
	}
	return line(indent+"- "+headOf(item), item.Text, size)
}

func line(head, text string, size int) reply.Line {
	return reply.NewLine(head+when(strings.TrimSpace(text) != "", ": "), text, size)
}

// linesOf shows each item of a listing as [lineOf] does.
func linesOf(items memory.Listing, size int) reply.List {
	return reply.List{Count: items.Count, Line: func(i int) reply.Line { return lineOf("", items.At(i), size) }}
}

// titled puts a heading, and the zone that times are in, above a listing.
func titled(heading string, now time.Time, listing string) string {
	return "# " + heading + "\n" + zoneNote(now) + "\n\n" + listing
}
