package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/wI2L/jsondiff"
)

// jsonSyntax is JSON that may have comments and trailing commas.
type jsonSyntax struct{}

// parseJSON reads a file that is blank, or holds only comments, as an empty object.
func parseJSON(text []byte) (hujson.Value, error) {
	if blank := slices.Concat(text, []byte("\n")); hujson.Extra(blank).IsValid() {
		text = append(bytes.TrimLeft(blank, " \t\r\n"), "{}\n"...)
	}
	return hujson.Parse(slices.Clone(text))
}

func (jsonSyntax) decode(text []byte) (value object, err error) {
	root, err := parseJSON(text)
	if err != nil {
		// The parser's message goes on to quote the file, which may hold secrets.
		place := regexp.MustCompile(`line \d+, column \d+`).FindString(err.Error())
		return nil, errors.New("it is not JSON at " + place)
	}
	root.Standardize()
	if json.Unmarshal(root.Pack(), &value) != nil || value == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return value, nil
}

func (jsonSyntax) rewrite(text []byte, have, want object) ([]byte, error) {
	root, parseErr := parseJSON(text)
	patch, diffErr := jsondiff.Compare(have, want, jsondiff.LCS())
	if err := errors.Join(parseErr, diffErr); err != nil {
		return nil, err
	}
	step := "  "
	if m := regexp.MustCompile(`\n([ \t]+)"`).FindSubmatch(text); m != nil {
		step = string(m[1])
	}
	for _, op := range patch {
		indent := strings.Repeat(step, strings.Count(op.Path, "/")-1)
		var encoded bytes.Buffer
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent(indent, step)
		err := encoder.Encode(object{"op": op.Type, "path": op.Path, "value": op.Value})
		if err = errors.Join(err, root.Patch([]byte("["+encoded.String()+"]"))); err != nil {
			return nil, err
		}
		if parent, _ := path.Split(op.Path); op.Type == jsondiff.OperationAdd {
			breakLine(root.Find(strings.TrimSuffix(parent, "/")), indent, step)
		}
	}
	return root.Pack(), nil
}

// breakLine gives the last item of an object or array a line of its own, as Patch adds no white space. The library's
// Format cannot do this: it adds trailing commas to a file with comments, and Gemini CLI refuses those.
func breakLine(parent *hujson.Value, indent, step string) {
	start := func(space *hujson.Extra, indent string) {
		*space = slices.Concat(bytes.TrimRight(*space, " \t\r\n"), []byte("\n"+indent))
	}
	switch p := parent.Value.(type) {
	case *hujson.Object:
		last := &p.Members[len(p.Members)-1]
		last.Value.BeforeExtra = hujson.Extra(" ")
		start(&last.Name.BeforeExtra, indent+step)
		start(&p.AfterExtra, indent)
	case *hujson.Array:
		start(&p.Elements[len(p.Elements)-1].BeforeExtra, indent+step)
		start(&p.AfterExtra, indent)
	}
}
