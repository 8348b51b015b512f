package importer

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// Most files are judged by a short sample. JSON gets a longer one if need be,
// as its first records may be bad or open with long fields.
const (
	shortSample = 4 << 10
	longSample  = 4 << 20
)

// Reasons for ignoring a file that say nothing about what went wrong.
const (
	notText     = "is an image or other binary file"
	unknownText = "is text in no known export format"
	unknownJSON = "is JSON in no known export format"
	webPage     = "is a web page, not the export's conversations.json"
)

// sample is the opening of a file.
type sample struct {
	text []byte // as UTF-8, without leading space
	// fields outlines the records of a JSON file. It holds "a" for a record's
	// member a, and "a/*/b" for a member b of any of a's members or elements.
	fields map[string]bool
	tokens int
	fault  error // why the JSON is unreadable, if it is
}

// finding is what a file turned out to be: an export, a zip, or neither.
type finding struct {
	format *format
	zip    bool
	reason string // why it is neither
}

// recognise reads as little of r as it takes to tell what r is. A failure to
// read matters only if it left the file unrecognised.
func recognise(r io.Reader) (finding, error) {
	text := decodeText(r)
	var head bytes.Buffer
	var s *sample
	for _, size := range []int{shortSample, longSample} {
		_, err := io.CopyN(&head, text, int64(size-head.Len()))
		if isZip(head.Bytes()) {
			return finding{zip: true}, nil
		}
		s = newSample(head.Bytes())
		for i := range formats {
			if formats[i].recognise(s) {
				return finding{format: &formats[i]}, nil
			}
		}
		if err != nil && err != io.EOF {
			return finding{}, err
		}
		if s.fault != nil || len(s.text) > 0 && !s.isJSON() {
			break
		}
	}
	return finding{reason: s.describe()}, nil
}

func newSample(head []byte) *sample {
	s := &sample{text: bytes.TrimLeft(head, jsonSpace), fields: map[string]bool{}}
	if s.isJSON() {
		s.outline()
	}
	return s
}

func (s *sample) isJSON() bool { return s.opens("[", "{") }

func (s *sample) opens(prefixes ...string) bool {
	for _, p := range prefixes {
		if len(s.text) >= len(p) && string(s.text[:len(p)]) == p {
			return true
		}
	}
	return false
}

func (s *sample) outline() {
	dec := jsontext.NewDecoder(bytes.NewReader(s.text), jsonOptions)
	recordDepth := 1
	if s.opens("[") {
		recordDepth = 2
	}
	var member string
	for {
		token, err := dec.ReadToken()
		if err != nil {
			if err != io.EOF && !errors.Is(err, io.ErrUnexpectedEOF) {
				s.fault = err
			}
			return
		}
		s.tokens++
		depth := dec.StackDepth()
		if depth > memory.MaxDepth {
			s.fault = errTooDeep
			return
		}
		if kind, n := dec.StackIndex(depth); kind != '{' || n%2 == 0 || token.Kind() != '"' {
			continue // not a member's name
		}
		switch depth {
		case recordDepth:
			member = token.String()
			s.fields[member] = true
		case recordDepth + 2:
			if len(member) <= memory.MaxName {
				s.fields[member+"/*/"+token.String()] = true
			}
		}
	}
}

// describe says why the sample is not an export.
func (s *sample) describe() string {
	switch {
	case len(s.text) == 0:
		return "is empty"
	case s.opens("\x1f\x8b", "7z\xbc\xaf", "Rar!\x1a"):
		return "is an archive other than a zip; unpack it and import the folder"
	case !isText(s.text):
		return notText
	case s.opens("<!DOCTYPE html", "<!doctype html", "<html"):
		return webPage
	case errors.Is(s.fault, errTooDeep):
		return explain(s.fault)
	case !s.isJSON():
		return unknownText
	case s.fault != nil:
		if e, ok := errors.AsType[*jsontext.SyntacticError](s.fault); ok && s.tokens > 1 {
			return notJSON(e.ByteOffset)
		}
		return unknownText
	case s.tokens == 2 && s.opens("[") && bytes.HasSuffix(bytes.TrimRight(s.text, jsonSpace), []byte("]")):
		return "is an empty list: it holds no conversations"
	case s.fields["conversations_memory"] || s.fields["project_memories"]:
		return "holds Claude.ai memories, which are not imported"
	case s.fields["uuid"] && (s.fields["docs"] || s.fields["prompt_template"]):
		return "holds Claude.ai projects, which are not imported"
	}
	return unknownJSON
}
