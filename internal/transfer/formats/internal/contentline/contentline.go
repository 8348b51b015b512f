// Package contentline reads the lines of calendar and contact files, which
// share one syntax: NAME;PARAMETER=value:value.
//
// The libraries for these formats do not read vCard 2.1, which phones still
// write, or they give up a whole calendar at its first bad line.
package contentline

import (
	"bytes"
	"io"
	"mime/quotedprintable"
	"strings"

	"golang.org/x/net/html/charset"

	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// A Property is one line, unfolded and decoded.
type Property struct {
	Group string // What ties it to other properties, such as "ITEM1".
	Name  string // In capitals.
	Value string // With its backslash escapes.
	// parameters holds each parameter as NAME=value, or as a bare word.
	parameters []string
}

// Parameter returns the values of a parameter, with commas between them. A bare word counts as a TYPE.
func (p Property) Parameter(name string) string {
	var values []string
	for _, parameter := range p.parameters {
		key, value, found := strings.Cut(parameter, "=")
		if !found {
			key, value = "TYPE", key
		}
		if strings.EqualFold(key, name) {
			values = append(values, strings.Trim(value, `"`))
		}
	}
	return strings.Join(values, ",")
}

// Text returns the value without its escapes.
func (p Property) Text() string { return p.split(-1)[0] }

// Parts returns the parts of a value that has semicolons between them, without their escapes.
func (p Property) Parts() []string { return p.split(';') }

// List returns the entries of a value that has commas between them, without their escapes.
func (p Property) List() []string { return p.split(',') }

func (p Property) split(separator rune) []string {
	var parts []string
	var part strings.Builder
	escaped := false
	for _, r := range p.Value {
		switch {
		case escaped && (r == 'n' || r == 'N'):
			part.WriteByte('\n')
		case escaped && !strings.ContainsRune(`\,;:"`, r):
			part.WriteString(`\` + string(r))
		case !escaped && r == separator:
			parts = append(parts, strings.TrimSpace(part.String()))
			part.Reset()
		case escaped || r != '\\':
			part.WriteRune(r)
		}
		escaped = !escaped && r == '\\'
	}
	return append(parts, strings.TrimSpace(part.String()))
}

// Opens reports whether a file begins with the given block, such as "VCARD".
func Opens(s *importer.Sample, block string) bool {
	for line := range s.Lines() {
		return strings.EqualFold(strings.TrimSpace(line), "BEGIN:"+block)
	}
	return false
}

// eachProperty hands every property of a file to use, with the number of its first line.
func eachProperty(in *importer.Input, out *importer.Output, use func(line int, p Property)) error {
	var joined []byte
	var first int
	var printable bool // The property is in quoted-printable, where a line that ends in "=" goes on in the next.
	flush := func() {
		if p, ok := parse(string(joined)); ok {
			use(first, p)
		} else if len(bytes.TrimSpace(joined)) > 0 {
			out.Note(textfile.LineAt(first), "has no name and colon, and is left out")
		}
	}
	err := textfile.EachLine(in.Text(), out, func(line textfile.Line) error {
		switch text := line.Text; {
		case printable && bytes.HasSuffix(joined, []byte("=")):
			joined = append(joined[:len(joined)-1], text...)
		case len(text) == 0:
		case text[0] == ' ' || text[0] == '\t':
			joined = append(joined, text[1:]...)
		default:
			flush()
			joined, first = append(joined[:0], text...), line.Number
			head, _, _ := bytes.Cut(text, []byte(":"))
			printable = isPrintable(string(head))
		}
		return nil
	})
	flush()
	return err
}

func isPrintable(head string) bool {
	return strings.Contains(strings.ToUpper(head), "QUOTED-PRINTABLE")
}

func parse(line string) (p Property, ok bool) {
	var fields []string
	start, quoted := 0, false
	for i := 0; i < len(line) && !ok; i++ {
		if c := line[i]; c == '"' {
			quoted = !quoted
		} else if !quoted && (c == ';' || c == ':') {
			fields, start, ok = append(fields, line[start:i]), i+1, c == ':'
		}
	}
	if !ok {
		return p, false
	}
	p.Name, p.parameters, p.Value = strings.ToUpper(words.OneLine(fields[0])), fields[1:], line[start:]
	if group, name, found := strings.Cut(p.Name, "."); found {
		p.Group, p.Name = group, name
	}
	if isPrintable(line[:start]) {
		if decoded, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(p.Value))); err == nil {
			p.Value = string(decoded)
		}
	}
	if encoding, name := charset.Lookup(p.Parameter("CHARSET")); encoding != nil && name != "utf-8" {
		if decoded, err := encoding.NewDecoder().String(p.Value); err == nil {
			p.Value = decoded
		}
	}
	p.Value = strings.ReplaceAll(strings.ReplaceAll(p.Value, "\r\n", "\n"), "\x00", "")
	return p, true
}
