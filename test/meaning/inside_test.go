package meaning

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"mycelium/internal/encoder/encodertest"
	"mycelium/test/harness"
)

var (
	tinyEmbedder = encodertest.Model{Words: tinyWords()}
	tinyReranker = encodertest.Model{Reranker: true, Words: tinyEmbedder.Words}
)

// tinyWords has every pair of letters too, or all other texts would seem alike.
func tinyWords() []string {
	words := strings.Split("car automobile,damaged broken,dog,doctor,saw,my,the,is,lentil,soup,tonight", ",")
	for i := range 26 * 26 {
		pair := string([]rune{'a' + rune(i/26), 'a' + rune(i%26)})
		words = append(words, pair, "##"+pair)
	}
	return words
}

// withHub returns a home whose models are on a hub, and the count of requests to that.
func withHub(t *testing.T) (home, *atomic.Int32) {
	t.Parallel()
	requests := new(atomic.Int32)
	files := encodertest.Hub{"tiny/embedder": tinyEmbedder.Files(), "tiny/reranker": tinyReranker.Files()}
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(hub.Close)
	h := newHome(t, "HF_ENDPOINT="+hub.URL, "MYCELIUM_EMBED_MODEL=tiny/embedder", "MYCELIUM_RERANK_MODEL=tiny/reranker",
		"MYCELIUM_MODEL_DIR=~/models")
	h.fill()
	return h, requests
}

func (h home) doctor() string { return h.Run("", "doctor").Stdout }

func TestOnlyEnrichmentDownloadsAndItSaysFromWhere(t *testing.T) {
	h, requests := withHub(t)
	expect(t, h.Must("search", "--mode", "best", "car"), "[message:car]", "keyword only")
	expect(t, h.doctor(), "The embedding model is not in", "`mycelium enrich`")
	h.With("MYCELIUM_DISABLE_EMBED=1").Must("enrich")
	if requests.Load() > 0 {
		t.Fatal("the hub was asked before it was needed")
	}
	expect(t, h.Run("", "enrich").Stderr, "Downloading tiny/embedder from http://127.0.0.1:",
		"Downloading tiny/reranker")
	fetched := requests.Load()
	expect(t, h.Must("enrich"), "Embedded 0 items.", "3 of 3 items, by embedder", "tiny/reranker")
	expect(t, h.Must("search", paraphrase), "[message:car]", "and reranked.")
	expect(t, h.Must("search", "--mode", "hybrid", paraphrase), "[message:car]", "words and meaning.")
	expect(t, h.doctor(), "works. Items embedded: 3.", "!rerank")
	if requests.Load() != fetched {
		t.Error("the hub was asked again")
	}
}

func TestDamagedModelsAreReportedAndRepaired(t *testing.T) {
	h, _ := withHub(t)
	h.Must("enrich")
	damage := func(model string) {
		path := filepath.Join(h.Dir, "models", "tiny--"+model, "model.safetensors")
		weights, err := os.ReadFile(path)
		if err == nil {
			weights[len(weights)-9] ^= 1
			err = os.WriteFile(path, weights, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	damage("reranker")
	expect(t, h.Must("search", paraphrase), "[message:car]", "not reranked, as ", "damaged")
	expect(t, h.doctor(), "does not rerank")
	damage("embedder")
	expect(t, h.Must("search", "car"), "[message:car]", "keyword only, as ", "damaged")
	expect(t, h.doctor(), "The embedder cannot be used")
	expect(t, h.Must("enrich"), "Embedded 0 items.")
	expect(t, h.Must("search", paraphrase), "[message:car]", "and reranked.")
}

func TestStdioAloneFetchesEmbedsAndReranks(t *testing.T) {
	h, _ := withHub(t)
	client := home{h.With("MYCELIUM_CHATGPT_TOOLS=1")}.Stdio()
	await(t, "a reranked search", func() bool {
		return strings.Contains(client.Call("searchMindscape", harness.Args{"query": paraphrase}), "and reranked.")
	})
	expect(t, client.Call("search", harness.Args{"query": paraphrase}), `"id":"[message:car]"`, "!keyword")
}

func TestABackgroundDownloadIsAnnounced(t *testing.T) {
	h, _ := withHub(t)
	daemon := h.Start("serve")
	await(t, "the notice", func() bool {
		return strings.Contains(daemon.Log(), "downloading tiny/embedder from http://127.0.0.1:")
	})
}

func TestAModelIsKnownByItsFilesAndNotItsName(t *testing.T) {
	h, _ := withHub(t)
	h.Must("enrich")
	copied := home{h.With("MYCELIUM_EMBED_MODEL=" + tinyEmbedder.Write(t))}
	expect(t, copied.Must("search", paraphrase), "[message:car]")
	other := home{h.With("MYCELIUM_EMBED_MODEL=" + encodertest.Model{Seed: 1, Words: tinyEmbedder.Words}.Write(t))}
	expect(t, other.Must("search", paraphrase), "No matches", "from another model")
	expect(t, other.doctor(), "The vault was embedded by")
	expect(t, other.Must("enrich"), "Embedded 3 items.")
	expect(t, other.Must("search", paraphrase), "[message:car]")
	expect(t, h.With("MYCELIUM_EMBED_MODEL=tiny/reranker").Run("", "enrich").Stderr,
		"MYCELIUM_EMBED_MODEL must name an embedding model")
}
