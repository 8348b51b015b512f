package rest

import (
	"context"
	"io"
	"net/http"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

// IngestPrefix is the path under which [Ingest] serves.
const IngestPrefix = "/ingest/"

// IngestOptions configure [Ingest].
type IngestOptions struct {
	Registry    *tool.Registry
	Attachments Attachments
	// Health stores a post from Health Auto Export as it streams in, and says
	// what became of it.
	Health func(ctx context.Context, body io.Reader) (string, error)
}

// Ingest returns the routes that add to the vault and read nothing from it. It
// checks no credential, Host or Origin: do that in front of it.
func Ingest(options IngestOptions) http.Handler {
	a := &api{Options{Registry: options.Registry, Attachments: options.Attachments}}
	mux := http.NewServeMux()
	for route, name := range map[string]string{"message": "captureMessage", "import": "importMessages"} {
		mux.HandleFunc(IngestPrefix+route, func(w http.ResponseWriter, r *http.Request) { a.callTool(w, r, name) })
	}
	mux.Handle(IngestPrefix+"upload", only(http.MethodPost, a.upload))
	mux.Handle(IngestPrefix+"health", only(http.MethodPost, func(w http.ResponseWriter, r *http.Request) {
		var report string
		body, err := limitBody(w, r, "the health data", memory.MaxAttachment)
		if err == nil {
			report, err = options.Health(r.Context(), body)
		}
		a.conclude(w, r, "ingestHealth", report, err)
	}))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound,
			"No such route; POST to /ingest/message, /ingest/import, /ingest/upload or /ingest/health.")
	})
	return mux
}
