package rest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"mycelium/internal/memory"
)

// Enricher is the embedding work behind the enrichment listener.
type Enricher struct {
	// Dim returns the length of the embedder's vectors, or 0 if there is none yet.
	Dim func(context.Context) int
	// Batch embeds some of what is waiting, and returns its counts.
	Batch func(context.Context) (any, error)
}

// EnrichHandler serves the two routes that scripts written for V1 call. It admits
// the same callers as the REST API.
func EnrichHandler(e Enricher, token string) http.Handler {
	answer := func(w http.ResponseWriter, value map[string]any) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // the caller has gone
	}
	return newGuard(Options{Token: token}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method + " " + r.URL.Path {
		case "GET /health":
			answer(w, map[string]any{"ok": true, "dim": e.Dim(r.Context())})
		case "POST /enrich-all":
			counts, err := e.Batch(r.Context())
			if known, ok := errors.AsType[*memory.Error](err); ok {
				refuse(w, http.StatusServiceUnavailable, "Embedding stopped: "+known.Message+".")
			} else if err != nil {
				refuse(w, http.StatusInternalServerError,
					"Embedding stopped on an internal error; `mycelium enrich` shows it.")
			} else {
				answer(w, map[string]any{"embed": counts})
			}
		default:
			refuse(w, http.StatusNotFound, "There is no such route; use GET /health or POST /enrich-all.")
		}
	}))
}
