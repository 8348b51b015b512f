package tool

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// The JSON types an argument can have.
const (
	TypeString  = "string"
	TypeNumber  = "number"
	TypeBoolean = "boolean"
	TypeArray   = "array"
	TypeObject  = "object"
)

// Param describes one argument. It is read from a struct field:
//
//	arg:"name"           the argument's name
//	arg:"name,required"  it must be given, and not be blank
//	arg:"name,present"   it must be given, but may be empty
//	doc:"…"              what a model needs to know about it
//	enum:"a,b"           the accepted values, matched in any letter case
//	default:"5"          the value when it is left out
//	range:"1,5"          a number outside it is refused
//	clamp:"1,50"         a number outside it is moved inside
//	limit:"name"         a key of [sizeLimits], or "name" for [memory.CheckName]
//
// Fields are string, int, bool, [Object], a struct, a slice, or a pointer where
// "left out" must be told from the zero value. A string is limited to
// [memory.MaxText] unless tagged, and a [memory.Kind] to the kinds of item.
type Param struct {
	Name     string
	Type     string
	Doc      string
	Required bool
	Enum     []string
	Default  string
	Min, Max int      // of a number, when Max is not zero
	Items    *Param   // of an array
	Fields   []*Param // of an object with declared fields

	mayBeEmpty bool
	write      bool // whether it belongs to a tool that changes something
	clamp      bool
	limit      string
	index      []int // of the struct field
}

// Object is an argument that holds any JSON object, as its text.
type Object string

// Skippable, embedded in the struct of an array's items, lets a bad item be
// skipped: the reason is left in Problem and the call goes on. An item past a
// size limit still refuses the whole call.
type Skippable struct{ Problem error }

func (s *Skippable) skip(reason error) { s.Problem = reason }

var sizeLimits = map[string]int{
	"":          memory.MaxText,
	"query":     memory.MaxQuery,
	"relatedTo": memory.MaxRelatedTo,
}

func fieldsOf(t reflect.Type) []*Param {
	params := []*Param{}
	for _, field := range reflect.VisibleFields(t) {
		tag, ok := field.Tag.Lookup("arg")
		if !ok {
			continue
		}
		p := paramOf(field.Type, field.Tag)
		name, need, _ := strings.Cut(tag, ",")
		p.Name, p.Required, p.mayBeEmpty = name, need != "", need != "required"
		p.Doc, p.Default, p.index = field.Tag.Get("doc"), field.Tag.Get("default"), field.Index
		params = append(params, p)
	}
	return params
}

func paramOf(t reflect.Type, tag reflect.StructTag) *Param {
	p := &Param{limit: tag.Get("limit"), mayBeEmpty: true}
	if _, ok := sizeLimits[p.limit]; !ok && p.limit != "name" {
		panic("tool: unknown limit " + p.limit)
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[Object]():
		p.Type = TypeObject
	case kind == reflect.String:
		p.Type = TypeString
		if enum := tag.Get("enum"); enum != "" {
			p.Enum = strings.Split(enum, ",")
		} else if t == reflect.TypeFor[memory.Kind]() {
			for _, kind := range memory.Kinds {
				p.Enum = append(p.Enum, string(kind))
			}
		}
	case kind == reflect.Int:
		p.Type, p.clamp = TypeNumber, tag.Get("clamp") != ""
		if bounds := tag.Get("clamp") + tag.Get("range"); bounds != "" {
			if _, err := fmt.Sscanf(bounds, "%d,%d", &p.Min, &p.Max); err != nil {
				panic("tool: bad bounds " + bounds)
			}
		}
	case kind == reflect.Bool:
		p.Type = TypeBoolean
	case kind == reflect.Slice:
		p.Type, p.Items = TypeArray, paramOf(t.Elem(), tag)
	case kind == reflect.Struct:
		p.Type, p.Fields = TypeObject, fieldsOf(t)
	default:
		panic("tool: no JSON type for " + t.String())
	}
	return p
}

// Help returns the argument's documentation, with its default and bounds.
// Bounds stay out of the schema's own keywords, or a client that validates
// would refuse what the server clamps.
func (p *Param) Help() string {
	parts := []string{p.Doc}
	if p.Max != 0 {
		parts = append(parts, fmt.Sprintf("From %d to %d.", p.Min, p.Max))
	}
	if p.Default != "" {
		parts = append(parts, "Default: "+p.Default+".")
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (p *Param) schema() map[string]any {
	s := map[string]any{"type": p.Type}
	if help := p.Help(); help != "" {
		s["description"] = help
	}
	if p.Enum != nil {
		s["enum"] = slices.Clone(p.Enum)
	}
	if p.Items != nil {
		s["items"] = p.Items.schema()
	}
	if p.Fields == nil {
		return s
	}
	properties, required := map[string]any{}, []string{}
	for _, field := range p.Fields {
		properties[field.Name] = field.schema()
		if field.Required {
			required = append(required, field.Name)
		}
	}
	s["properties"] = properties
	if len(required) > 0 {
		s["required"] = required
	}
	return s
}
