// Package meaning tests search by meaning through the real program.
package meaning

import (
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"mycelium/internal/jobs"
	"mycelium/test/harness"
)

var expect, await = harness.Expect, harness.Eventually

func TestMain(m *testing.M) { harness.Main(m) }

const dim = 256

// synonyms is all that the stand-in embedder knows of meaning.
var synonyms = map[string]string{
	"automobile": "car", "puppy": "dog", "physician": "doctor", "broken": "damaged", "vessel": "ship",
}

// service is an outside embedder that adds up a random vector for each long word.
type service struct {
	URL string

	mu    sync.Mutex
	seed  uint64   // changing it changes the model
	texts []string // every one received
	// intercept may answer a request instead.
	intercept func(w http.ResponseWriter, r *http.Request, texts []string) (answered bool)
}

func newService(t *testing.T, v1 bool) *service {
	s := new(service)
	mux := http.NewServeMux()
	if v1 {
		mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
			reply(w, harness.Args{"status": "ok", "model": "toy", "dim": dim})
		})
		mux.HandleFunc("POST /batch", s.embed)
	} else {
		mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
			reply(w, harness.Args{"status": "ok"})
		})
		mux.HandleFunc("POST /v1/embeddings", s.embed)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *service) interceptWith(fn func(http.ResponseWriter, *http.Request, []string) bool) {
	s.change(func() { s.intercept = fn })
}

func reply(w http.ResponseWriter, value any) { _ = json.NewEncoder(w).Encode(value) }

func (s *service) embed(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Texts, Input []string
		Task         string
	}
	v1 := r.URL.Path == "/batch"
	if json.NewDecoder(r.Body).Decode(&request) != nil ||
		v1 != (request.Task == "query" || request.Task == "document") {
		http.Error(w, "malformed", http.StatusBadRequest)
		return
	}
	texts := append(request.Texts, request.Input...)
	s.mu.Lock()
	s.texts = append(s.texts, texts...)
	seed, intercept := s.seed, s.intercept
	s.mu.Unlock()
	if intercept != nil && intercept(w, r, texts) {
		return
	}
	var vectors [][]float32
	var data []harness.Args
	for i, text := range texts {
		vectors = append(vectors, toyVector(text, seed))
		data = slices.Insert(data, 0, harness.Args{"index": i, "embedding": vectors[i]}) // any order is allowed
	}
	if v1 {
		reply(w, harness.Args{"embeddings": vectors, "dim": dim, "model": "toy"})
	} else {
		reply(w, harness.Args{"data": data, "model": "toy"})
	}
}

func toyVector(text string, seed uint64) []float32 {
	sum := make([]float32, dim)
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		if same, ok := synonyms[word]; ok {
			word = same
		}
		if len(word) < 3 || word == "the" {
			continue
		}
		h := fnv.New64a()
		h.Write([]byte(word))
		random := rand.New(rand.NewPCG(h.Sum64(), seed))
		for i := range sum {
			sum[i] += float32(random.IntN(2)*2 - 1)
		}
	}
	return sum
}

func (s *service) change(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// received counts the texts that held word.
func (s *service) received(word string) (n int) {
	s.change(func() {
		for _, text := range s.texts {
			if strings.Contains(text, word) {
				n++
			}
		}
	})
	return n
}

// home is a vault with embedding switched on. Unless a test gives it a hub, its
// hub has no models.
type home struct{ *harness.Home }

func newHome(t *testing.T, settings ...string) home {
	hub := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(hub.Close)
	return home{harness.NewHome(t,
		append([]string{"MYCELIUM_DISABLE_EMBED=0", "HF_ENDPOINT=" + hub.URL}, settings...)...)}
}

// served returns a home with a few messages, and its outside embedder.
func served(t *testing.T) (home, *service) {
	t.Parallel()
	s := newService(t, false)
	h := newHome(t, "MYCELIUM_EMBED_URL="+s.URL)
	h.fill()
	return h, s
}

func (h home) call(tool string, args harness.Args) string {
	h.T.Helper()
	arguments, err := json.Marshal(args)
	if err != nil {
		h.T.Fatal(err)
	}
	result := h.Run(string(arguments), "call", tool, "-")
	if result.Status != 0 {
		h.T.Fatalf("%s: %s", tool, result.Stderr)
	}
	return result.Stdout
}

func (h home) fill() {
	h.call("importMessages", harness.Args{"messages": []harness.Args{
		{"id": "car", "content": "The car is damaged"}, {"id": "dog", "content": "My dog saw a doctor"},
		{"id": "soup", "content": "Lentil soup tonight"},
	}})
}

func (h home) status() jobs.Status {
	var status struct{ Embedding jobs.Status }
	if err := json.Unmarshal([]byte(h.Must("status", "--json")), &status); err != nil {
		h.T.Fatal(err)
	}
	return status.Embedding
}
