package importer

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// outlined returns the layout of the sample's fields that are under prefix.
func (s *sample) outlined(prefix string) layout {
	var names []string
	for _, field := range slices.Sorted(maps.Keys(s.fields)) {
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

func isJSONRows(s *sample) bool {
	ratings := s.fields["rating"] && s.fields["conversation_id"] // ChatGPT's list of them has a time and a content too
	return s.settled && s.outlined("").holdsJSONMessages() && !ratings
}

// isWrappedRows finds {"messages":[…]}, as importMessages takes it.
func isWrappedRows(s *sample) bool {
	return s.settled && s.opens("{") && s.outlined("messages/*/").holdsJSONMessages()
}

func readJSONRows(r io.Reader, out *output) error {
	return readRows(r, out, func(r io.Reader, out *output, use func(string, *row) error) error {
		return eachLine(r, out, false, asRow(use))
	})
}

func readWrappedRows(r io.Reader, out *output) error {
	return readRows(r, out, func(r io.Reader, out *output, use func(string, *row) error) error {
		w := newWalker(r, out)
		return w.file(func(name string) error {
			if name != "messages" {
				return w.skip()
			}
			return walkRecords(w, "", "message", asRow(use))
		})
	})
}

// asRow adapts use to JSON records, which mostly repeat the names of the last.
func asRow(use func(string, *row) error) func(string, *members[jsontext.Value]) error {
	var known, names, fields []string
	l := layoutOf(nil)
	return func(place string, record *members[jsontext.Value]) error {
		names, fields = names[:0], fields[:0]
		*record = slices.DeleteFunc(*record, func(m member[jsontext.Value]) bool { return m.value.Kind() == 'n' })
		for _, m := range *record {
			names, fields = append(names, string(m.name)), append(fields, "")
		}
		if !slices.Equal(names, known) {
			known, l = slices.Clone(names), layoutOf(names)
		}
		for c, i := range l {
			if i >= 0 {
				fields[i] = fieldText(column(c), (*record)[i].value)
			}
		}
		return use(place, new(l.row(fields)))
	}
}

// fieldText returns a value as a cell would hold it. Content may be blocks of
// text, and an author an object with a name.
func fieldText(c column, value jsontext.Value) string {
	var blocks list[object[textBlock]]
	var named object[struct {
		Name scalar `json:"name"`
	}]
	switch {
	case c == colMetadata && value.Kind() == '{':
		return string(value)
	case c == colContent && json.Unmarshal(value, &blocks, jsonOptions) == nil:
		return strings.Join(speech(blocks), "\n\n")
	case json.Unmarshal(value, &named, jsonOptions) == nil:
		return string(named.other + named.value.Name)
	}
	return ""
}
