package household

import (
	"bytes"
	"context"
	_ "embed" // for the adapter
	"encoding/json"
	"log/slog"

	"mycelium/internal/bridge/program"
	"mycelium/internal/memory"
)

//go:embed adapter.py
var adapter string

// bootstrap runs the adapter without the working directory on the import path.
const bootstrap = "import sys; sys.path[:] = filter(None, sys.path); exec(sys.argv.pop(1))"

// Python calls the DashboardService of the owner's module, in a new process
// each time, so that no crash or hang outlasts its call.
type Python struct {
	Interpreter *program.Program
	Module      string
	Path        string // searched first for Module; may be empty
	UserKey     string
	Log         *slog.Logger
}

// adapterReply is what adapter.py prints.
type adapterReply[T any] struct {
	Result *T
	Raised string // the exception's class, never its text
	Where  string // for the owner's log alone
}

// Exists reports whether the module can be found, without running it.
func (p Python) Exists(ctx context.Context) (bool, error) {
	found, err := callPython[bool](ctx, p, "exists")
	if memory.CodeOf(err) == memory.NotFound {
		return false, nil // no Python, so no module
	}
	return found, err
}

// Todos implements [Backend].
func (p Python) Todos(ctx context.Context) ([]Todo, error) {
	rows, err := callPython[[]struct {
		Todo
		Done bool `json:"completed"`
	}](ctx, p, "todos")
	var todos []Todo
	for _, row := range rows {
		row.Completed = row.Done
		todos = append(todos, row.Todo)
	}
	return todos, err
}

// Chores implements [Backend].
func (p Python) Chores(ctx context.Context) ([]Chore, error) {
	return callPython[[]Chore](ctx, p, "chores")
}

// Describe implements [Backend].
func (Python) Describe() string { return "They come from the owner's household dashboard." }

func callPython[T any](ctx context.Context, p Python, operation string) (result T, err error) {
	output, err := p.Interpreter.Output(ctx, "-c", bootstrap, adapter, operation, p.Module, p.Path, p.UserKey)
	if err != nil {
		return result, err
	}
	// Start-up hooks can print before the adapter takes over stdout.
	decoder := json.NewDecoder(bytes.NewReader(output[bytes.LastIndexByte(output, '\n')+1:]))
	decoder.UseNumber()
	var reply adapterReply[T]
	switch err := decoder.Decode(&reply); {
	case err == nil && reply.Result != nil:
		return *reply.Result, nil
	case err == nil && reply.Raised != "":
		p.Log.Warn("the household module raised an exception", "type", reply.Raised, "at", reply.Where)
		return result, memory.Errorf(memory.Unavailable, "the household module failed with %.60s", reply.Raised)
	}
	return result, memory.Errorf(memory.Unavailable, "the household module's reply was not understood")
}
