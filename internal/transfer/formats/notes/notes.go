// Package notes reads Markdown and plain text files as documents.
package notes

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: "notes", About: "Markdown and text notes",
	Recognise: recognise, Read: read, NamedByPath: true,
}}

// recognise goes by the file's name, since any text could be a note, source code and logs included.
func recognise(s *importer.Sample) bool {
	return s.Final && s.IsNote() && s.IsText() && (len(s.Opening) > 0 || s.IsMarkdown())
}

func read(in *importer.Input, out *importer.Output) error {
	// Read just past the limit, so that a note over it is refused and not cut.
	raw, err := io.ReadAll(io.LimitReader(in.Text(), 2*memory.MaxText+utf8.UTFMax)) // a line's end may take two bytes
	if err == nil && bytes.Contains(raw, []byte("\r")) {
		raw, err = io.ReadAll(textfile.WithLF(bytes.NewReader(raw)))
	}
	if err != nil {
		return err
	}
	if raw = bytes.TrimSuffix(raw, []byte(textfile.EndOfFileMark)); len(raw) > memory.MaxText {
		out.Skip("", importer.OverTextLimit)
		return nil
	}
	text, ok := out.ValidText("", raw)
	if !ok {
		return nil
	}
	if strings.Contains(text, "\x00") {
		text = nuls.ReplaceAllString(text, " ")
		out.Note("", "has NUL bytes, kept as a space")
	}
	d := memory.Document{Path: in.DocumentPath(), Title: in.DocumentTitle(), Content: text, Updated: in.Modified}
	readFrontMatter(&d, out)
	if m := namedDay.FindStringSubmatch(d.Title); m != nil && d.Created.IsZero() {
		d.Created = dayOf(strings.Join(m[1:], "-"), out)
	}
	if d.Updated.IsZero() || d.Created.After(d.Updated) {
		d.Created = time.Time{} // a date after the last change is not when the note was begun
	}
	_, err = out.Document("", d)
	return err
}

var nuls = regexp.MustCompile(`\x00+`)

// namedDay matches the name of a daily note, such as "2024-03-05 Trip".
var namedDay = regexp.MustCompile(`^(\d{4})[-_.](\d\d)[-_.](\d\d)(?:\D|$)`)

// dayOf reads a date, or returns zero if it is none or is ambiguous.
func dayOf(text string, out *importer.Output) time.Time {
	if s, ok := dates.Parse(text); ok && s.Unambiguous() {
		return s.Time(s.Order, out.Zone()).UTC()
	}
	return time.Time{}
}

var frontMatter = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)`)

const maxFrontMatter = 64 << 10

// readFrontMatter takes a note's summary and the day it was begun from its
// properties. They stay in its text, so that tags and links are searched.
func readFrontMatter(d *memory.Document, out *importer.Output) {
	m := frontMatter.FindStringSubmatch(d.Content[:min(len(d.Content), maxFrontMatter)])
	if m == nil {
		return
	}
	var properties map[string]yaml.Node // a node leaves aliases unexpanded
	if yaml.Unmarshal([]byte(m[1]), &properties) != nil {
		out.Note("", "has front matter that is not valid YAML; the note is kept as it is")
		return
	}
	d.Summary = words.ShortName(cmp.Or(properties["summary"].Value, properties["description"].Value))
	for _, key := range []string{"created", "date"} {
		node := properties[key]
		if node.Kind == yaml.MappingNode {
			out.Note("", "has a template's placeholder in its front matter; the note is kept as it is")
		}
		d.Created = cmp.Or(d.Created, dayOf(node.Value, out))
	}
}
