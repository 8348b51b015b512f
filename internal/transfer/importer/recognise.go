package importer

import (
	"bytes"
	"io"
)

// Most files are judged by a short sample. JSON and XML get a longer one if need be,
// as the first records may be bad or open with long fields.
const (
	shortSample = 4 << 10
	longSample  = 4 << 20
)

// maxFieldName is how much of a member's name a sample keeps.
const maxFieldName = 64

// sample is the opening of a file.
type sample struct {
	name string // the file's path
	text []byte // as UTF-8, without leading space
	// fields outlines the records of a JSON file. It holds "a" for a record's
	// member a, "a/b" for a's member b, and "a/*/b" for a member b of any of a's
	// members or elements.
	fields map[string]bool
	// depth and deepest are the JSON's last and greatest nesting.
	depth, deepest int
	whole          bool // the file ends here
	settled        bool // no longer sample will follow, so a loose format may have it
}

// finding is what a file turned out to be: an export, a zip, or neither.
type finding struct {
	format *format
	zip    bool
	reason string // why it is neither
}

// recognise reads as little of r as it takes to tell what r is. A failure to
// read matters only if it left the file unrecognised.
func recognise(name string, r io.Reader) (finding, error) {
	text := decodeText(r)
	var head bytes.Buffer
	var s *sample
	for _, size := range []int{shortSample, longSample} {
		_, err := io.CopyN(&head, text, int64(size-head.Len()))
		if isZip(head.Bytes()) {
			return finding{zip: true}, nil
		}
		s = newSample(head.Bytes())
		s.name, s.whole = name, err == io.EOF
		s.settled = s.whole || size == longSample || len(s.text) > 0 && !s.isJSON() && !s.opens("<?xml", "<!--")
		if f := s.format(); f != nil {
			return finding{format: f}, nil
		}
		if err != nil && err != io.EOF {
			return finding{}, err
		}
		if s.settled {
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

// format returns the first format that recognises s, or nil.
func (s *sample) format() *format {
	for i := range formats {
		if formats[i].recognise(s) {
			return &formats[i]
		}
	}
	return nil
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

// outline follows only strings and brackets, so that an export is known even
// when its first record is malformed.
func (s *sample) outline() {
	recordDepth := 1
	if s.opens("[") {
		recordDepth = 2
	}
	var member string
	var latest []byte // the latest string, which a colon makes a name
	for i := 0; i < len(s.text); i++ {
		switch s.text[i] {
		case '[', '{':
			if recordDepth == 1 && opensLine(s.text, i) {
				s.depth = 0 // the line before may have been cut short
			}
			s.depth++
			s.deepest = max(s.deepest, s.depth)
		case ']', '}':
			s.depth--
		case '"':
			start := i + 1
			for i++; i < len(s.text) && s.text[i] != '"' && s.text[i] != '\n'; i++ {
				if s.text[i] == '\\' {
					i++
				}
			}
			latest = s.text[start:min(i, len(s.text), start+maxFieldName)]
		case ':':
			switch s.depth {
			case recordDepth:
				member = string(latest)
				s.fields[member] = true
			case recordDepth + 1:
				s.fields[member+"/"+string(latest)] = true
			case recordDepth + 2:
				s.fields[member+"/*/"+string(latest)] = true
			}
		}
	}
}

// opensLine reports whether text[i] starts a record of JSON Lines.
func opensLine(text []byte, i int) bool {
	if i == 0 || text[i-1] != '\n' || text[i] != '{' {
		return false
	}
	before := bytes.TrimRight(text[:i], jsonSpace)
	return bytes.IndexByte([]byte(",[:"), before[len(before)-1]) < 0
}
