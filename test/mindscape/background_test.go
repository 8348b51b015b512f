package mindscape

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"mycelium/test/mindscape/planted"
)

func TestAServerMapsByItselfForEveryProcess(t *testing.T) {
	t.Parallel()
	world := planted.New(1, 16, 6, 2)
	messages, vectors := world.History(60, monday.AddDate(0, 0, -14), now), map[string][]float32{}
	for _, m := range messages {
		vectors[m.Content] = m.Vector
	}
	embedder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || !strings.HasSuffix(r.URL.Path, "/embeddings") {
			http.NotFound(w, r)
			return
		}
		var data []args
		for i, text := range request.Input {
			vector, known := vectors[text]
			if !known {
				vector = messages[len(text)%len(messages)].Vector
			}
			data = append(data, args{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(args{"data": data}) // the program reports a bad answer
	}))
	t.Cleanup(embedder.Close)

	reader := newHome(t)
	expect(t, reader.call("cognitiveState", nil), "not ready")
	reader.importTexts(messages)
	reader.With("MYCELIUM_DISABLE_EMBED=0", "MYCELIUM_EMBED_URL="+embedder.URL+"/v1",
		"MYCELIUM_EMBED_MODEL=toy").Stdio()
	for deadline := time.Now().Add(time.Minute); strings.Contains(reader.call("mindscape", nil),
		"not ready"); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(reader.Must("status"))
		}
	}
	expect(t, reader.call("mindscape", nil), "from 60 messages", planted.Word(0, 0), "!TF-IDF")
}
