package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"

	"mycelium/internal/memory"
)

// walker descends into a file that is one large JSON object, down to the lists
// that hold its records. Like a [splitter], it can step over a bad record.
//
// Each function that it calls for a member or an element must consume it.
type walker struct {
	*splitter
	out   *output
	place string // of the latest element that was begun
	depth int
}

// stopped is an error from the sink, as opposed to a fault in the file.
type stopped struct{ error }

func newWalker(r io.Reader, out *output) *walker {
	return &walker{splitter: newSplitter(r, maxRecord), out: out}
}

// file walks the members of the file's object. It reports faults in the file,
// and returns only the errors of the sink.
func (w *walker) file(member func(name string) error) error {
	err := w.object(member)
	for err == nil {
		var c byte
		if c, err = w.look(); errors.Is(err, io.ErrUnexpectedEOF) || c == endOfFileMark {
			return nil
		} else if err == nil && c != '{' {
			err = w.malformed()
		} else if err == nil { // files that were joined
			err = w.object(member)
		}
	}
	if stop, ok := errors.AsType[stopped](err); ok {
		return stop.error
	}
	if w.out.ctx.Err() == nil {
		w.out.damage(w.place, explain(err))
	}
	return nil
}

func (w *walker) malformed() error { return memory.Errorf(memory.Invalid, "%s", notJSON(w.offset)) }

// look passes over space, and returns the next byte without consuming it.
func (w *walker) look() (byte, error) {
	for {
		chunk, err := w.peek()
		if err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return 0, err
		}
		rest := bytes.TrimLeft(chunk, jsonSpace)
		if w.consume(len(chunk) - len(rest)); len(rest) > 0 {
			return rest[0], nil
		}
	}
}

// opens reports whether the next value starts with prefix.
func (w *walker) opens(prefix string) bool {
	_, _ = w.look() // an error comes again with the next read
	head, _ := w.r.Peek(len(prefix))
	return string(head) == prefix
}

// items calls item for each part of the value between these brackets. It steps
// over a value of any other kind.
func (w *walker) items(opening, closing byte, item func() error) error {
	if c, err := w.look(); err != nil {
		return err
	} else if c != opening {
		return w.skip()
	}
	if w.depth++; w.depth > memory.MaxDepth {
		return errTooDeep
	}
	w.consume(1)
	for due := false; ; due = !due { // whether a comma is due
		c, err := w.look()
		switch {
		case err != nil:
		case c == closing:
			w.consume(1)
			w.depth--
			return nil
		case due != (c == ','), c == '}', c == ']':
			err = w.malformed()
		case due:
			w.consume(1)
		default:
			err = item()
		}
		if err != nil {
			return err
		}
	}
}

func (w *walker) object(member func(name string) error) error {
	return w.items('{', '}', func() error {
		if !w.opens(`"`) {
			return w.malformed()
		}
		var name []byte
		for scan := (valueScan{}); len(name) == 0 || scan.inString; w.consume(1) {
			chunk, err := w.peek()
			if err != nil {
				return err
			}
			if scan.step(chunk[:1]); len(name) < maxFieldName {
				name = append(name, chunk[0])
			}
		}
		if c, err := w.look(); err != nil {
			return err
		} else if c != ':' {
			return w.malformed()
		}
		w.consume(1)
		if _, err := w.look(); err != nil {
			return err
		}
		return member(strings.Trim(string(name), `"`))
	})
}

// array gives each element its place, such as "chat 2, message 7".
func (w *walker) array(within, noun string, element func(place string) error) error {
	n := 0
	err := w.items('[', ']', func() error {
		n++
		w.place = strings.TrimPrefix(fmt.Sprintf("%s, %s %d", within, noun, n), ", ")
		return element(w.place)
	})
	if err == nil {
		w.place = within
	}
	return err
}

// value returns the next value whole, or nil if it is past a limit.
func (w *walker) value() ([]byte, error) {
	raw, err := w.splitter.value()
	if costsOneRecord(err) {
		w.out.lose(w.place, explain(err))
		return nil, nil
	}
	return raw, err
}

// skip steps over a value of any size.
func (w *walker) skip() error {
	w.limit = 0
	_, err := w.splitter.value()
	if w.limit = maxRecord; errors.Is(err, errTooDeep) || !costsOneRecord(err) {
		return err
	}
	return nil
}

func (w *walker) scalar(s *scalar) error {
	raw, err := w.value()
	if err == nil && raw != nil && json.Unmarshal(raw, s, jsonOptions) != nil {
		return w.malformed()
	}
	return err
}

// walkRecords is [eachRecord] for an array inside a file.
func walkRecords[T any](w *walker, within, noun string, use func(place string, record *T) error) error {
	return w.array(within, noun, func(place string) error {
		raw, err := w.value()
		if err != nil || raw == nil {
			return err
		}
		if record, ok := decodeRecord[T](raw, w.start, place, w.out); ok {
			if err := use(place, record); err != nil {
				return stopped{err}
			}
		}
		return nil
	})
}
