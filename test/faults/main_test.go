// Package faults kills, damages and wears the whole program. Each test has a
// short seeded form, and a long one under `make long`.
package faults

import (
	"encoding/json"
	"hash/fnv"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/test/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prose returns n words, most of them new, so that the index's tail soon merges.
func prose(random *rand.Rand, n int) string {
	words := make([]string, n)
	for i := range words {
		word := make([]byte, 3+random.IntN(5))
		for j := range word {
			word[j] = byte('a' + random.IntN(12))
		}
		words[i] = string(word)
	}
	return strings.Join(words, " ")
}

// embedder serves a random vector for each text, and returns the settings that use it.
func embedder(t *testing.T) []string {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request) // its caller may have been killed
		var data []args
		for i, text := range request.Input {
			hash := fnv.New64()
			_, _ = hash.Write([]byte(text))
			data = append(data, args{"index": i, "embedding": rand.New(rand.NewPCG(hash.Sum64(), 0)).Perm(64)})
		}
		_ = json.NewEncoder(w).Encode(args{"data": data, "model": "noise"})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return []string{"MYCELIUM_DISABLE_EMBED=", "MYCELIUM_EMBED_MODEL=noise", "MYCELIUM_EMBED_URL=" + server.URL}
}

// inProcess opens a home's vault in the test's own process.
func inProcess(h *harness.Home, log slog.Handler) *app.App {
	cfg, err := config.Load(nil, func(name string) string {
		for _, setting := range slices.Backward(h.Env) {
			if value, ok := strings.CutPrefix(setting, name+"="); ok {
				return value
			}
		}
		return ""
	})
	check(h.T, err)
	a, err := (&app.Host{Config: cfg, Log: slog.New(log)}).Open(h.T.Context())
	check(h.T, err)
	h.T.Cleanup(func() { check(h.T, a.Close()) })
	return a
}
