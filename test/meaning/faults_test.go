package meaning

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mycelium/internal/encoder/encodertest"
	"mycelium/test/harness"
)

// during runs change once, while the service holds a request with word in it.
func (s *service) during(word string, change func()) {
	var done atomic.Bool
	s.interceptWith(func(_ http.ResponseWriter, _ *http.Request, texts []string) bool {
		if strings.Contains(strings.Join(texts, " "), word) && done.CompareAndSwap(false, true) {
			change()
		}
		return false
	})
}

// answerWith makes the service answer with what alter leaves of the true vectors.
func (s *service) answerWith(alter func(texts []string, vectors [][]float32)) {
	s.interceptWith(func(w http.ResponseWriter, _ *http.Request, texts []string) bool {
		vectors, data := make([][]float32, len(texts)), []harness.Args{}
		for i, text := range texts {
			vectors[i] = toyVector(text, 0)
		}
		alter(texts, vectors)
		for _, vector := range vectors {
			data = append(data, harness.Args{"embedding": vector})
		}
		reply(w, harness.Args{"data": data, "model": "toy"})
		return true
	})
}

func TestWordsThatAreGoneAreNotSentOutside(t *testing.T) {
	h, s := served(t)
	h.call("saveDocument", harness.Args{
		"path": "diary", "content": strings.Repeat("Dear diary. ", 3000) + "The regretted ending.",
	})
	s.during("Dear diary", func() {
		h.Run("", "call", "saveDocument", `{"path":"diary","content":"A clean page"}`)
		h.Run("", "call", "forget", `{"type":"message","id":"soup"}`)
		h.Run("", "call", "captureMessage", `{"content":"It takes the number of the last"}`)
	})
	expect(t, h.Must("enrich"), "4 of 4 items")
	for _, word := range []string{"regretted", "Lentil"} {
		if s.received(word) > 0 {
			t.Errorf("%q was sent after it was gone", word)
		}
	}
}

func TestAnItemMarkedForAWhileIsEmbeddedWhole(t *testing.T) {
	h, s := served(t)
	h.call("saveDocument", harness.Args{
		"path": "diary", "content": strings.Repeat("Dear diary. ", 3000) + "\n\nThe ship.",
	})
	mark := func(sensitive bool) {
		h.Run("", "call", "mark", fmt.Sprintf(`{"type":"document","id":"diary","sensitive":%t}`, sensitive))
	}
	s.during("Dear diary", func() {
		mark(true)
		s.during("Lentil", func() { mark(false) })
	})
	if h.Must("enrich"); s.received("The ship") != 1 {
		t.Error("the end of the document has no vector")
	}
}

func TestAnEmbedderThatCannotBeTrustedStoresNothing(t *testing.T) {
	var calls atomic.Uint64
	for name, c := range map[string]struct {
		reason string
		alter  func([]string, [][]float32)
	}{
		"reversed": {"out of order", func(_ []string, vectors [][]float32) { slices.Reverse(vectors) }},
		"random": {"different vectors for one text", func(_ []string, vectors [][]float32) {
			vectors[0] = toyVector("any", calls.Add(1))
		}},
		"constant": {"same vector", func(_ []string, vectors [][]float32) {
			copy(vectors, slices.Repeat(vectors[:1], len(vectors)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			h, s := served(t)
			s.answerWith(c.alter)
			expect(t, h.Run("", "enrich").Stderr, c.reason)
			expect(t, h.Must("status"), "0 of 3 items", c.reason)
		})
	}
}

func TestATextThatSpoilsAnAnswerWaitsForTheNextEnrich(t *testing.T) {
	h, s := served(t)
	s.answerWith(func(texts []string, vectors [][]float32) {
		if i := slices.IndexFunc(texts, func(text string) bool { return strings.HasPrefix(text, "Len") }); i >= 0 {
			vectors[i] = []float32{}
		}
	})
	expect(t, h.Must("enrich"), "Embedded 2 items.", "refused 1 item")
	s.interceptWith(nil)
	expect(t, h.Must("enrich"), "Embedded 1 item.", "3 of 3 items")
}

func TestAnEmbedderThatRefusesEveryBatchCostsNoItemItsTurn(t *testing.T) {
	h, s := served(t)
	h.Must("enrich")
	h.call("captureMessage", harness.Args{"content": "A ship"})
	s.interceptWith(func(w http.ResponseWriter, _ *http.Request, texts []string) bool {
		if len(texts) > 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return len(texts) > 1
	})
	expect(t, h.Run("", "enrich").Stderr, "HTTP 500")
	expect(t, h.Must("status"), "3 of 4 items")
}

func TestWeightsOverwrittenUnderAServerAreLoadedAgain(t *testing.T) {
	t.Parallel()
	folder := tinyEmbedder.Write(t)
	h := newHome(t, "MYCELIUM_EMBED_MODEL="+folder, "MYCELIUM_RERANK_MODEL=none")
	h.fill()
	h.Must("enrich")
	client := h.Stdio()
	search := func() string {
		return client.Call("searchMindscape", harness.Args{"query": paraphrase, "mode": "hybrid"})
	}
	expect(t, search(), "[message:car]")
	other := encodertest.Model{Seed: 1, Words: tinyEmbedder.Words}.Files()["model.safetensors"]
	if err := os.WriteFile(filepath.Join(folder, "model.safetensors"), other, 0o600); err != nil {
		t.Skipf("a mapped file cannot be overwritten here: %v", err)
	}
	// The server may have embedded everything again by now.
	if text := search(); !strings.Contains(text, "[message:car]") {
		expect(t, text, "keyword only")
	}
	h.Must("enrich")
	expect(t, search(), "[message:car]")
}

func TestATextThatBreaksTheConnectionHoldsUpNothing(t *testing.T) {
	h, s := served(t)
	s.interceptWith(func(_ http.ResponseWriter, _ *http.Request, texts []string) bool {
		if slices.Contains(texts, "Lentil soup tonight") {
			panic(http.ErrAbortHandler)
		}
		return false
	})
	expect(t, h.Must("enrich"), "Embedded 2 items.", "refused 1 item")
}

func TestATextThatBringsTheEmbedderDownHoldsUpNothing(t *testing.T) {
	h, s := served(t)
	var down atomic.Bool
	s.interceptWith(func(w http.ResponseWriter, _ *http.Request, texts []string) bool {
		if down.Load() || slices.Contains(texts, "Lentil soup tonight") {
			down.Store(true)
			w.WriteHeader(http.StatusBadGateway)
		}
		return down.Load()
	})
	for range 3 { // one run fails, the next finds the cause, and the third goes on without it
		down.Store(false)
		expect(t, h.Run("", "enrich").Stderr, "HTTP 502")
	}
	expect(t, h.Must("status"), "2 of 3 items")
}

func TestTheOwnersWordsAreEmbeddedFirst(t *testing.T) {
	h, s := served(t)
	var messages []harness.Args
	for i := range 100 {
		role := []string{"user", "assistant", "other"}[i%3]
		messages = append(messages, harness.Args{"content": fmt.Sprint("said by ", role, " ", i), "role": role})
	}
	h.call("importMessages", harness.Args{"messages": messages})
	expect(t, h.Must("enrich"), "103 of 103 items")
	s.change(func() {
		first := slices.IndexFunc(s.texts, func(text string) bool {
			return strings.Contains(text, "by assistant") || strings.Contains(text, "by other")
		})
		if late := strings.Join(s.texts[first:], "\n"); strings.Contains(late, "by user") ||
			strings.Contains(late, "Lentil") {
			t.Errorf("the owner's words waited among these:\n%s", late)
		}
	})
}
