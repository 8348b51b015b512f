package faults

import (
	"encoding/json"
	"log/slog"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/test/harness"
)

// Each tool, given any text and number in every argument that takes one, answers
// within the size of a reply or blames its caller.
func FuzzEveryTool(f *testing.F) {
	tools := inProcess(harness.NewHome(f), slog.DiscardHandler).Registry
	for i := range tools.Tools() {
		for _, text := range []string{"a", "../\x00é\"*", "2024-02-29", "a/b.md"} {
			f.Add(uint8(i), ^uint16(0), text, "9999-12-31", int64(len(text)))
			f.Add(uint8(i), uint16(len(text)), text, "", int64(1)<<62)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, optional uint16, first, second string, number int64) {
		called := tools.Tools()[int(which)%len(tools.Tools())]
		arguments, err := json.Marshal(fill(called.Params, optional, []string{first, second}, number))
		check(t, err)
		reply, err := tools.Call(t.Context(), called.Name, arguments)
		switch memory.CodeOf(err) {
		case "", memory.Invalid, memory.NotFound, memory.TooLarge, memory.Conflict:
			if len(reply) <= memory.MaxReply {
				return
			}
		}
		t.Fatalf("%s %s gave %d bytes and %v", called.Name, arguments, len(reply), err)
	})
}

// fill gives a value to each required parameter, and to the others whose bit is set.
func fill(params []*tool.Param, optional uint16, texts []string, number int64) args {
	filled := args{}
	for i, p := range params {
		switch {
		case !p.Required && optional>>i&1 == 0:
		case p.Enum != nil:
			filled[p.Name] = p.Enum[uint64(number)%uint64(len(p.Enum))]
		case p.Type == "string":
			filled[p.Name] = texts[i/2%2]
		case p.Type == "boolean":
			filled[p.Name] = number>>i&1 == 1
		case p.Items != nil && p.Items.Fields != nil:
			filled[p.Name] = []args{fill(p.Items.Fields, optional, texts, number)}
		case p.Items != nil:
			filled[p.Name] = texts
		case p.Type == "object":
			filled[p.Name] = args{texts[0]: texts[1]}
		default:
			filled[p.Name] = number
		}
	}
	return filled
}
