package rest

import (
	"context"
	"io"
	"net/http"

	"mycelium/internal/serve/tool"
)

// Operation returns a route for a write that is not a tool. Its body is held to limit bytes and to the sender's
// quota, its call is logged under name, and its result is sent in the API's envelope.
func Operation(
	registry *tool.Registry, name string, limit int, run func(context.Context, io.Reader) (any, error),
) http.Handler {
	a := &api{Options{Registry: registry}}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var result any
		body, err := limitBody(w, r, "the request", limit)
		if err == nil {
			result, err = run(r.Context(), body)
		}
		a.conclude(w, r, name, result, err)
	})
}
