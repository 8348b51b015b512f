// Package rest serves a tool registry, uploads and downloads as JSON over HTTP,
// to the owner's programs and to no web page.
package rest

import (
	"bytes"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

const prefix = "/api/v1/"

// Options configure a [Handler].
type Options struct {
	Registry    *tool.Registry
	Attachments Attachments
	// Token, if set, must be sent with every request as a bearer token. Without
	// one, only the owner's programs on this machine are served: see [CheckBind].
	Token string
	// SignIn, if set, also lets in the browsers that followed one of its links.
	SignIn *SignIn
	// Hosts are the names accepted in Host besides loopback and the bound address.
	Hosts []string
	// Version is the release named by the OpenAPI document.
	Version string
	// Pages, if set, serves every path outside /api/, behind the same guards.
	Pages http.Handler
}

type api struct{ Options }

// Handler returns the whole API behind its guards. Serve it with package
// listener, which times out a stalled client.
func Handler(options Options) http.Handler {
	a := &api{options}
	mux := http.NewServeMux()
	mux.Handle("/{$}", only(http.MethodGet, a.index))
	mux.Handle(prefix+"tools", only(http.MethodGet, document(a.toolList)))
	mux.Handle(prefix+"openapi.json", only(http.MethodGet, document(a.openAPI)))
	mux.Handle(prefix+"upload", only(http.MethodPost, a.upload))
	mux.Handle(prefix+"attachments/{id}", only(http.MethodGet, a.download))
	mux.HandleFunc(prefix+"{tool}", a.call)
	mux.HandleFunc("/", noRoute)
	return newGuard(options, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if options.isPage(r) {
			options.Pages.ServeHTTP(w, r)
			return
		}
		// The mux would answer these itself, without an envelope.
		if p := r.URL.EscapedPath(); p != path.Clean("/"+p) {
			noRoute(w, r)
			return
		}
		// The server makes this address anew for each connection, so its pointer names one.
		ctx := memory.OnConnection(r.Context(), r.Context().Value(http.LocalAddrContextKey))
		mux.ServeHTTP(w, r.WithContext(tool.WithCaller(ctx, "REST API")))
	}))
}

func noRoute(w http.ResponseWriter, _ *http.Request) {
	refuse(w, http.StatusNotFound, "No such route; GET "+prefix+"openapi.json describes them all.")
}

func only(method string, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if allow(w, r, method) {
			handler(w, r)
		}
	}
}

// allow reports whether r uses the route's method, and answers 405 if not.
func allow(w http.ResponseWriter, r *http.Request, method string) bool {
	methods := []string{method}
	if method == http.MethodGet {
		methods = append(methods, http.MethodHead)
	}
	if slices.Contains(methods, r.Method) {
		return true
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	refuse(w, http.StatusMethodNotAllowed, "Wrong method for this route; use "+method+".")
	return false
}

// document serves JSON that never changes, built when first asked for.
func document(build func() any) http.HandlerFunc {
	value := sync.OnceValue(build)
	return func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, value()) }
}

func (a *api) index(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = fmt.Fprintf(w, `Mycelium %s

GET  /api/v1/tools          list the tools
POST /api/v1/TOOL           call one, with its arguments as a JSON body
GET  /api/v1/openapi.json   every route, as OpenAPI 3.1
`, a.Version)
}

func (a *api) toolList() any {
	type entry struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		InputSchema map[string]any `json:"inputSchema"`
	}
	tools := []entry{}
	for _, t := range a.Registry.Tools() {
		tools = append(tools, entry{t.Name, t.Description, t.InputSchema()})
	}
	return struct {
		OK    bool    `json:"ok"`
		Tools []entry `json:"tools"`
	}{true, tools}
}

func (a *api) call(w http.ResponseWriter, r *http.Request) { a.callTool(w, r, r.PathValue("tool")) }

// callTool ignores Content-Type: curl labels JSON as a form, and it is the guards
// that keep a web page's forms out.
func (a *api) callTool(w http.ResponseWriter, r *http.Request, name string) {
	if _, err := a.Registry.Lookup(name); err != nil {
		a.fail(w, r, "call", err)
		return
	}
	if !allow(w, r, http.MethodPost) {
		return
	}
	arguments, err := readArguments(w, r)
	if err != nil {
		a.fail(w, r, name, err)
		return
	}
	reply, err := a.Registry.Call(r.Context(), name, arguments)
	if err != nil {
		a.fail(w, r, name, err)
		return
	}
	succeed(w, reply)
}

func readArguments(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := limitBody(w, r, "the request", memory.MaxRequest)
	if err != nil {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err = buffer.ReadFrom(body)
	return buffer.Bytes(), err
}
