package discord

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// header is the layout of an older package's messages.csv, which a spreadsheet may have saved again.
type header struct {
	separator rune
	columns   [4]int // where the id, time, contents and attachments are
}

func headerOf(line string) (h header, ok bool) {
	for _, h.separator = range ",;\t" {
		names := strings.Split(line, string(h.separator))
		for i, wanted := range []string{"id", "timestamp", "contents", "attachments"} {
			h.columns[i] = slices.IndexFunc(names, func(name string) bool { return words.Keyword(name) == wanted })
		}
		// A table that names its speakers is not this one, whose rows are all the owner's.
		hasSpeakers := slices.ContainsFunc(names, func(name string) bool {
			return slices.Contains([]string{"author", "sender", "from", "user", "role", "name"}, words.Keyword(name))
		})
		if !slices.Contains(h.columns[:], -1) && !hasSpeakers {
			return h, true
		}
	}
	return h, false
}

func isPackageCSV(s *importer.Sample) bool {
	lines := slices.Collect(s.Lines())
	return !s.IsMarkdown() && !s.IsJSON() &&
		slices.ContainsFunc(lines[:min(len(lines), words.MaxPreamble)], func(line string) bool {
			_, ok := headerOf(line)
			return ok
		})
}

var errLongRow = memory.Errorf(memory.TooLarge, "has a row that is too long, or opens a quote that is never closed")

func readPackageCSV(in *importer.Input, out *importer.Output) error {
	text := bufio.NewReader(textfile.WithLF(in.Text()))
	for number := 1; ; number++ {
		line, err := text.ReadSlice('\n')
		if h, ok := headerOf(string(line)); ok {
			return h.readRows(text, number, newSentChannel(in, out))
		} else if err != nil {
			return err
		}
	}
}

// readRows reads what follows the header, which is on line above.
func (h *header) readRows(text io.Reader, above int, c *sentChannel) error {
	limited := &textfile.LimitedReader{R: text, Max: 2 * memory.MaxText, Err: errLongRow}
	rows := csv.NewReader(limited)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = h.separator, -1, h.separator != '\t'
	limited.Parsed = rows.InputOffset
	for {
		cells, err := rows.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			c.out.Lose(textfile.LineAt(above+fault.StartLine), "has a quote that is out of place, or is cut short")
			continue
		} else if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := rows.FieldPos(0)
		place := textfile.LineAt(above + line)
		cell := func(column int) jsonfile.Scalar {
			if i := h.columns[column]; i < len(cells) {
				return jsonfile.Scalar(strings.ToValidUTF8(cells[i], "\ufffd"))
			}
			return ""
		}
		switch {
		case cell(0).Keyword() == "id", words.IsBlank(strings.Join(cells, "")):
		case len(cells) <= h.columns[2]:
			c.out.Skip(place, "has too few cells")
		case c.out.AcceptText(place, []byte(strings.Join(cells, ","))):
			if err := c.sent(place, &sentMessage{cell(0), cell(1), cell(2), cell(3)}); err != nil {
				return err
			}
		}
	}
}
