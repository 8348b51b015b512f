package importer

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// table is how a CSV file is laid out.
type table struct {
	layout
	separator byte
	width     int
}

// tableOf reads line as a header, under the separator that gives most columns.
func tableOf(line string) (t table, ok bool) {
	for _, separator := range []byte(",;\t|") {
		names, state := splitCells(line, separator)
		if l := layoutOf(names); state == closed && l.holdsMessages() && len(names) > t.width {
			t, ok = table{l, separator, len(names)}, true
		}
	}
	return t, ok
}

// A note may hold a table among other things, so it must open with the header
// to count as CSV, and Markdown never does.
func isCSV(s *sample) bool {
	if s.isMarkdown() || len(s.fields) > 0 {
		return false
	}
	above := 0
	for line := range strings.FieldsFuncSeq(string(s.text[:min(len(s.text), shortSample)]), isLineBreak) {
		if t, ok := tableOf(line); ok {
			return s.noteKind() == "" || t.layout[colTime] >= 0 && above <= 3 && !strings.HasPrefix(line, "|")
		}
		if above++; above > 2*maxPreamble {
			break
		}
	}
	return false
}

func readCSV(r io.Reader, out *output) error { return readRows(r, out, eachCSVRow) }

// csvReader joins lines into rows. encoding/csv either refuses the stray quotes
// of hand-made files or lets one swallow the rows after it, without a word.
type csvReader struct {
	table
	out     *output
	use     func(string, *row) error
	header  []string
	pending []string // the lines of a row whose quoted cell is still open
	first   int      // the number of the first of them
	size    int
	retries int
}

// maxRetries bounds the rereading that broken quotes cause.
const maxRetries = 100

func eachCSVRow(r io.Reader, out *output, use func(string, *row) error) error {
	c, lines := csvReader{out: out, use: use}, newLineReader(r)
	err := lines.each(out, func(line []byte) error {
		if c.header != nil {
			return c.line(lines.number, string(line))
		}
		if t, ok := tableOf(string(line[:min(len(line), shortSample)])); ok {
			c.table = t
			c.header, _ = splitCells(string(line), t.separator)
		}
		return nil
	})
	for err == nil && len(c.pending) > 0 && out.ctx.Err() == nil {
		err = c.abandon("is cut short, or opens a quote that is never closed")
	}
	return err
}

func (c *csvReader) line(number int, line string) error {
	// A continued line is split as if its cell began with it.
	probe := `"` + line
	if len(c.pending) == 0 {
		probe, c.first, c.size = line, number, 0
	}
	c.pending, c.size = append(c.pending, line), c.size+len(line)+1
	cells, state := splitCells(probe, c.separator)
	switch {
	case state == unclosed && c.size <= 2*memory.MaxText:
		return nil
	case state != closed:
		return c.abandon(`has a quote that is not closed where its cell ends; write a quote inside a cell as ""`)
	case len(c.pending) > 1:
		cells, _ = splitCells(strings.Join(c.pending, "\n"), c.separator)
	}
	c.pending = c.pending[:0]
	return c.row(lineAt(c.first), cells)
}

// abandon gives up the first pending line, and reads the others afresh.
func (c *csvReader) abandon(reason string) error {
	first, rest := c.first, c.pending[1:]
	c.pending = nil
	if c.retries++; c.retries > maxRetries && len(rest) > 0 {
		c.out.lose(fmt.Sprintf("line %d, with the %d after it,", first, len(rest)), reason)
		return nil
	}
	c.out.lose(lineAt(first), reason)
	for i, line := range rest {
		if err := c.line(first+1+i, line); err != nil {
			return err
		}
	}
	return nil
}

func (c *csvReader) row(place string, cells []string) error {
	filled := func(cell string) bool { return !isBlank(cell) }
	switch {
	case !slices.ContainsFunc(cells, filled), slices.Equal(cells, c.header):
		return nil
	case len(cells) > c.width && slices.ContainsFunc(cells[c.width:], filled):
		c.out.skip(place, fmt.Sprintf("has %d cells where the header has %d; put quotes around text that holds %q", len(cells), c.width, c.separator))
		return nil
	}
	text, ok := c.out.unicode(place, []byte(strings.Join(cells, "")))
	if !ok {
		return nil
	}
	if strings.ContainsRune(text, '\ufffd') {
		for i := range cells {
			cells[i] = strings.ToValidUTF8(cells[i], "\ufffd")
		}
	}
	return c.use(place, new(c.layout.row(cells)))
}

// cellState is how a line of CSV ends.
type cellState int

const (
	closed    cellState = iota
	unclosed            // inside a quoted cell
	misquoted           // text follows a closing quote
)

// splitCells cuts a row into cells. A quote is special only at a cell's start.
func splitCells(text string, separator byte) (cells []string, state cellState) {
	for more := true; more; {
		var cell string
		if quoted, ok := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); ok {
			end := closingQuote(quoted)
			if end < 0 {
				return cells, unclosed
			}
			var gap string
			cell = strings.ReplaceAll(quoted[:end], `""`, `"`)
			if gap, text, more = strings.Cut(quoted[end+1:], string(separator)); !isBlank(gap) {
				return cells, misquoted
			}
		} else {
			cell, text, more = strings.Cut(text, string(separator))
			cell = strings.TrimSpace(cell)
		}
		cells = append(cells, cell)
	}
	return cells, closed
}

func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if i++; i == len(text) || text[i] != '"' {
				return i - 1
			}
		}
	}
	return -1
}
