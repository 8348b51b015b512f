package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/tool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func testRegistry(t *testing.T) *tool.Registry {
	type echo struct {
		Text string `arg:"text" doc:"What to say."`
	}
	type fail struct {
		Code string `arg:"code,required"`
	}
	registry, err := tool.NewRegistry(slog.New(slog.DiscardHandler),
		tool.New(tool.Spec{Name: "echo", Title: "Echo", Description: "Repeats."},
			func(_ context.Context, a echo) (string, error) { return a.Text, nil }),
		tool.New(tool.Spec{Name: "fail", Title: "Fail", Description: "Fails."},
			func(_ context.Context, a fail) (string, error) {
				if a.Code == "panic" {
					panic("private words")
				}
				return "", memory.Errorf(memory.Code(a.Code), "it failed")
			}),
	)
	must(t, err)
	return registry
}

// store keeps the last upload, or only its size if that is over 1 MiB. The
// file's name can ask for a fault.
type store struct {
	mu      sync.Mutex
	last    memory.Attachment
	content []byte
}

func (s *store) Upload(
	_ context.Context, filename, mediaType string, body io.Reader, asMessage bool,
) (memory.Attachment, string, error) {
	content, err := io.ReadAll(io.LimitReader(body, 1<<20))
	rest, restErr := io.Copy(io.Discard, body)
	switch {
	case err != nil || restErr != nil:
		return memory.Attachment{}, "", fmt.Errorf("private words: %w", errors.Join(err, restErr))
	case len(content) == 0:
		return memory.Attachment{}, "", memory.Errorf(memory.Invalid, "the upload is empty")
	case filename == "fail-upload":
		return memory.Attachment{}, "", errors.New("private words")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last, s.content = memory.Attachment{
		ID: "a1", Filename: filename, Type: mediaType, Size: int64(len(content)) + rest,
	}, content
	if asMessage {
		return s.last, "m1", nil
	}
	return s.last, "", nil
}

func (s *store) Download(_ context.Context, id string, open func(memory.Attachment) io.Writer) error {
	attachment, content := s.stored()
	if id != attachment.ID {
		return memory.Errorf(memory.NotFound, "no such attachment")
	}
	w := open(attachment)
	switch attachment.Filename {
	case "fail-early":
		return errors.New("private words")
	case "fail-midway", "end-midway":
		content = content[:len(content)/2]
	}
	if _, err := w.Write(content); err != nil || !strings.HasPrefix(attachment.Filename, "fail-") {
		return err
	}
	return errors.New("private words")
}

func (s *store) stored() (memory.Attachment, []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last, s.content
}

// server is the API on a loopback port.
type server struct {
	*listener.Listener
	t     *testing.T
	store *store
}

func start(t *testing.T, options Options, stall time.Duration) *server {
	l, err := listener.Listen(listener.Config{Port: "0", Stall: stall})
	must(t, err)
	s := &server{l, t, &store{}}
	options.Registry, options.Attachments, options.Version = testRegistry(t), s.store, "1.2.3"
	done := make(chan error)
	go func() { done <- l.Serve(t.Context(), Handler(options)) }()
	t.Cleanup(func() { must(t, <-done) })
	return s
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// try sends a request such as "GET /", with headers such as "Host: a".
func (s *server) try(route string, body io.Reader, headers ...string) (response, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.URL()+path, body)
	must(s.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Add(name, value); name == "Host" {
			request.Host = value
		}
	}
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return response{}, err
	}
	return read(s.t, reply)
}

func read(t *testing.T, reply *http.Response) (response, error) {
	text, err := io.ReadAll(reply.Body)
	equal(t, reply.Header.Get("Cache-Control"), "no-store")
	equal(t, reply.Header.Get("X-Content-Type-Options"), "nosniff")
	equal(t, reply.Header.Get("Access-Control-Allow-Origin"), "")
	return response{t, reply.StatusCode, reply.Header, strings.TrimSuffix(string(text), "\n")}, errors.Join(err,
		reply.Body.Close())
}

func (s *server) do(route, body string, headers ...string) response {
	s.t.Helper()
	r, err := s.try(route, strings.NewReader(body), headers...)
	must(s.t, err)
	return r
}

func (r response) is(body string) {
	r.t.Helper()
	equal(r.t, r.status, http.StatusOK)
	equal(r.t, r.body, body)
}

// fails checks for a failure envelope whose message holds part.
func (r response) fails(status int, part string) {
	r.t.Helper()
	var got map[string]any
	err := json.Unmarshal([]byte(r.body), &got)
	message, _ := got["error"].(string)
	if err != nil || r.status != status || got["ok"] != false || len(got) != 2 || !strings.Contains(message, part) ||
		r.header.Get("Content-Type") != "application/json" || strings.Contains(message, "private words") {
		r.t.Errorf("got %d %.300s, want %d with %q", r.status, r.body, status, part)
	}
}
