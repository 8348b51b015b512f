package whatsapp

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// entry is a header with the lines that continue it.
type entry struct {
	header
	line    int
	opening string // the whole of its first line
	body    []byte // the header's text and the lines after it
	// afterCR and endsInCR say whether the line breaks around it have a carriage
	// return. The start of the file counts as one that has.
	afterCR, endsInCR bool
	// pasted is the lines after the body that look like entries, but belong to this one.
	pasted []byte
}

// asWritten returns the entry's lines as the file has them.
func (e *entry) asWritten() []byte { return append([]byte(e.opening), e.body[len(e.text):]...) }

// cleanName returns a sender's name as it is stored.
func cleanName(sender string) string {
	return words.ShortName(strings.Join(strings.Fields(withoutDirectionMarks(sender)), " "))
}

// lineBreaks is a writer that records which line breaks have a carriage return.
type lineBreaks struct {
	hasCR    []bool
	previous byte
}

func (b *lineBreaks) Write(p []byte) (int, error) {
	for _, c := range p {
		if c == '\r' || c == '\n' && b.previous != '\r' {
			b.hasCR = append(b.hasCR, c == '\r')
		}
		b.previous = c
	}
	return len(p), nil
}

func (b *lineBreaks) endsInCR(line int) bool {
	return line == 0 || line <= len(b.hasCR) && b.hasCR[line-1]
}

// cutHeader is the start of a header, where a file that was cut short may end.
var cutHeader = regexp.MustCompile(`^\x{200e}?(?:\[[\d./\-, :]*|\d+[./-]\d+[./-]\d+,[ \d:]*-?)$`)

// eachEntry hands use every entry of a chat, pasted or not.
func eachEntry(r io.Reader, out *importer.Output, use func(*entry) error) error {
	e, breaks := &entry{}, &lineBreaks{}
	finish := func() error {
		if e.line == 0 {
			return nil
		}
		return use(e)
	}
	err := textfile.EachLine(io.TeeReader(r, breaks), out, func(l textfile.Line) (err error) {
		line := l.Text
		h, ok := parseHeader(string(line), e.style)
		switch {
		case ok:
			err = finish()
			e = &entry{header: h, line: l.Number, opening: string(line), body: []byte(h.text)}
			e.afterCR = breaks.endsInCR(l.Number - 1)
		case e.line == 0:
			if len(bytes.TrimSpace(line)) > 0 {
				out.Note(textfile.LineAt(l.Number), "comes before the first dated line, and is left out")
			}
		case !l.Ended && cutHeader.Match(line) && (e.style == "]") == bytes.Contains(line, []byte("[")):
			out.Lose(textfile.LineAt(l.Number), importer.Explain(io.ErrUnexpectedEOF))
		case len(e.body) <= memory.MaxText:
			e.body = append(append(e.body, '\n'), line...)
		}
		e.endsInCR = breaks.endsInCR(l.Number)
		return err
	})
	if err != nil {
		return err
	}
	return finish()
}
