package viewers

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

// world is a planted vault, embedded and mapped.
type world struct {
	home  *harness.Home
	items []*item

	mu       sync.Mutex
	embedded strings.Builder // all that the outside embedder was sent
}

func newWorld(t *testing.T) *world {
	w := &world{}
	w.home = harness.NewHome(t, w.listenToEmbedder(t)...).With("MYCELIUM_CHATGPT_TOOLS=1")
	a, _, err := hostOf(t, w.home).Init(t.Context())
	check(t, err)
	err = a.Vault.Write(t.Context(), memory.Owner, func(writer *vault.Writer) error {
		p := &planter{t: t, w: writer}
		p.plantAll()
		w.items = p.items
		return nil
	})
	check(t, errors.Join(err, a.Close()))
	for _, i := range w.items {
		if i.Kind == memory.KindEntity {
			subjects = append(subjects, i.marker("name"))
		} else if i.Kind == memory.KindMessage && i.parent == nil {
			subjects = append(subjects, i.marker("author"))
		}
		if i.sensitive && i.Kind == memory.KindMessage {
			slips += " " + i.marker("contnt")
		}
	}
	w.home.Must("enrich")
	return w
}

// listenToEmbedder returns the settings of an outside embedder whose requests are kept.
func (w *world) listenToEmbedder(t *testing.T) []string {
	settings := harness.NoiseEmbedder(t)
	name, address, _ := strings.Cut(settings[len(settings)-1], "=")
	target, err := url.Parse(address)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // what did arrive is what counts
		w.mu.Lock()
		w.embedded.Write(body)
		w.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(out, r)
	}))
	t.Cleanup(server.Close)
	return append(settings, name+"="+server.URL)
}

func hostOf(t *testing.T, home *harness.Home) *app.Host {
	cfg, err := config.Load(nil, func(name string) string {
		for _, setting := range slices.Backward(home.Env) {
			if value, ok := strings.CutPrefix(setting, name+"="); ok {
				return value
			}
		}
		return ""
	})
	check(t, err)
	return &app.Host{Config: cfg, Log: slog.New(slog.DiscardHandler)}
}

// copy returns a home with a vault of its own, which a test may change.
func (w *world) copy(t *testing.T, settings ...string) *harness.Home {
	home := w.home.With(settings...)
	home.T, home.Data = t, t.TempDir()+"/data"
	check(t, os.CopyFS(home.Data, os.DirFS(w.home.Data)))
	check(t, os.Chmod(home.Data, 0o700))
	return home.With("MYCELIUM_DATA_DIR=" + home.Data)
}

func open(t *testing.T, home *harness.Home) *app.App {
	a, _, err := hostOf(t, home).Init(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, a.Close()) })
	return a
}

// listen serves one of the program's services, and returns its address.
func listen(t *testing.T, build func() (app.Service, error)) string {
	service, err := build()
	check(t, err)
	service.Listen.Log = slog.New(slog.DiscardHandler)
	l, err := listener.Listen(service.Listen)
	check(t, err)
	stopped := make(chan error, 1)
	go func() { stopped <- l.Serve(t.Context(), service.Handler) }()
	t.Cleanup(func() {
		if check(t, <-stopped); service.Close != nil {
			check(t, service.Close())
		}
	})
	return l.URL()
}

// fetch returns a reply's headers and body as one text. Headers come as names and values.
func fetch(t *testing.T, method, address, body string, headers ...string) (text string, ok bool) {
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	var reply strings.Builder
	check(t, response.Header.Write(&reply))
	reply.WriteString("\n\n")
	_, err = io.Copy(&reply, response.Body)
	check(t, errors.Join(err, response.Body.Close()))
	return reply.String(), response.StatusCode == http.StatusOK
}
