package importer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Most files are judged by a short sample. JSON and XML get a longer one if
// need be, as their first records may open with long fields.
const (
	shortSample = 4 << 10
	longSample  = 4 << 20
)

const (
	whiteSpace   = " \t\r\n"
	maxFieldName = 64 // how much of a JSON member's name a sample keeps
)

// Sample is the opening of a file, by which a [Format] recognises it.
type Sample struct {
	// Input is the whole file, for its name and its neighbours.
	*Input
	// Head is the first 4 KiB of the file, undecoded.
	Head []byte
	// Zip is set if the file is a zip, and then Head and Opening are empty. A
	// format such as DOCX can claim it; otherwise its entries are imported.
	Zip *zip.Reader
	// Opening is the start of the file as UTF-8, without leading space.
	Opening []byte
	// Fields outlines the records of a JSON file. It holds "a" for a record's
	// member a, "a/b" for a's member b, and "a/*/b" for a member b of any of a's
	// members or elements.
	Fields map[string]bool
	// Types holds the words that records give as their type or kind, by the prefix of their
	// fields: "" for the records themselves, and "a/*/" for those in their member a.
	Types map[string]map[string]bool
	// Final says that no longer sample will follow. A format that would accept
	// many files waits for it, so that stricter ones get their chance.
	Final bool

	complete bool  // the file ends here
	jsonErr  error // the first fault in the JSON, which may be only the sample's end
}

// recognise reads as little of in as it takes to find its format, which is nil
// if it has none. A failure to read matters only in that case.
func (formats Formats) recognise(in *Input) (*Format, *Sample, error) {
	defer in.close()
	raw := bufio.NewReader(in.stream(in.open, nil))
	head, _ := raw.Peek(shortSample) // an error comes again with the next read
	head = bytes.Clone(head)
	if isZip(head) || isZstd(head) {
		return nil, &Sample{Input: in, Head: head}, nil
	}
	text := decodeText(raw, in.Size)
	var opening bytes.Buffer
	for size := shortSample; ; size = longSample {
		_, err := io.CopyN(&opening, text, int64(size-opening.Len()))
		s := newSample(in, opening.Bytes())
		s.Head, s.complete = head, err == io.EOF
		mayNeedMore := len(s.Opening) == 0 || s.IsJSON() || s.StartsWith("<?xml", "<!--")
		s.Final = s.complete || size == longSample || !mayNeedMore
		if f := formats.find(s); f != nil {
			return f, s, nil
		}
		if err != nil && err != io.EOF {
			return nil, nil, err
		}
		if s.Final {
			return nil, s, nil
		}
	}
}

func newSample(in *Input, text []byte) *Sample {
	s := &Sample{Input: in, Opening: bytes.TrimLeft(text, whiteSpace), Fields: map[string]bool{}}
	s.Types = map[string]map[string]bool{}
	// In JSON Lines, the records after a broken one can still tell the format.
	for rest := s.Opening; s.IsJSON(); {
		n, err := s.outline(rest)
		s.jsonErr = cmp.Or(s.jsonErr, err)
		next := bytes.Index(rest[n:], []byte("\n{"))
		if next < 0 {
			break
		}
		rest = rest[n+next+1:]
	}
	return s
}

// outline adds the names in text to the fields. It returns how far it came,
// and the fault that stopped it.
func (s *Sample) outline(text []byte) (int, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(text), JSONOptions)
	recordDepth := 1
	if text[0] == '[' {
		recordDepth = 2
	}
	var member string
	for {
		token, err := dec.ReadToken()
		if err == io.EOF {
			return len(text), nil
		} else if err != nil {
			return int(dec.InputOffset()), err
		}
		depth := dec.StackDepth()
		if kind, count := dec.StackIndex(depth); kind != '{' || count%2 == 0 || depth > recordDepth+2 {
			continue // not a name, or too deep to matter
		}
		name := token.String()
		var prefix string
		switch name = name[:min(len(name), maxFieldName)]; depth {
		case recordDepth:
			member = name
		case recordDepth + 1:
			prefix = member + "/"
		case recordDepth + 2:
			prefix = member + "/*/"
		}
		if s.Fields[prefix+name] = true; NamesType(name) && dec.PeekKind() == '"' {
			if token, err = dec.ReadToken(); err != nil {
				return int(dec.InputOffset()), err
			}
			if s.Types[prefix] == nil {
				s.Types[prefix] = map[string]bool{}
			}
			s.Types[prefix][token.String()] = true
		}
	}
}

// NamesType reports whether a JSON member of this name says what kind of record it is in.
func NamesType(name string) bool {
	switch strings.ToLower(name) {
	case "type", "subtype", "kind", "event", "messagetype", "message_type":
		return true
	}
	return false
}

// JSONOptions accept the repeated names and lone surrogates that exports hold, though JSON forbids them.
var JSONOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// StartsWith reports whether the text opens with one of the prefixes.
func (s *Sample) StartsWith(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return bytes.HasPrefix(s.Opening, []byte(p)) })
}

// IsJSON reports whether the text opens as a JSON array or object does.
func (s *Sample) IsJSON() bool { return s.StartsWith("[", "{") }

// IsText reports whether the sample is text and not binary. Valid text may have
// a few runs of control bytes, such as the NULs that a crash or a paste leaves.
func (s *Sample) IsText() bool {
	const bytesPerRun = 16
	var runs, others int
	for i, c := range s.Opening {
		if c >= '\t' {
			others++
		} else if i == 0 || s.Opening[i-1] >= '\t' {
			runs++
		}
	}
	return runs == 0 || others >= bytesPerRun*runs && CheckUTF8(s.Opening[:len(s.Opening)-1])
}

// Lines yields the lines of the first 4 KiB that are not empty.
func (s *Sample) Lines() iter.Seq[string] {
	text := string(s.Opening[:min(len(s.Opening), shortSample)])
	return strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

// HasExtension reports whether the file's name ends in one of these, which are in lower case.
func (s *Sample) HasExtension(extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(s.path)))
}

// IsMarkdown reports whether the file is named as Markdown is.
func (s *Sample) IsMarkdown() bool {
	return s.HasExtension(".md", ".markdown", ".mdown", ".mkd", ".mdx")
}

// IsNote reports whether the file is named as a note is.
func (s *Sample) IsNote() bool {
	return s.IsMarkdown() || s.HasExtension(".txt", ".text", ".org", ".rst", ".adoc")
}
