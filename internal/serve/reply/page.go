package reply

import (
	"fmt"
	"unicode/utf8"

	"mycelium/internal/memory"
)

// Budget is the room for a reply's body. The rest of [memory.MaxReply] is left
// for its title and its closing line.
const Budget = memory.MaxReply - 600

// List is a listing whose lines are made on demand.
type List struct {
	Count int
	Line  func(i int) Line
}

// Of returns the listing of items, each shown as line says.
func Of[T any](items []T, line func(T) Line) List {
	return List{len(items), func(i int) Line { return line(items[i]) }}
}

// Lines returns the listing of lines that are already made.
func Lines(lines []Line) List { return Of(lines, func(l Line) Line { return l }) }

// Take returns the lines from start that fit in budget bytes, at most limit.
func (l List) Take(start, limit, budget int) []Line {
	var lines []Line
	for i := start; i < l.Count && len(lines) < limit; i++ {
		line := l.Line(i)
		if budget -= line.Least(); budget < 0 {
			break
		}
		lines = append(lines, line)
	}
	return lines
}

// Page renders one page of the listing, counted from 1, and ends by saying how
// to get the next. A page holds perPage lines, or fewer if they would not fit.
func (l List) Page(page, perPage, budget int) string {
	start := 0
	lines := l.Take(start, perPage, budget)
	for n := 1; n < page; n++ {
		if start += len(lines); start >= l.Count || len(lines) == 0 {
			return fmt.Sprintf("There is no page %d; the last is page %d.\n", page, n)
		}
		lines = l.Take(start, perPage, budget)
	}
	text := Render(lines, budget)
	switch end := start + len(lines); {
	case end < l.Count:
		text += fmt.Sprintf("\nShowing %d–%d of %d. For more, call again with page=%d.\n", start+1, end,
			l.Count, page+1)
	case start > 0:
		text += fmt.Sprintf("\nShowing %d–%d of %d; that is all.\n", start+1, end, l.Count)
	}
	return text
}

// Part is a stretch of a long text. Positions count characters.
type Part struct {
	Text              string
	Start, End, Total int
}

// PartOf returns as much of text, from the character at offset, as fits in
// budget bytes.
func PartOf(text string, offset, budget int) (Part, error) {
	total := utf8.RuneCountInString(text)
	if offset > total {
		return Part{}, memory.Errorf(memory.Invalid, "offset is past the end; the text has %d characters", total)
	}
	for range offset {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	text = Prefix(text, budget)
	return Part{text, offset, offset + utf8.RuneCountInString(text), total}, nil
}

// Warning is the notice that goes above a part that is not the whole text, so
// that nobody saves it back cut short. It is empty for a whole one.
func (p Part) Warning() string {
	if p.Start == 0 && p.End == p.Total {
		return ""
	}
	return fmt.Sprintf("(Partial: characters %d to %d of %d. Do not save this part back as the whole.)\n\n", p.Start,
		p.End, p.Total)
}

// Next says how to read on, or is empty at the end of the text.
func (p Part) Next() string {
	if p.End == p.Total {
		return ""
	}
	return fmt.Sprintf("\n\n(For the rest, call again with offset=%d.)", p.End)
}

// String returns the part between its warning and its pointer to the rest.
func (p Part) String() string { return p.Warning() + p.Text + p.Next() }
