package hub

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mycelium/internal/encoder/encodertest"
	"mycelium/internal/memory"
)

const tiny = "example/tiny"

var tinyFiles = encodertest.Model{}.Files()

// A mock is a hub on loopback, and a folder to download into.
type mock struct {
	*testing.T
	encodertest.Hub
	dir, address string

	mu        sync.Mutex
	requests  int
	downloads []string // the Range of each request for the weights
	fault     func(w http.ResponseWriter, r *http.Request, count int) (answered bool)
}

func newMock(t *testing.T) *mock {
	m := &mock{T: t, Hub: encodertest.Hub{tiny: maps.Clone(tinyFiles)}, dir: t.TempDir()}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.address = server.URL
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	usual, usualPause := idleTimeout, retryPause
	retryPause = time.Millisecond
	t.Cleanup(func() { idleTimeout, retryPause = usual, usualPause })
	return m
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	m.requests++
	weights := strings.HasPrefix(r.URL.Path, "/storage")
	if weights {
		m.downloads = append(m.downloads, r.Header.Get("Range"))
	}
	fault, count := m.fault, len(m.downloads)
	m.mu.Unlock()
	if !weights || fault == nil || !fault(w, r, count) {
		m.Hub.ServeHTTP(w, r)
	}
}

// onWeights lets fault answer requests for the weights, which are counted from 1.
func (m *mock) onWeights(fault func(w http.ResponseWriter, r *http.Request, count int) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fault = fault
}

func (m *mock) path(file string) string { return filepath.Join(m.dir, "example--tiny", file) }

func (m *mock) write(file string, data []byte) {
	m.Helper()
	if err := os.WriteFile(m.path(file), data, 0o600); err != nil {
		m.Fatal(err)
	}
}

func (m *mock) succeeds(ranges ...string) {
	m.Helper()
	folder, err := Fetch(m.Context(), m.dir, tiny, nil)
	if found, _ := Locate(m.dir, tiny); err != nil || found != folder {
		m.Fatalf("fetched %q and located %q: %v", folder, found, err)
	}
	for name, want := range tinyFiles {
		if got, err := os.ReadFile(m.path(name)); !bytes.Equal(got, want) {
			m.Errorf("%s is not as served: %v", name, err)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !slices.Equal(m.downloads, ranges) {
		m.Errorf("asked for the ranges %q, want %q", m.downloads, ranges)
	}
}

func (m *mock) fails(name string, code memory.Code, says string) {
	m.Helper()
	_, err := Fetch(m.Context(), m.dir, name, nil)
	if err == nil || memory.CodeOf(err) != code || !strings.Contains(err.Error(), says) {
		m.Fatalf("got %v, want %v with %q", err, code, says)
	}
	if folder, err := Locate(m.dir, name); err == nil {
		m.Fatalf("%s passes for a whole model", folder)
	}
}

// sendStart promises the weights, and sends 1000 bytes of them.
func sendStart(w http.ResponseWriter) {
	w.Header().Set("Content-Length", fmt.Sprint(len(tinyFiles[WeightsFile])))
	_, _ = w.Write(tinyFiles[WeightsFile][:1000])
	w.(http.Flusher).Flush()
}

// interrupt leaves a download with 1000 bytes of the weights.
func (m *mock) interrupt() {
	m.Helper()
	m.onWeights(func(w http.ResponseWriter, _ *http.Request, count int) bool {
		if count == 1 {
			sendStart(w)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return true
	})
	m.fails(tiny, memory.Unavailable, "Service Unavailable")
	m.onWeights(nil)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.downloads = nil
}

func TestFetchSaysWhatItFetchesAndThenNeedsNoHub(t *testing.T) {
	m := newMock(t)
	t.Setenv("HF_ENDPOINT", strings.Replace(m.address, "://", "://pat:secret@", 1))
	var last Progress
	if _, err := Fetch(t.Context(), m.dir, tiny, func(p Progress) {
		if p.Done < last.Done {
			t.Errorf("progress fell from %d to %d", last.Done, p.Done)
		}
		last = p
	}); err != nil {
		t.Fatal(err)
	}
	want := "downloading example/tiny (revision 0123456, 1 MB) from " + m.address
	if last.String() != want || last.Done != last.Total {
		t.Errorf("ended with %q at %d of %d", last, last.Done, last.Total)
	}
	before := m.requests
	if m.succeeds(""); m.requests != before {
		t.Error("a whole model was asked for again")
	}
}

func TestADownloadResumes(t *testing.T) {
	m := newMock(t)
	m.interrupt()
	m.succeeds("bytes=1000-")
}

func TestAHubWithoutRangesSendsAllAgain(t *testing.T) {
	m := newMock(t)
	m.interrupt()
	m.onWeights(func(_ http.ResponseWriter, r *http.Request, _ int) bool { r.Header.Del("Range"); return false })
	m.succeeds("bytes=1000-")
}

func TestASpoiledPartIsFetchedAfresh(t *testing.T) {
	m := newMock(t)
	m.interrupt()
	m.write(WeightsFile+".part", make([]byte, 500))
	m.succeeds("bytes=500-", "")
}

func TestASilentHubIsAskedAgain(t *testing.T) {
	m := newMock(t)
	m.interrupt()
	idleTimeout = time.Second
	m.onWeights(func(_ http.ResponseWriter, r *http.Request, count int) bool {
		if count == 1 {
			<-r.Context().Done()
		}
		return count == 1
	})
	m.succeeds("bytes=1000-", "bytes=1000-")
}

func TestCancellingKeepsWhatCame(t *testing.T) {
	m := newMock(t)
	m.onWeights(func(w http.ResponseWriter, r *http.Request, _ int) bool {
		sendStart(w)
		<-r.Context().Done()
		return true
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Fetch(ctx, m.dir, tiny, func(p Progress) {
		if p.Total-p.Done == int64(len(tinyFiles[WeightsFile])-1000) {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	m.onWeights(nil)
	m.succeeds("", "bytes=1000-")
}

func TestWrongWeightsAreDiscarded(t *testing.T) {
	m := newMock(t)
	m.onWeights(func(w http.ResponseWriter, _ *http.Request, _ int) bool {
		for { // more than was promised, without end
			if _, err := w.Write(make([]byte, 4096)); err != nil {
				return true
			}
		}
	})
	m.fails(tiny, memory.Damaged, "does not match its SHA-256")
	if left, _ := filepath.Glob(m.path(WeightsFile + "*")); left != nil {
		t.Errorf("%v was kept", left)
	}
}

func TestTheCatalogOutranksTheHub(t *testing.T) {
	m, known := newMock(t), Catalog()[0]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, known.Revision) {
			t.Errorf("asked for %s", r.URL.Path)
		}
		_, _ = w.Write(bytes.Repeat([]byte(" "), int(known.Files[ConfigFile].Size)))
	}))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	m.fails(known.Name, memory.Damaged, "config.json")
}

func TestDamageIsRepairedToTheFirstRevision(t *testing.T) {
	m := newMock(t)
	m.succeeds("")
	m.write(ConfigFile, bytes.ToUpper(tinyFiles[ConfigFile]))
	m.succeeds("")
	m.write(WeightsFile, nil)
	m.Hub[tiny][WeightsFile] = encodertest.Model{Seed: 1}.Files()[WeightsFile]
	m.fails(tiny, memory.Damaged, "does not match its SHA-256")
}

func TestFetchesAtOnceShareOneDownload(t *testing.T) {
	m := newMock(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if _, err := Fetch(t.Context(), m.dir, tiny, nil); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	m.succeeds("")
}

func TestRefusalsLeaveNothing(t *testing.T) {
	m := newMock(t)
	m.Hub[tiny][ConfigFile] = []byte(`{"model_type":"mpnet"}`)
	m.fails(tiny, memory.Unsupported, `"mpnet"`)
	m.fails("example/absent", memory.NotFound, "no public model example/absent")
	for _, name := range []string{"", "../up", "a/b/c", "a--b", "/absent/folder"} {
		m.fails(name, memory.Invalid, "neither a folder")
	}
	t.Setenv("HF_ENDPOINT", "hub.example")
	m.fails(tiny, memory.Invalid, "HF_ENDPOINT must be an address")
	t.Setenv("HF_HUB_OFFLINE", "1")
	m.fails(tiny, memory.Unavailable, "HF_HUB_OFFLINE is set")
	if left, _ := os.ReadDir(m.dir); len(left) > 0 || m.downloads != nil {
		t.Errorf("left %v, and asked for weights %d times", left, len(m.downloads))
	}
}

func TestAFolderNeedsNoHub(t *testing.T) {
	m, own := newMock(t), encodertest.Model{}.Write(t)
	if folder, err := Fetch(t.Context(), m.dir, own, nil); folder != own || m.requests > 0 {
		t.Errorf("got %q after %d requests: %v", folder, m.requests, err)
	}
}

func TestAManifestCannotNameOtherFiles(t *testing.T) {
	m := newMock(t)
	m.succeeds("")
	data, _ := os.ReadFile(m.path(manifestFile))
	m.write(manifestFile, bytes.Replace(data, []byte(ConfigFile), []byte("../config.json"), 1))
	if _, err := ReadManifest(m.path("")); err == nil {
		t.Error("the manifest was accepted")
	}
	m.succeeds("")
}
