// Package jsonfile streams the records of JSON files, and has field types that
// tolerate the wrongly typed values of real exports.
package jsonfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/importer"
)

// maxValues bounds a record once it is decoded, where two bytes of JSON can take hundreds.
const maxValues = 2_000_000

const notObject = "is not a JSON object"

var (
	errTooLarge = memory.Errorf(memory.TooLarge,
		"is over the limit of %s for one record", memory.Size(textfile.MaxRecord))
	errTooMany = memory.Errorf(memory.TooLarge, "is over the limit of %d JSON values for one record", maxValues)
)

// Unmarshal reports whether raw could be read into v.
func Unmarshal(raw []byte, v any) bool { return json.Unmarshal(raw, v, importer.JSONOptions) == nil }

// EachRecord reads a file of arrays of objects, or of objects one after another.
// It hands each to use with its place, such as "conversation 2". It reports bad
// records and faults in the file to out, and returns only the errors of use.
func EachRecord[T any](r io.Reader, out *importer.Output, noun string, use func(string, *T) error) error {
	w, count := NewWalker(r, out), 0
	record := func() error {
		count++
		w.place = fmt.Sprintf("%s %d", noun, count)
		return useRecord(w, use)
	}
	return w.topLevel(func() (err error) {
		switch w.Peek() {
		case '[':
			err = w.items('[', ']', record)
		case '{':
			err = record()
		default:
			err = cmp.Or(w.Skip(), errNotRecords)
		}
		if err == nil && count > 0 {
			w.place = fmt.Sprintf("the file, after %s %d,", noun, count)
		}
		return err
	})
}

var errNotRecords error = memory.Errorf(memory.Invalid,
	"has a value that is no record; use the file as it was exported")

// WalkRecords is [EachRecord] for the array that w has come to.
func WalkRecords[T any](w *Walker, within, noun string, use func(place string, record *T) error) error {
	return w.Array(within, noun, func(string) error { return useRecord(w, use) })
}

func useRecord[T any](w *Walker, use func(place string, record *T) error) error {
	raw, err := w.Value()
	if raw != nil {
		if record, ok := Decode[T](raw, w.place, w.Out); ok {
			return use(w.place, record)
		}
	}
	return err
}

// Decode reads one JSON value as a record, or tells out why it cannot.
func Decode[T any](raw []byte, place string, out *importer.Output) (*T, bool) {
	var record Object[T]
	switch {
	case hasTooManyValues(raw):
		out.Lose(place, importer.Explain(errTooMany))
	case !out.AcceptText(place, raw):
	case !Unmarshal(raw, &record), !record.Present:
		out.Skip(place, notObject)
	default:
		return &record.Value, true
	}
	return nil, false
}

func hasTooManyValues(raw []byte) bool {
	if bytes.Count(raw, []byte(",")) < maxValues {
		return false
	}
	dec, values := jsontext.NewDecoder(bytes.NewBuffer(raw), importer.JSONOptions), 0
	for token, err := dec.ReadToken(); err == nil && values <= maxValues; token, err = dec.ReadToken() {
		kind, count := dec.StackIndex(dec.StackDepth())
		if isName := kind == '{' && count%2 == 1; !isName && token.Kind() != '{' && token.Kind() != '[' {
			values++
		}
	}
	return values > maxValues
}

// EachLine is [EachRecord] for JSON Lines, where a broken line costs only
// itself. A last line that is cut short is damage, unless the file is a log
// that may still be growing. Records put in an array, or indented, are read too.
func EachLine[T any](r io.Reader, out *importer.Output, growing bool, use func(place string, record *T) error) error {
	buffered := bufio.NewReader(r)
	head, _ := buffered.Peek(buffered.Size()) // an error comes again with the next read
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if bytes.HasPrefix(first, []byte("[")) || string(bytes.TrimSpace(first)) == "{" {
		return EachRecord(buffered, out, "record", use)
	}
	var dec jsontext.Decoder
	return textfile.EachLine(buffered, out, func(line textfile.Line) error {
		place := textfile.LineAt(line.Number)
		for rest := line.Text; ; rest = rest[dec.InputOffset():] {
			// Files that were joined leave marks and commas between records.
			if rest = bytes.TrimLeft(rest, " \t,\ufeff\x00"); len(rest) == 0 {
				return nil
			}
			dec.Reset(bytes.NewBuffer(rest), importer.JSONOptions)
			switch raw, err := dec.ReadValue(); {
			case rest[0] != '{':
				out.Skip(place, notObject)
			case err == nil:
				if record, ok := Decode[T](raw, place, out); ok {
					if err := use(place, record); err != nil {
						return err
					}
				}
				continue
			case !errors.Is(err, io.ErrUnexpectedEOF):
				out.Skip(place, "is not valid JSON")
			case line.Ended || growing:
				out.Skip(place, "is cut short")
			default:
				out.Lose(place, importer.Explain(err))
			}
			return nil
		}
	})
}
