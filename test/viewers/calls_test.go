package viewers

import (
	"maps"
	"regexp"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/test/harness"
)

// call is one call of a tool.
type call struct {
	tool *tool.Tool
	args harness.Args
	// named is the item that the arguments name, if any.
	named *item
}

func (c call) with(name string, value any) call {
	c.args = maps.Clone(c.args)
	c.args[name] = value
	return c
}

func (c call) asks() bool { return c.args[askArg] == true }

const askArg = "includeSensitive"

// slips are misspelt markers, which a correction must not complete from hidden text.
var slips string

// subjects are what a prompt is asked about: the common word, and the name of each entity and author.
var subjects = []any{commonWord, "work"}

var (
	namingArg = regexp.MustCompile(`^(id|path|filename|ref|name|entity)$|(Id|Ref)$`)
	datingArg = regexp.MustCompile(`(?i)^(from|to|since|until|asOf|deadline|expires|timestamp|when)$|date|End$`)
)

func names(p *tool.Param) bool {
	return p.Type == tool.TypeString && p.Enum == nil && namingArg.MatchString(p.Name)
}

func takesKind(p *tool.Param) bool {
	return len(p.Enum) == len(memory.Kinds) && p.Enum[0] == string(memory.Kinds[0])
}

// valuesOf returns the values to try for an argument. The first is the likeliest to be accepted.
func valuesOf(p *tool.Param) (values []any) {
	switch {
	case p.Type == tool.TypeBoolean:
		return []any{true}
	case p.Type == tool.TypeNumber && p.Max != 0 && p.Default != "1":
		return []any{p.Max}
	case p.Type == tool.TypeNumber:
		return []any{1, 2}
	case p.Type == tool.TypeArray:
		for _, value := range valuesOf(p.Items) {
			values = append(values, []any{value})
		}
		return values
	case p.Type == tool.TypeObject:
		return []any{requiredOf(p.Fields)}
	case datingArg.MatchString(p.Name) && p.Enum == nil:
		return []any{"today"}
	case p.Enum == nil && p.Name == "query":
		return []any{commonWord, slips}
	case p.Name == "subject":
		return subjects
	case p.Enum == nil:
		return []any{commonWord, "work", "workchat", "1"}
	}
	for _, value := range p.Enum {
		values = append(values, value)
	}
	return values
}

func requiredOf(params []*tool.Param) harness.Args {
	args := harness.Args{}
	for _, p := range params {
		if p.Required {
			args[p.Name] = valuesOf(p)[0]
		}
	}
	return args
}

// setSwitches tries a write with each of its switches on.
func setSwitches(c call, try func(call) bool) {
	for _, p := range c.tool.Params {
		if p.Type == tool.TypeBoolean {
			try(c.with(p.Name, true))
		}
	}
}

// sweep tries a tool on its own and on each item, and varies each argument of the
// calls that succeed. try reports whether one did.
func sweep(t *tool.Tool, items []*item, try func(call) bool) {
	plain := call{tool: t, args: requiredOf(t.Params)}
	has := func(name string) bool {
		return slices.ContainsFunc(t.Params, func(p *tool.Param) bool { return p.Name == name })
	}
	bothWays := func(c call) bool {
		ok := try(c)
		return has(askArg) && try(c.with(askArg, true)) || ok
	}
	vary := func(c call) {
		for _, p := range t.Params {
			if p.Name == askArg || names(p) || c.named != nil && takesKind(p) {
				continue
			}
			for _, value := range valuesOf(p) {
				bothWays(c.with(p.Name, value))
			}
		}
	}
	if has("query") && plain.args["query"] == nil {
		bothWays(plain)
		vary(plain)
		plain = plain.with("query", commonWord)
	}
	bothWays(plain)
	vary(plain)
	kind := slices.IndexFunc(t.Params, takesKind)
	for _, p := range slices.DeleteFunc(slices.Clone(t.Params), func(p *tool.Param) bool { return !names(p) }) {
		for _, i := range items {
			for _, ref := range i.refs {
				c := plain.with(p.Name, ref.ID)
				if c.named = i; kind >= 0 {
					c = c.with(t.Params[kind].Name, ref.Kind)
				}
				if accepted := bothWays(c); !accepted && p.Name == "id" && kind < 0 {
					bothWays(c.with(p.Name, ref.String()))
				} else if accepted && p.Required && t.ReadOnly && i.parent == nil {
					vary(c)
				} else if !t.ReadOnly && p.Required && i.parent == nil {
					setSwitches(c, try)
				}
			}
		}
	}
}
