package mail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"sync"

	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/importer"
)

// separatorPattern matches the line before each mail of a mailbox, and
// captures its date. Thunderbird writes the line without sender and date.
var separatorPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^From(?:[ -]*|.*? ((?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w+ +\w+ .*\d:\d\d.*?)\s*)$`)
})

// separator reports whether text opens with a separator, which a header must
// follow. A line of prose that begins with "From" is thus left in its mail.
func separator(text []byte) (date string, ok bool) {
	const longest = 300
	if !bytes.HasPrefix(text, []byte("From ")) {
		return "", false
	}
	end := bytes.IndexAny(text[:min(len(text), longest)], "\r\n")
	if end < 0 {
		return "", false
	}
	if _, ok := headerName(bytes.TrimLeft(text[end:], "\r\n")); !ok {
		return "", false
	}
	match := separatorPattern().FindSubmatch(text[:end])
	if match == nil {
		return "", false
	}
	return string(match[1]), true
}

func isMailbox(s *importer.Sample) bool {
	_, ok := separator(s.Opening)
	return ok
}

func readMailbox(in *importer.Input, out *importer.Output) error {
	box := mailbox{r: bufio.NewReaderSize(textfile.WithLF(in.Text()), 64<<10)}
	mails := newReader(in, out, true)
	skipBlankLines(box.r)
	for number := 1; ; number++ {
		date, err := box.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := mails.read("mail "+strconv.Itoa(number), &box, date); err != nil {
			return err
		}
	}
}

func skipBlankLines(r *bufio.Reader) {
	for next, _ := r.Peek(1); len(bytes.TrimSpace(next)) < len(next); next, _ = r.Peek(1) {
		_, _ = r.Discard(1) // The byte is buffered. An error of Peek comes again with the next read.
	}
}

// A mailbox reads as one mail at a time, so that no mail is ever held whole.
type mailbox struct {
	r       *bufio.Reader
	pending []byte // What is left of the current line.
	midLine bool   // The current line is longer than the buffer.
	err     error  // Why the file has ended, once it has.
}

// next passes over the rest of the current mail and the separator after it, whose date it returns.
func (m *mailbox) next() (date string, err error) {
	for m.advance() {
	}
	if m.pending = nil; m.err != nil {
		return "", m.err
	}
	date, _ = m.atSeparator()
	_, m.err = m.r.ReadSlice('\n')
	skipBlankLines(m.r)
	return date, m.err
}

func (m *mailbox) atSeparator() (date string, ok bool) {
	ahead, _ := m.r.Peek(512) // An error comes again with the next read.
	return separator(ahead)
}

// advance loads the next line of the current mail, and reports whether there is one.
func (m *mailbox) advance() bool {
	if m.err != nil {
		return false
	}
	if _, ends := m.atSeparator(); ends && !m.midLine {
		return false
	}
	line, err := m.r.ReadSlice('\n')
	if !m.midLine && bytes.HasPrefix(line, []byte(">")) && bytes.HasPrefix(bytes.TrimLeft(line, ">"), []byte("From ")) {
		line = line[1:] // The mailbox added this mark, to keep the line from passing for a separator.
	}
	if m.pending, m.midLine = line, errors.Is(err, bufio.ErrBufferFull); !m.midLine {
		m.err = err
	}
	return len(line) > 0
}

// Read gives the bytes of the current mail.
func (m *mailbox) Read(p []byte) (n int, err error) {
	for n < len(p) && (len(m.pending) > 0 || m.advance()) {
		copied := copy(p[n:], m.pending)
		n, m.pending = n+copied, m.pending[copied:]
	}
	if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, nil
}
