package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"mycelium/internal/memory"
)

// Limits on the JSON of one record, such as a conversation, which bound an import's memory.
const (
	maxRecord = 128 << 20
	maxValues = 2_000_000 // a value of two bytes takes far more once decoded
)

const (
	jsonSpace     = " \t\r\n"
	endOfFileMark = 0x1a // of DOS tools
)

// Errors that cost one record, and leave a splitter able to go on.
var (
	errTooDeep  = memory.Errorf(memory.TooLarge, "is nested past the limit of %d levels", memory.MaxDepth)
	errTooLarge = memory.Errorf(memory.TooLarge, "is over the limit of %s for one record", memory.Size(maxRecord))
	errTooMany  = memory.Errorf(memory.TooLarge, "is over the limit of %d JSON values for one record", maxValues)
)

func costsOneRecord(err error) bool {
	return errors.Is(err, errTooDeep) || errors.Is(err, errTooLarge) || errors.Is(err, errTooMany)
}

func notJSON(offset int64) string {
	return fmt.Sprintf("is not valid JSON at byte %d; use the file as it was exported", offset)
}

// splitter cuts JSON into records: the elements of top-level arrays, and
// top-level objects. It follows only strings and brackets, so unlike a decoder
// it can step over a record that is malformed, too deep or too large.
type splitter struct {
	r        *bufio.Reader
	limit    int
	offset   int64 // of the next byte
	start    int64 // of the latest record
	inArray  bool
	inRecord bool
	pending  bool // a comma is due before the next element
	record   []byte
}

func newSplitter(r io.Reader, limit int) *splitter {
	return &splitter{r: bufio.NewReaderSize(r, 64<<10), limit: limit}
}

// next returns a record, which is valid until the next call, or [io.EOF].
func (s *splitter) next() ([]byte, error) {
	for {
		chunk, err := s.peek()
		if err == io.EOF && s.inArray {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return nil, err
		}
		if space := len(chunk) - len(bytes.TrimLeft(chunk, jsonSpace)); space > 0 {
			s.consume(space)
			continue
		}
		switch c := chunk[0]; {
		case !s.inArray && c == '[':
			s.inArray = true
		case s.inArray && c == ']':
			s.inArray, s.pending = false, false
		case s.pending && c == ',':
			s.pending = false
		case !s.inArray && c == endOfFileMark:
		case s.pending, c == ',', c == '}', !s.inArray && c != '{':
			return nil, memory.Errorf(memory.Invalid, "%s", notJSON(s.offset))
		default:
			s.pending = s.inArray
			return s.value()
		}
		s.consume(1)
	}
}

func (s *splitter) value() ([]byte, error) {
	s.start, s.record, s.inRecord = s.offset, s.record[:0], true
	var scan valueScan
	var refused error
	for {
		chunk, err := s.peek()
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			if refused != nil {
				return nil, refused // the reader's error comes again
			}
			return nil, err
		}
		n, done := scan.step(chunk)
		switch refused = cmp.Or(refused, scan.refusal()); {
		case refused != nil:
		case len(s.record)+n > s.limit:
			refused = errTooLarge
		default:
			s.keep(chunk[:n])
		}
		s.consume(n)
		if done {
			s.inRecord = false
			return s.record, refused
		}
	}
}

// keep appends to the record. Doubling leaves less garbage than append does.
func (s *splitter) keep(b []byte) {
	if need := len(s.record) + len(b); need > cap(s.record) {
		s.record = append(make([]byte, 0, min(2*need, s.limit)), s.record...)
	}
	s.record = append(s.record, b...)
}

// peek returns the buffered bytes, of which there is at least one.
func (s *splitter) peek() ([]byte, error) {
	if _, err := s.r.Peek(1); err != nil {
		return nil, err
	}
	return s.r.Peek(s.r.Buffered())
}

func (s *splitter) consume(n int) {
	_, _ = s.r.Discard(n) // cannot fail: the bytes are buffered
	s.offset += int64(n)
}

// valueScan finds the end of a JSON value that arrives in pieces.
type valueScan struct {
	depth, deepest    int
	commas            int
	inString, escaped bool
}

// refusal returns the limit that the value has passed so far, if any.
func (v *valueScan) refusal() error {
	switch {
	case v.deepest > memory.MaxDepth:
		return errTooDeep
	case v.commas >= maxValues:
		return errTooMany
	}
	return nil
}

// step returns how much of chunk belongs to the value, and whether that ends it.
func (v *valueScan) step(chunk []byte) (n int, done bool) {
	for i := 0; i < len(chunk); i++ {
		switch c := chunk[i]; {
		case v.escaped:
			v.escaped = false
		case v.inString:
			for i < len(chunk) && chunk[i] != '"' && chunk[i] != '\\' {
				i++
			}
			if i < len(chunk) {
				v.escaped = chunk[i] == '\\'
				v.inString = v.escaped
			}
		case c == '"':
			v.inString = true
		case c == '{' || c == '[':
			v.depth++
			v.deepest = max(v.deepest, v.depth)
		case v.depth == 0 && (c == ',' || c == ']' || c == '}'):
			return i, true
		case c == ',':
			v.commas++
		case c == '}' || c == ']':
			if v.depth--; v.depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(chunk), false
}
