package rows

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// maxRow bounds the bytes of one row, and so what a quote that is never closed can swallow.
const maxRow = 2 * memory.MaxText

var errLongRow = memory.Errorf(memory.TooLarge,
	"is over the limit of %s for one row, or opens a quote that is never closed", memory.Size(maxRow))

const badQuote = "has a quote that is not closed where its cell ends, or is cut short; " +
	`write a quote inside a cell as ""`

// table is how a CSV file is laid out.
type table struct {
	layout
	separator rune
	header    []string
}

// tableOf reads line as a header, under the separator that gives most columns.
func tableOf(line string) (t table, ok bool) {
	for _, separator := range ",;\t|" {
		names, err := newCSVReader(strings.NewReader(line), separator).Read()
		if l := layoutOf(names); err == nil && l.holdsMessages() && len(names) > len(t.header) {
			t, ok = table{l, separator, names}, true
		}
	}
	return t, ok
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	cells := csv.NewReader(r)
	cells.Comma, cells.FieldsPerRecord = separator, -1
	cells.LazyQuotes = true                    // people type 5" disk
	cells.TrimLeadingSpace = separator != '\t' // it would drop the empty cells between tabs
	return cells
}

// isCSV looks for a header near the top. A note may hold a table among other
// things, so a .txt file must open with the header, and Markdown never counts.
func isCSV(s *importer.Sample) bool {
	if s.IsMarkdown() || len(s.Fields) > 0 {
		return false
	}
	above := 0
	for line := range s.Lines() {
		if t, ok := tableOf(line); ok {
			return !s.IsNote() || t.layout[colTime] >= 0 && above <= 3 && !strings.HasPrefix(line, "|")
		}
		if above++; above > 2*words.MaxPreamble {
			break
		}
	}
	return false
}

func eachCSVRow(r io.Reader, out *importer.Output, use func(place string, r *row) error) error {
	text := bufio.NewReader(textfile.WithLF(r))
	for number := 1; ; number++ {
		line, err := text.ReadSlice('\n')
		if t, ok := tableOf(string(line)); ok {
			return t.eachRow(text, number, out, use)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// eachRow reads what follows the header, which is on the given line.
func (t *table) eachRow(r io.Reader, line int, out *importer.Output, use func(string, *row) error) error {
	var unparsed bytes.Buffer
	limited := &textfile.LimitedReader{R: io.TeeReader(r, &unparsed), Max: maxRow, Err: errLongRow}
	reader, scratch := newCSVReader(limited, t.separator), bufio.NewReader(nil)
	var offset int64
	limited.Parsed = func() int64 { return offset }
	for line++; out.Err() == nil; {
		cells, err := reader.Read()
		if err == io.EOF {
			break
		}
		read := unparsed.Next(int(reader.InputOffset() - offset))
		raw := bytes.TrimLeft(read, "\n")
		first := line + len(read) - len(raw)
		place := textfile.LineAt(first)
		offset, line = reader.InputOffset(), line+bytes.Count(read, []byte("\n"))
		raw = bytes.TrimSuffix(raw, []byte("\n"))
		switch more := bytes.Count(raw, []byte("\n")); {
		case err != nil:
			out.Damage(place, importer.Explain(err))
			return nil
		case !t.misquoted(raw, scratch):
			if err := t.row(place, cells, raw, out, use); err != nil {
				return err
			}
		case more > 0:
			out.Lose(fmt.Sprintf("%s, with the %d after it,", place, more), badQuote)
		default:
			out.Lose(place, badQuote)
		}
	}
	return nil
}

// misquoted reports whether a row has a quoted cell that does not end properly.
// With lazy quotes, such a cell takes in the rows after it without an error.
func (t *table) misquoted(raw []byte, scratch *bufio.Reader) bool {
	if !bytes.ContainsRune(raw, '"') {
		return false
	}
	scratch.Reset(bytes.NewReader(raw))
	strict := newCSVReader(scratch, t.separator)
	strict.LazyQuotes = false
	_, err := strict.Read()
	return errors.Is(err, csv.ErrQuote) || err != nil && bytes.ContainsRune(raw, '\n')
}

func (t *table) row(place string, cells []string, raw []byte, out *importer.Output,
	use func(string, *row) error) error {
	last := len(cells) - 1
	cells[last] = strings.TrimSuffix(cells[last], textfile.EndOfFileMark)
	filled := func(cell string) bool { return !words.IsBlank(cell) }
	switch width := len(t.header); {
	case !slices.ContainsFunc(cells, filled), slices.Equal(cells, t.header):
		return nil
	case len(cells) > width && slices.ContainsFunc(cells[width:], filled):
		out.Skip(place, fmt.Sprintf("has %d cells where the header has %d; put quotes around text that holds %q",
			len(cells), width, t.separator))
		return nil
	case !out.AcceptText(place, raw):
		return nil
	}
	r := t.layout.row(cells)
	// Space around a text is kept only inside quotes. Derived ids depend on this.
	if text := r[colContent]; text != strings.TrimSpace(text) &&
		!bytes.Contains(raw, []byte(`"`+strings.ReplaceAll(text, `"`, `""`)+`"`)) {
		r[colContent] = strings.TrimSpace(text)
	}
	for c := range r {
		r[c] = strings.ToValidUTF8(r[c], "\ufffd")
	}
	return use(place, &r)
}
