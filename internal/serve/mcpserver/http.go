package mcpserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

// HTTPHandler serves a server made by [New] over stateless streamable HTTP,
// with JSON replies. It ignores session ids, and serves the headers that real
// clients get wrong as the body means them. A caller that hangs up cancels its
// call. Its name is "http", unless the request's context has one from
// [tool.WithCaller].
//
// It checks no credential, Host or Origin. Do that in front of it, since it
// reads up to [memory.MaxRequest] from anyone.
func HTTPHandler(server *mcp.Server) http.Handler { return newHTTPHandler(server) }

func newHTTPHandler(server *mcp.Server) *httpHandler {
	return &httpHandler{
		bodies: newBodyReader(),
		sdk: mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
			&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true}),
	}
}

type httpHandler struct {
	bodies   *bodyReader
	sdk      http.Handler
	sessions *sessions // nil if session ids are ignored
}

// answer is an HTTP status and a JSON-RPC reply, which is nil if none is due.
type answer struct {
	status int
	reply  []byte
}

func refused(status int, r *refusal) answer {
	return answer{status, encodeError(r.id, &jsonrpc.Error{Code: r.code, Message: r.message})}
}

func (h *httpHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if tool.Caller(r.Context()) == "" {
		r = r.WithContext(tool.WithCaller(r.Context(), "http"))
	}
	r = r.WithContext(memory.OnConnection(r.Context(), sessionOf(r)))
	a := h.answerRequest(w, r)
	if a.status == 0 {
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	if a.reply != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(a.status)
	_, _ = w.Write(a.reply) // fails only when the client has gone
}

// answerRequest returns a zero answer if it has written to w itself.
func (h *httpHandler) answerRequest(w http.ResponseWriter, r *http.Request) answer {
	ended := h.sessions.ended(r)
	switch {
	case r.Method == http.MethodPost:
	case ended:
		return sessionEnded
	case r.Method == http.MethodDelete && h.sessions != nil:
		return h.sessions.end(r)
	default:
		w.Header().Set("Allow", http.MethodPost)
		return refused(http.StatusMethodNotAllowed,
			invalid(nil, "this server opens no event stream; POST each JSON-RPC message"))
	}
	body, release, failure := h.bodies.read(w, r)
	defer release()
	if failure.status != 0 {
		return failure
	}
	if err := tool.CheckDepth(body); err != nil {
		return refused(http.StatusBadRequest, invalid(findID(body), err.Error()))
	}
	if bytes.HasPrefix(body, []byte("[")) {
		if ended {
			return sessionEnded
		}
		return h.answerBatch(r, body)
	}
	m, bad := parseMessage(body)
	switch {
	case bad != nil:
		return refused(http.StatusBadRequest, bad)
	case m != nil && m.id != nil && m.method == "initialize":
		a := h.answerMessage(r, m)
		if a.status == http.StatusOK {
			h.sessions.begin(w)
		}
		return a
	case ended && (m == nil || m.metaVersion() == ""):
		return sessionEnded
	case m != nil && m.id != nil && m.method == "subscriptions/listen":
		// The one reply that is an event stream, and that quotes the id in it.
		h.sdk.ServeHTTP(w, sdkRequest(r.Context(), r, m, body))
		return answer{}
	}
	return h.answerMessage(r, m)
}

// maxBatchReplies is how many bytes of replies a batch may gather before the
// rest of its calls are refused.
const maxBatchReplies = 4 << 20

// answerBatch runs the messages of a batch one after another.
func (h *httpHandler) answerBatch(r *http.Request, body []byte) answer {
	items, bad := splitBatch(body)
	if bad != nil {
		return refused(http.StatusBadRequest, bad)
	}
	var replies [][]byte
	held := 0
	for _, item := range items {
		m, bad := parseMessage(item)
		if bad == nil && m != nil && m.id != nil && held >= maxBatchReplies {
			bad = invalid(m.id, "this call was not run, as the batch's replies are too long; send it on its own")
		}
		if bad != nil {
			replies = append(replies, refused(http.StatusBadRequest, bad).reply)
		} else if a := h.answerMessage(r, m); a.reply != nil {
			replies, held = append(replies, a.reply), held+len(a.reply)
		}
	}
	if replies == nil {
		return answer{status: http.StatusAccepted}
	}
	return answer{http.StatusOK, slices.Concat([]byte("["), bytes.Join(replies, []byte(",")), []byte("]"))}
}

// exchangeKey finds a tool call's [exchange] in its handler's context.
type exchangeKey struct{}

// exchange takes a tool's arguments and reply past the SDK: see [call].
type exchange struct {
	call
	caller context.Context // the HTTP request's, which the SDK's own outlives
}

func (h *httpHandler) answerMessage(r *http.Request, m *message) answer {
	if m == nil || m.id == nil {
		// Without a session there is nothing that a notification could change.
		return answer{status: http.StatusAccepted}
	}
	e, params := &exchange{call{id: m.id}, r.Context()}, m.params
	if m.method == "tools/call" && m.otherParams != nil {
		params, e.arguments = m.otherParams, m.arguments
	}
	// The SDK sees an id that it cannot round off.
	body := appendQuoted([]byte(`{"jsonrpc":"2.0","id":1,"method":`), m.method)
	if params != nil {
		body = append(append(body, `,"params":`...), params...)
	}
	out := &recorder{header: http.Header{}, status: http.StatusOK}
	h.sdk.ServeHTTP(out, sdkRequest(context.WithValue(r.Context(), exchangeKey{}, e), r, m, append(body, '}')))

	decoded, _ := jsonrpc.DecodeMessage(out.Bytes())
	if response, ok := decoded.(*jsonrpc.Response); ok {
		return answer{out.status, encodeResponse(&e.call, response)}
	}
	// The SDK refuses some requests in plain text, which clients take for a
	// broken connection.
	reason := string(bytes.TrimSpace(out.Bytes()))
	switch {
	case reason == "":
		return refused(http.StatusServiceUnavailable,
			&refusal{m.id, jsonrpc.CodeInternalError, "the request was cancelled; send it again"})
	case bytes.HasSuffix(out.Bytes(), []byte("unsupported\n")):
		return refused(http.StatusOK, &refusal{m.id, jsonrpc.CodeMethodNotFound, reason})
	}
	return refused(out.status, invalid(m.id, reason))
}

// sdkRequest is r as the SDK should see it.
func sdkRequest(ctx context.Context, r *http.Request, m *message, body []byte) *http.Request {
	clean := r.WithContext(ctx)
	clean.Header = repairedHeaders(r.Header, m)
	clean.Body, clean.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return clean
}

// recorder holds the SDK's reply.
type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
