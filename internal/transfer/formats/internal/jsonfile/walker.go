package jsonfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/importer"
)

// Walker descends into a large JSON file, down to the lists that hold its
// records, without keeping the rest in memory. Each function that it calls for
// a member or an element must consume that value.
type Walker struct {
	Out   *importer.Output
	dec   *jsontext.Decoder
	place string // of the latest element that was begun

	source  io.Reader // what dec reads
	resumes int       // see [Walker.resume]
	shift   int64     // from dec's offsets to the file's
}

// NewWalker returns a walker at the start of r.
func NewWalker(r io.Reader, out *importer.Output) *Walker {
	w := &Walker{Out: out}
	w.start(r)
	return w
}

func (w *Walker) start(r io.Reader) {
	limited := &textfile.LimitedReader{R: r, Max: textfile.MaxRecord, Err: errTooLarge}
	w.source, w.dec = r, jsontext.NewDecoder(limited, importer.JSONOptions)
	limited.Parsed = w.dec.InputOffset
}

// File walks the members of the file's object, or of several that were joined.
// It reports a fault in the file, and returns only an error that ends the import.
func (w *Walker) File(member func(name string) error) error {
	return w.topLevel(func() error { return w.Object(member) })
}

// topLevel calls value for each value of the file, up to the first fault.
func (w *Walker) topLevel(value func() error) error {
	err := value()
	for err == nil {
		if w.Peek() == 0 && string(bytes.TrimSpace(w.dec.UnreadBuffer())) == textfile.EndOfFileMark {
			return nil
		}
		err = value()
	}
	if !errors.Is(err, io.EOF) {
		w.Out.Damage(w.place, w.explain(err))
	}
	return w.Out.Err()
}

// Peek returns the kind of the next value, or 0 if reading it will fail.
func (w *Walker) Peek() jsontext.Kind { return w.dec.PeekKind() }

// items calls item for each part of the value between these brackets. It steps
// over a value of any other kind.
func (w *Walker) items(opening, closing jsontext.Kind, item func() error) error {
	if w.Peek() != opening {
		return w.Skip()
	}
	_, err := w.dec.ReadToken()
	for err == nil && w.Peek() != closing {
		err = cmp.Or(item(), w.Out.Err())
	}
	if err == nil {
		_, err = w.dec.ReadToken()
	}
	return err
}

// Object calls member with the name of each member of the next value.
func (w *Walker) Object(member func(name string) error) error {
	return w.items('{', '}', func() error {
		name, err := w.dec.ReadToken()
		if err != nil {
			return err
		}
		return member(name.String())
	})
}

// Array calls element with the place of each element, such as "chat 2, message 7".
func (w *Walker) Array(within, noun string, element func(place string) error) error {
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

// Value returns the next value, which is valid until the next call. It reports
// one that is too large or invalid, steps over it and returns nil.
func (w *Walker) Value() ([]byte, error) {
	raw, err := w.dec.ReadValue()
	if errors.Is(err, errTooLarge) {
		if err = w.Skip(); err == nil {
			w.Out.Lose(w.place, importer.Explain(errTooLarge))
		}
	} else if err != nil {
		return nil, w.resume(err)
	}
	return raw, err
}

// Skip steps over the next value, a token at a time.
func (w *Walker) Skip() error { return w.dec.SkipValue() }

// Scalar reads the next value into s.
func (w *Walker) Scalar(s *Scalar) error { return s.UnmarshalJSONFrom(w.dec) }
