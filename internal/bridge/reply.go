package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

const askInstead = "Do not guess. Correct the call if the error says how; otherwise put the question to ask_muse."

// object is a JSON object.
type object = map[string]any

// declare declares a tool whose reply is one JSON value.
func declare[A any](spec tool.Spec, run func(context.Context, A) (any, error)) *tool.Tool {
	return tool.New(spec, func(ctx context.Context, args A) (string, error) {
		value, err := run(ctx, args)
		if err != nil {
			return "", err
		}
		return encode(value)
	})
}

func encode(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

// withHint wraps a direct tool, so that a bad argument, a failure, a panic
// or a hang becomes an error that points to ask_muse, in time for the client.
func (b *Bridge) withHint(t *tool.Tool) *tool.Tool {
	return t.Around(func(ctx context.Context, arguments []byte, next tool.Run) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, b.Timeout)
		defer cancel()
		text, err := untilDone(ctx, arguments, next)
		if b.observe(ctx, t, err); err != nil {
			return encode(object{"error": b.explain(t.Name, err), "hint": askInstead})
		}
		return text, nil
	})
}

// untilDone returns when ctx ends, even if run is stuck where it cannot notice.
func untilDone(ctx context.Context, arguments []byte, run tool.Run) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}
			done <- err
		}()
		text, err = run(ctx, arguments)
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// withStatus gives the failures of the question tools the shape of their other replies.
func (b *Bridge) withStatus(t *tool.Tool) *tool.Tool {
	return t.Around(func(ctx context.Context, arguments []byte, next tool.Run) (string, error) {
		text, err := next(ctx, arguments)
		if b.observe(ctx, t, err); err != nil {
			return encode(failedStatus(b.explain(t.Name, err)))
		}
		return text, nil
	})
}

func (b *Bridge) observe(ctx context.Context, t *tool.Tool, err error) {
	if b.Observe != nil {
		b.Observe(ctx, t.Name, err != nil)
	}
}

func failedStatus(reason string) object { return object{"status": "error", "error": reason} }

// explain returns what the outside may know of a failure, which is never a path.
// Failures that only the owner can fix are logged too.
func (b *Bridge) explain(operation string, err error) string {
	safe, isSafe := errors.AsType[*memory.Error](err)
	reason := "the bridge failed unexpectedly; the owner's log says why"
	switch {
	case errors.Is(err, context.Canceled):
		return "the call was cancelled"
	case isSafe && safe.Code != memory.Unavailable:
		return safe.Message
	case isSafe:
		reason = safe.Message
	case errors.Is(err, context.DeadlineExceeded):
		reason = "there was no answer in time"
	case fsutil.IsDiskFull(err):
		reason = "the disk is full, and nothing was stored; the owner must free some space"
	}
	b.Log.Warn("a bridge call failed", "tool", operation, "cause", err)
	return reason
}
