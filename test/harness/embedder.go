package harness

import (
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
)

// NoiseEmbedder serves a random vector for each text, and returns the settings that use it.
func NoiseEmbedder(t testing.TB) []string {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/embeddings", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request) // its caller may have been killed
		var data []Args
		for i, text := range request.Input {
			hash := fnv.New64()
			_, _ = hash.Write([]byte(text))
			data = append(data, Args{"index": i, "embedding": rand.New(rand.NewPCG(hash.Sum64(), 0)).Perm(64)})
		}
		_ = json.NewEncoder(w).Encode(Args{"data": data, "model": "noise"})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return []string{"MYCELIUM_DISABLE_EMBED=", "MYCELIUM_EMBED_MODEL=noise", "MYCELIUM_EMBED_URL=" + server.URL}
}
