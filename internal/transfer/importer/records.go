package importer

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Exports hold lone surrogates and repeated names, which JSON forbids.
var jsonOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Guessing the code page would store wrong letters for good: a later, sound
// copy has the same ids and would be taken for a duplicate.
const notUnicode = "is not UTF-8 or UTF-16, but probably a legacy code page such as Windows-1252; use the file as it was exported, or save it as UTF-8"

const hasStrayBytes = "has a few bytes that are not UTF-8, kept as U+FFFD"

// eachRecord decodes the records of a JSON file one at a time, and hands each
// sound one to use with its place, such as "conversation 2". It reports the
// others to out, and returns only the errors of use.
func eachRecord[T any](r io.Reader, out *output, noun string, use func(place string, record *T) error) error {
	split := newSplitter(r, maxRecord)
	for n := 1; out.ctx.Err() == nil; n++ {
		place := fmt.Sprintf("%s %d", noun, n)
		raw, err := split.next()
		switch {
		case err == io.EOF, out.ctx.Err() != nil:
			return nil
		case costsOneRecord(err):
			out.lose(place, explain(err))
		case err != nil:
			if !split.inArray && !split.inRecord && n > 1 {
				place = fmt.Sprintf("the file, after %s %d,", noun, n-1)
			}
			out.damage(place, explain(err))
			return nil
		default:
			if record, ok := decodeRecord[T](raw, split.start, place, out); ok {
				if err := use(place, record); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

const notObject = "is not a JSON object"

// decodeRecord is [decode] for a file that is one JSON text, where bad syntax
// means that the file is damaged.
func decodeRecord[T any](raw []byte, offset int64, place string, out *output) (*T, bool) {
	record, fault := decode[T](raw, offset, place, out)
	if fault == notObject {
		out.skip(place, fault)
	} else if fault != "" {
		out.lose(place, fault)
	}
	return record, fault == ""
}

// decode returns a record, or why raw is none. Offset is where raw starts in
// its file, or negative if the place says enough.
func decode[T any](raw []byte, offset int64, place string, out *output) (*T, string) {
	encoding := checkUTF8(raw)
	if encoding == legacyText {
		return nil, notUnicode
	}
	var record object[T]
	// The decoder's own words could quote the text.
	switch err := json.Unmarshal(raw, &record, jsonOptions); {
	case err != nil && offset < 0:
		return nil, "is not valid JSON"
	case err != nil:
		if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset += e.ByteOffset
		}
		return nil, notJSON(offset)
	case !record.present:
		return nil, notObject
	case encoding == strayBytes:
		out.note(place, hasStrayBytes)
	}
	return &record.value, ""
}
