package rows

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// fieldLayout returns the layout of the sample's fields that are under prefix.
func fieldLayout(s *importer.Sample, prefix string) layout {
	var names []string
	for _, field := range slices.Sorted(maps.Keys(s.Fields)) {
		if name, ok := strings.CutPrefix(field, prefix); ok && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return layoutOf(names)
}

// Many kinds of JSON have a name and a message, so a name is not enough here.
func (l layout) holdsJSONMessages() bool {
	return l[colContent] >= 0 && max(l[colTime], l[colRole]) >= 0
}

func isJSONRows(s *importer.Sample) bool {
	// ChatGPT's list of ratings has a time and a content too.
	ratings := s.Fields["rating"] && s.Fields["conversation_id"]
	return s.Final && fieldLayout(s, "").holdsJSONMessages() && !ratings && !isForeign(s, "")
}

// wrapped is where the records of a wrapped list stand among a sample's fields.
const wrapped = "messages/*/"

// isWrappedRows finds {"messages":[…]}, as importMessages takes it.
func isWrappedRows(s *importer.Sample) bool {
	return s.Final && s.StartsWith("{") && fieldLayout(s, wrapped).holdsJSONMessages() && !isForeign(s, wrapped)
}

func eachJSONRow(r io.Reader, out *importer.Output, use func(string, *row) error) error {
	return jsonfile.EachLine(r, out, false, asRow(use))
}

func eachWrappedRow(r io.Reader, out *importer.Output, use func(string, *row) error) error {
	w := jsonfile.NewWalker(r, out)
	return w.File(func(name string) error {
		if name != "messages" {
			return w.Skip()
		}
		return jsonfile.WalkRecords(w, "", "message", asRow(use))
	})
}

// asRow adapts use to JSON records. It works out the layout again only when the names change.
func asRow(use func(string, *row) error) func(string, *jsonfile.Members[jsontext.Value]) error {
	var known, names, fields []string
	l := layoutOf(nil)
	return func(place string, record *jsonfile.Members[jsontext.Value]) error {
		names, fields = names[:0], fields[:0]
		*record = slices.DeleteFunc(*record, func(m jsonfile.Member[jsontext.Value]) bool {
			return m.Value.Kind() == 'n'
		})
		for _, m := range *record {
			names, fields = append(names, string(m.Name)), append(fields, "")
		}
		if !slices.Equal(names, known) {
			known, l = slices.Clone(names), layoutOf(names)
		}
		for c, i := range l {
			if i >= 0 {
				fields[i] = fieldText(column(c), (*record)[i].Value)
			}
		}
		r := l.row(fields)
		r[colType] = roleByType(*record)
		return use(place, &r)
	}
}

// fieldText returns a value as a cell would hold it. Content may be blocks of
// text, and an author an object with a name.
func fieldText(c column, value jsontext.Value) string {
	if value.Kind() == '"' {
		text, _ := jsontext.AppendUnquote(make([]byte, 0, len(value)), value) // what is invalid is replaced
		if c == colContent && words.IsBlank(string(text)) {
			return ""
		}
		return string(text)
	}
	var blocks jsonfile.List[jsonfile.Object[chat.TextBlock]]
	var named jsonfile.Object[struct {
		Name jsonfile.Scalar `json:"name"`
	}]
	switch {
	case c == colMetadata && value.Kind() == '{':
		return string(value)
	case c == colContent && jsonfile.Unmarshal(value, &blocks):
		return strings.Join(chat.Speech(blocks), "\n\n")
	case jsonfile.Unmarshal(value, &named):
		return string(named.Instead + named.Value.Name)
	}
	return ""
}
