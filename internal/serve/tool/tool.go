// Package tool turns one declaration into a tool's schema, argument checks and
// dispatch. Every transport calls [Registry.Call], so all give the same text.
package tool

import (
	"context"
	"maps"
	"reflect"
	"slices"
)

// Effect says what calling a tool does to the world. Clients use it to decide
// when to ask first.
type Effect struct {
	ReadOnly    bool
	Destructive bool // may remove or overwrite something for good
	Idempotent  bool // a repeat changes nothing more
	OpenWorld   bool // reaches beyond the vault
}

// Spec is the part of a tool that is written for its callers.
type Spec struct {
	Name        string
	Title       string
	Description string
	Effect
	// Prompt makes it an MCP prompt: the person picks it, and its reply is given to the model as their request.
	// Its Effect is that of what it asks the model to do.
	Prompt bool
}

// Tool is a declared operation.
type Tool struct {
	Spec
	// Params lists the arguments in declaration order.
	Params []*Param

	schema map[string]any // of a tool that is [Relayed]
	run    func(ctx context.Context, arguments []byte) (string, error)
}

// New declares a tool whose arguments are the fields of A, tagged as [Param]
// describes. run sees only arguments that passed their checks. It panics on a
// malformed declaration.
func New[A any](spec Spec, run func(context.Context, A) (string, error)) *Tool {
	root := &Param{Type: TypeObject, Fields: fieldsOf(reflect.TypeFor[A]())}
	if !spec.ReadOnly {
		root.markWrite()
	}
	return &Tool{
		Spec:   spec,
		Params: root.Fields,
		run: func(ctx context.Context, arguments []byte) (string, error) {
			var args A
			if err := decodeArguments(arguments, root, reflect.ValueOf(&args).Elem()); err != nil {
				return "", err
			}
			return run(ctx, args)
		},
	}
}

// Decode reads the arguments of a write as a tool that takes an A would.
func Decode[A any](arguments []byte) (args A, err error) {
	root := &Param{Type: TypeObject, Fields: fieldsOf(reflect.TypeFor[A]())}
	root.markWrite()
	err = decodeArguments(arguments, root, reflect.ValueOf(&args).Elem())
	return args, err
}

// Abridged returns t under another description, and with only some of its optional
// arguments listed. It still accepts all of them.
func (t *Tool) Abridged(description string, arguments []string) *Tool {
	short := *t
	short.Description = description
	short.Params = slices.DeleteFunc(slices.Clone(t.Params), func(p *Param) bool {
		return !p.Required && !slices.Contains(arguments, p.Name)
	})
	if properties, ok := t.schema["properties"].(map[string]any); ok {
		required, _ := t.schema["required"].([]any)
		short.schema, properties = maps.Clone(t.schema), maps.Clone(properties)
		maps.DeleteFunc(properties, func(name string, _ any) bool {
			return !slices.Contains(required, any(name)) && !slices.Contains(arguments, name)
		})
		short.schema["properties"] = properties
	}
	return &short
}

// InputSchema returns the JSON Schema of the arguments. It is flat, with one
// plain type each, because several clients reject anything more.
func (t *Tool) InputSchema() map[string]any {
	if t.schema != nil {
		return t.schema
	}
	return (&Param{Type: TypeObject, Fields: t.Params}).schema()
}
