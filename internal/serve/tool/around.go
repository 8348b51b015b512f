package tool

import "context"

// Run is a call of a tool, on its JSON arguments.
type Run func(ctx context.Context, arguments []byte) (string, error)

// Around returns t with each call passed through fn, which sees the arguments
// before they are checked, and the errors of that check.
func (t *Tool) Around(fn func(ctx context.Context, arguments []byte, next Run) (string, error)) *Tool {
	wrapped := *t
	wrapped.run = func(ctx context.Context, arguments []byte) (string, error) { return fn(ctx, arguments, t.run) }
	return &wrapped
}
