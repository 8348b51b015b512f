package tool

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"

	"mycelium/internal/memory"
)

// Unexpected is all that a caller learns of a failure that is not a
// [memory.Error], since its text could hold vault content.
const Unexpected = "Mycelium failed unexpectedly and changed nothing. Try again; " +
	"if it repeats, run `mycelium check`, and set MYCELIUM_DEBUG=1 to log the cause."

// Registry holds a server's tools and prompts.
type Registry struct {
	tools  []*Tool
	byName map[string]*Tool
	log    *slog.Logger
	// withheld says why a tool that exists cannot be called here.
	withheld map[string]string
	// observe hears of every call of a known tool. It must not block.
	observe func(ctx context.Context, name string, failed bool)
}

type callerKey struct{}

// WithCaller names the client whose calls run under ctx.
func WithCaller(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, callerKey{}, name)
}

// Caller returns the name given to [WithCaller], or "".
func Caller(ctx context.Context) string {
	name, _ := ctx.Value(callerKey{}).(string)
	return name
}

// NewRegistry returns a registry of tools, or an error if two share a name.
// Unexpected failures go to log, with their cause only at debug level.
func NewRegistry(log *slog.Logger, tools ...*Tool) (*Registry, error) {
	r := &Registry{tools: tools, byName: make(map[string]*Tool, len(tools)), withheld: map[string]string{}, log: log}
	for _, t := range tools {
		if r.byName[t.Name] != nil {
			return nil, fmt.Errorf("two tools are named %s", t.Name)
		}
		r.byName[t.Name] = t
	}
	return r, nil
}

// Observe has fn told of each call once it has ended, never of its arguments.
// Set it before the registry is used or narrowed. fn must not block.
func (r *Registry) Observe(fn func(ctx context.Context, name string, failed bool)) { r.observe = fn }

// Observed tells the observer of an operation that is not a tool, such as an upload.
func (r *Registry) Observed(ctx context.Context, name string, failed bool) {
	if r.observe != nil {
		r.observe(ctx, name, failed)
	}
}

// Only returns a registry of the tools that keep accepts.
func (r *Registry) Only(keep func(*Tool) bool) *Registry {
	narrow := new(*r)
	narrow.tools, narrow.byName, narrow.withheld = nil, map[string]*Tool{}, maps.Clone(r.withheld)
	for _, t := range r.tools {
		if keep(t) {
			narrow.tools, narrow.byName[t.Name] = append(narrow.tools, t), t
		}
	}
	return narrow
}

// Withhold returns a registry without the tools that drop accepts. A call of one
// is refused with the reason, where [Registry.Only] would not know the name.
func (r *Registry) Withhold(drop func(*Tool) bool, reason string) *Registry {
	narrow := r.Only(func(t *Tool) bool { return !drop(t) })
	for _, t := range r.tools {
		if drop(t) {
			narrow.withheld[t.Name] = reason
		}
	}
	return narrow
}

// With returns a registry in which each tool is what change makes of it.
func (r *Registry) With(change func(*Tool) *Tool) *Registry {
	changed := r.Only(func(*Tool) bool { return true })
	for i, t := range changed.tools {
		changed.tools[i] = change(t)
		changed.byName[t.Name] = changed.tools[i]
	}
	return changed
}

// Tools returns every tool, in the order declared.
func (r *Registry) Tools() []*Tool {
	return slices.DeleteFunc(slices.Clone(r.tools), func(t *Tool) bool { return t.Prompt })
}

// Prompts returns every prompt, in the order declared.
func (r *Registry) Prompts() []*Tool {
	return slices.DeleteFunc(slices.Clone(r.tools), func(t *Tool) bool { return !t.Prompt })
}

// Lookup returns the tool of that name, or a [memory.NotFound] error naming it.
func (r *Registry) Lookup(name string) (*Tool, error) {
	if t := r.byName[name]; t != nil && !t.Prompt {
		return t, nil
	}
	if reason := r.withheld[name]; reason != "" {
		return nil, memory.Errorf(memory.NotFound, "%s is not allowed: %s.", name, reason)
	}
	return nil, memory.Errorf(memory.NotFound, "Unknown tool %.100q; list the tools to see their names.", name)
}

// Admit is [Registry.Lookup] for a call. The observer hears of one that is refused.
func (r *Registry) Admit(ctx context.Context, name string) (*Tool, error) {
	if r.withheld[name] != "" {
		r.Observed(ctx, name, true)
	}
	return r.Lookup(name)
}

// Call runs a tool on JSON arguments, which may be empty. It never panics, and
// any error is a [*memory.Error] that is safe to show.
func (r *Registry) Call(ctx context.Context, name string, arguments []byte) (string, error) {
	t, err := r.Admit(ctx, name)
	if err != nil {
		return "", err
	}
	return r.run(ctx, t, arguments)
}

// GetPrompt is [Registry.Call] for a prompt.
func (r *Registry) GetPrompt(ctx context.Context, name string, arguments []byte) (string, error) {
	t := r.byName[name]
	if t == nil || !t.Prompt {
		return "", memory.Errorf(memory.NotFound, "Unknown prompt %.100q; list the prompts to see their names.", name)
	}
	return r.run(ctx, t, arguments)
}

func (r *Registry) run(ctx context.Context, t *Tool, arguments []byte) (reply string, err error) {
	name := t.Name
	defer func() {
		if cause := recover(); cause != nil {
			r.log.Debug("panic", "tool", name, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", cause)
		}
		if err != nil {
			reply, err = "", r.Redact(ctx, name, err)
		}
		r.Observed(ctx, name, err != nil)
	}()
	return t.run(ctx, arguments)
}

// Redact returns err as a caller may see it, and logs what it hides. Routes
// that are not tools use it too; operation names the one that failed.
func (r *Registry) Redact(ctx context.Context, operation string, err error) *memory.Error {
	if safe, ok := errors.AsType[*memory.Error](err); ok {
		return safe
	}
	if ctx.Err() != nil {
		return &memory.Error{Code: memory.Unavailable, Message: "The call was cancelled and changed nothing."}
	}
	r.log.Error("unexpected failure; MYCELIUM_DEBUG=1 logs the cause", "operation", operation)
	r.log.Debug("cause", "operation", operation, "error", err)
	return &memory.Error{Code: memory.Internal, Message: Unexpected}
}
