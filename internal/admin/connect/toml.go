package connect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax is TOML in which only one table, two keys deep, is ever changed.
type tomlSyntax struct{ table []string }

func (tomlSyntax) decode(text []byte) (object, error) {
	value := object{}
	err := toml.Unmarshal(text, &value)
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := at.Position()
		err = fmt.Errorf("it is not TOML at line %d, column %d", line, column)
	}
	return value, err
}

// rewrite takes the table's expressions out, and writes it afresh at the end.
func (s tomlSyntax) rewrite(text []byte, _, want object) ([]byte, error) {
	var rest []byte
	var heading []string
	var parser unstable.Parser
	done := 0
	for parser.Reset(text); parser.NextExpression(); {
		node := parser.Expression()
		var keys []string
		start, end := len(text), 0
		for parts := node.Key(); parts.Next(); {
			part := parts.Node()
			keys = append(keys, string(part.Data))
			start, end = min(start, int(part.Raw.Offset)), int(part.Raw.Offset+part.Raw.Length)
		}
		if node.Kind == unstable.KeyValue {
			keys, end = slices.Concat(heading, keys), int(node.Raw.Offset+node.Raw.Length)
		} else {
			heading, end = keys, len(text)-len(bytes.TrimLeft(text[end:], " \t]"))
		}
		if len(keys) < len(s.table) || !slices.Equal(keys[:len(s.table)], s.table) {
			continue
		}
		rest = append(rest, text[done:bytes.LastIndexByte(text[:start], '\n')+1]...)
		// A comment on the line stays; otherwise the line goes.
		after := bytes.TrimPrefix(bytes.TrimLeft(text[end:], " \t\r"), []byte("\n"))
		done = len(text) - len(after)
	}
	if rest = bytes.TrimRight(append(rest, text[done:]...), " \t\r\n"); len(rest) > 0 {
		rest = append(rest, '\n')
	}
	servers, _ := want[s.table[0]].(object)
	if servers[s.table[1]] == nil {
		return rest, parser.Error()
	}
	table, err := toml.Marshal(object{s.table[0]: object{s.table[1]: servers[s.table[1]]}})
	if len(rest) > 0 {
		rest = append(rest, '\n')
	}
	// The parent's heading may stand elsewhere already, and is not needed.
	_, own, _ := strings.Cut(string(table), "\n")
	return append(rest, own...), errors.Join(err, parser.Error())
}
