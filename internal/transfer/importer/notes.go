package importer

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"mycelium/internal/memory"
)

const notes = "notes"

// Any text could be a note, source code and logs included, so here alone the
// file's name has a say.
var noteKinds = invert(map[string]string{"markdown": ".md .markdown .mdown .mkd .mdx", "text": ".txt .text .org .rst .adoc"})

func (s *sample) noteKind() string { return noteKinds[strings.ToLower(path.Ext(s.name))] }

func (s *sample) isMarkdown() bool { return s.noteKind() == "markdown" }

func isNote(s *sample) bool {
	return s.settled && s.noteKind() != "" && isText(s.text) && (len(s.text) > 0 || s.isMarkdown())
}

func readNote(r io.Reader, out *output) error {
	raw, err := io.ReadAll(io.LimitReader(r, 2*memory.MaxText+1)) // CRLF may halve it
	if err != nil {
		out.damage("", explain(err))
		return nil
	}
	raw = bytes.ReplaceAll(bytes.TrimSuffix(raw, []byte{endOfFileMark}), []byte("\r\n"), []byte("\n"))
	text, ok := out.unicode("", bytes.ReplaceAll(raw, []byte("\r"), []byte("\n")))
	if !ok {
		return nil
	}
	name := path.Base(out.in.notePath)
	d := memory.Document{Path: notePath(out.in.notePath), Title: strings.TrimSuffix(name, path.Ext(name)), Content: text, Updated: out.in.modified}
	readFrontMatter(&d, out)
	_, err = out.document("", d)
	return err
}

var frontMatter = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\z)`)

const maxFrontMatter = 64 << 10

// readFrontMatter takes a note's summary and the day it was begun from its
// properties. They stay in its text, so that tags and links are searched.
func readFrontMatter(d *memory.Document, out *output) {
	m := frontMatter.FindStringSubmatch(d.Content[:min(len(d.Content), maxFrontMatter)])
	if m == nil {
		return
	}
	var properties map[string]yaml.Node // a node leaves aliases unexpanded
	if yaml.Unmarshal([]byte(m[1]), &properties) != nil {
		out.note("", "has front matter that is not valid YAML; the note is kept as it is")
		return
	}
	d.Summary = shortName(cmp.Or(properties["summary"].Value, properties["description"].Value))
	for _, key := range []string{"created", "date"} {
		node := properties[key]
		if node.Kind == yaml.MappingNode {
			out.note("", "has a template's placeholder in its front matter; the note is kept as it is")
		}
		if s, ok := parseStamp(node.Value); ok && s.settled() && d.Created.IsZero() {
			d.Created = s.time(s.order, out.zone()).UTC()
		}
	}
	if d.Updated.IsZero() || d.Created.After(d.Updated) {
		d.Created = time.Time{} // a plan's date, not the note's
	}
}
