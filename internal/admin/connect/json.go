package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/tailscale/hujson"
)

// jsonSyntax is JSON that may have comments and trailing commas.
type jsonSyntax struct{}

func parseJSON(text []byte) (hujson.Value, error) {
	root, err := hujson.Parse(slices.Clone(text))
	if err != nil && hujson.Extra(append(slices.Clone(text), '\n')).IsValid() { // blank, or only comments
		if text = bytes.TrimSpace(text); len(text) > 0 {
			text = append(slices.Clone(text), '\n')
		}
		return hujson.Parse(append(slices.Clone(text), "{}\n"...))
	}
	return root, err
}

// plain returns the Go value of a node, with its numbers as they were written.
func plain(node hujson.Value) (value any) {
	node = node.Clone()
	node.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(node.Pack()))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it has been parsed once already
	return value
}

func (jsonSyntax) decode(text []byte) (object, error) {
	root, err := parseJSON(text)
	if err != nil {
		// The parser's message goes on to quote the file, which may hold secrets.
		return nil, errors.New("it is not JSON at " + regexp.MustCompile(`line \d+, column \d+`).FindString(err.Error()))
	}
	value, ok := plain(root).(object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	return value, nil
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

func (jsonSyntax) rewrite(text []byte, want object) ([]byte, error) {
	root, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	e := jsonEditor{step: "  "}
	if m := firstIndent.FindSubmatch(text); m != nil {
		e.step = string(m[1])
	}
	e.update(&root, want, "")
	return root.Pack(), nil
}

type jsonEditor struct{ step string } // of indentation

// update makes node, which starts on a line indented by indent, equal to want.
func (e jsonEditor) update(node *hujson.Value, want any, indent string) {
	if reflect.DeepEqual(plain(*node), want) {
		return
	}
	inner := indent + e.step
	members, wantsObject := want.(object)
	elements, wantsArray := want.([]any)
	if o, ok := node.Value.(*hujson.Object); ok && wantsObject {
		added := maps.Clone(members)
		var kept []hujson.ObjectMember
		var loose hujson.Extra
		for _, m := range o.Members {
			name := m.Name.Value.(hujson.Literal).String()
			if value, stays := members[name]; stays {
				e.update(&m.Value, value, inner)
				m.Name.BeforeExtra, loose = slices.Concat(loose, m.Name.BeforeExtra), nil
				kept = append(kept, m)
				delete(added, name)
			} else {
				loose = slices.Concat(loose, comments(m.Name.BeforeExtra))
			}
		}
		o.AfterExtra = slices.Concat(loose, o.AfterExtra)
		for _, name := range slices.Sorted(maps.Keys(added)) {
			key := hujson.Value{BeforeExtra: e.newLine(&o.AfterExtra, indent), Value: hujson.String(name)}
			kept = append(kept, hujson.ObjectMember{Name: key, Value: e.render(added[name], " ", inner)})
		}
		o.Members = kept
	} else if a, ok := node.Value.(*hujson.Array); ok && wantsArray {
		var kept []hujson.Value
		var loose hujson.Extra
		for _, element := range a.Elements {
			if len(elements) > 0 && reflect.DeepEqual(plain(element), elements[0]) {
				element.BeforeExtra, loose = slices.Concat(loose, element.BeforeExtra), nil
				kept, elements = append(kept, element), elements[1:]
			} else {
				loose = slices.Concat(loose, comments(element.BeforeExtra))
			}
		}
		a.AfterExtra = slices.Concat(loose, a.AfterExtra)
		for _, value := range elements {
			kept = append(kept, e.render(value, string(e.newLine(&a.AfterExtra, indent)), inner))
		}
		a.Elements = kept
	} else {
		node.Value = e.render(want, "", indent).Value
	}
}

// comments returns the comments in extra, in a form that more may follow.
func comments(extra hujson.Extra) hujson.Extra {
	if extra.IsStandard() {
		return nil
	}
	return slices.Concat(bytes.TrimRight(extra, " \t\r\n"), []byte("\n"))
}

// newLine returns what goes before a new last item. It takes over the comments
// in closing, so that they stay beside the item they followed.
func (e jsonEditor) newLine(closing *hujson.Extra, indent string) hujson.Extra {
	before := bytes.TrimRight(*closing, " \t\r\n")
	*closing = hujson.Extra("\n" + indent)
	return slices.Concat(before, []byte("\n"+indent+e.step))
}

func (e jsonEditor) render(value any, before, indent string) hujson.Value {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, e.step)
	_ = encoder.Encode(value) // it holds only what JSON decodes to
	node, _ := hujson.Parse(text.Bytes())
	return hujson.Value{BeforeExtra: hujson.Extra(before), Value: node.Value}
}
