package rest

import (
	"net/http"

	"mycelium/internal/tool"
)

// IngestPrefix is the path under which [Ingest] serves.
const IngestPrefix = "/ingest/"

// IngestOptions configure [Ingest].
type IngestOptions struct {
	Registry    *tool.Registry
	Attachments Attachments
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
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "No such route; POST to /ingest/message, /ingest/import or /ingest/upload.")
	})
	return mux
}
