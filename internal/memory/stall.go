package memory

import "context"

type stallKey struct{}

// OnStall has fn called if a write under ctx has to wait long for another process.
func OnStall(ctx context.Context, fn func()) context.Context {
	return context.WithValue(ctx, stallKey{}, fn)
}

// ReportStall calls the function given to [OnStall], if there is one.
func ReportStall(ctx context.Context) {
	if fn, ok := ctx.Value(stallKey{}).(func()); ok {
		fn()
	}
}
