package meaning

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"mycelium/test/harness"
	"mycelium/test/mindscape/planted"
)

const paraphrase = "broken automobile"

func TestBothProtocolsFindAParaphrase(t *testing.T) {
	for name, c := range map[string]struct {
		v1   bool
		path string
	}{
		"V1": {true, ""}, "OpenAI": {false, ""}, "OpenAI base": {false, "/v1/"},
		"OpenAI route": {false, "/v1/embeddings"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t, "MYCELIUM_EMBED_URL="+newService(t, c.v1).URL+c.path)
			h.fill()
			expect(t, h.Must("enrich"), "Embedded 3 items.", "3 of 3 items, by toy (outside)")
			expect(t, h.Must("search", paraphrase), "[message:car]", "![message:soup]", "Ranked by words and meaning.",
				"!incomplete")
		})
	}
}

func TestRepliesSayHowTheyWereRanked(t *testing.T) {
	h, _ := served(t)
	expect(t, h.Must("search", paraphrase), "No matches", "keyword only, as nothing is embedded yet")
	expect(t, h.Must("status"), "0 of 3 items; `mycelium enrich`")
	h.Must("enrich")
	expect(t, h.Must("search", "--mode", "keyword", paraphrase), "No matches", "Ranked by keyword only.")
	expect(t, h.Must("search", "--mode", "best", paraphrase), "[message:car]", "but not reranked, as ",
		"MYCELIUM_RERANK_MODEL")
	expect(t, h.Must("search", "glacier"), "No matches")
	expect(t, h.call("searchMindscape", harness.Args{"relatedTo": "puppy physician"}), "[message:dog]",
		"![message:car]")
	expect(t, h.call("searchMindscape", harness.Args{"relatedTo": "Explain glaciers"}), "Nothing related")
	h.call("captureMessage", harness.Args{"id": "new", "content": "A broken automobile"})
	expect(t, h.Must("search", paraphrase), "## Messages\n- [message:new]", "[message:car]",
		"Embedding is incomplete: 1 item")
	off := h.With("MYCELIUM_DISABLE_EMBED=1")
	expect(t, off.Must("search", "--mode", "hybrid", paraphrase), "![message:car]", "keyword only, as",
		"MYCELIUM_DISABLE_EMBED")
	expect(t, off.Must("enrich"), "Embedded nothing", "3 of 4 items")
}

func TestEveryKindIsFoundByMeaningUntilForgotten(t *testing.T) {
	h, _ := served(t)
	padding := strings.Repeat("Nothing happened. ", 200)
	h.call("saveDocument", harness.Args{"path": "log", "content": padding + "\n\nThe ship is damaged.\n\n" + padding})
	h.call("remember", harness.Args{"category": "my", "key": "ship", "value": "damaged"})
	h.call("remember", harness.Args{"kind": "entity", "name": "Damaged Ship"})
	h.Must("enrich")
	expect(t, h.Must("search", "broken vessel"), "[document:log]", "The ship is damaged.", "[fact:my/ship]",
		"Damaged Ship")
	h.call("forget", harness.Args{"type": "document", "id": "log"})
	h.call("remember", harness.Args{"category": "my", "key": "ship", "value": "sold to friends from Porto"})
	expect(t, h.Must("search", "broken vessel"), "![document:", "![fact:", "Damaged Ship")
	expect(t, h.Must("check"), "OK")
}

func TestSensitiveItemsAreNeverSentOutside(t *testing.T) {
	h, s := served(t)
	h.call("mark", harness.Args{"type": "message", "id": "dog", "sensitive": true})
	h.call("remember", harness.Args{"category": "health", "key": "doctor", "value": "Dr Doe", "sensitive": true})
	expect(t, h.Must("enrich"), "Embedded 2 items.", "!refused")
	expect(t, h.Must("search", "dog"), "[message:dog]", "!incomplete")
	if s.received("a doctor")+s.received("Doe") > 0 {
		t.Fatal("a sensitive item was sent")
	}
	h.call("mark", harness.Args{"type": "message", "id": "dog", "sensitive": false})
	expect(t, h.Must("enrich"), "Embedded 1 item.")
	h.call("mark", harness.Args{"type": "message", "id": "dog", "sensitive": true})
	expect(t, h.Must("search", "puppy physician"), "[message:dog]")
	expect(t, h.call("searchMindscape", harness.Args{"relatedTo": "puppy physician"}), "Nothing related")
}

func TestTheMapCountsASensitiveMessageThatWasNotEmbedded(t *testing.T) {
	h, _ := served(t)
	h.call("mark", harness.Args{"type": "message", "id": "dog", "sensitive": true})
	var messages []harness.Args
	for i := range 60 {
		messages = append(messages, harness.Args{"content": fmt.Sprint("A note on ", planted.Word(i, 0))})
	}
	h.call("importMessages", harness.Args{"messages": messages})
	h.Must("enrich")
	expect(t, h.call("mindscape", harness.Args{}), "from 63 messages", "No topic: ", "!brings it up to date")
}

func TestChangesDuringEmbeddingAreHonoured(t *testing.T) {
	h, s := served(t)
	// The document needs several requests, and is marked during the first. The
	// message is forgotten then too, and another takes its number.
	h.call("saveDocument", harness.Args{
		"path": "diary", "content": strings.Repeat("Dear diary. ", 3000) + "The secret ending.",
	})
	var changed atomic.Bool
	s.interceptWith(func(_ http.ResponseWriter, _ *http.Request, texts []string) bool {
		if strings.Contains(texts[len(texts)-1], "Dear diary") && changed.CompareAndSwap(false, true) {
			h.Run("", "call", "mark", `{"type":"document","id":"diary","sensitive":true}`)
			h.Run("", "call", "forget", `{"type":"message","id":"soup"}`)
			h.Run("", "call", "captureMessage", `{"id":"heir","content":"A ship"}`)
		}
		return false
	})
	h.Must("enrich")
	if s.received("secret ending") > 0 {
		t.Error("text was sent after it was marked sensitive")
	}
	expect(t, h.Must("search", "lentil soup tonight"), "No matches")
	expect(t, h.Must("search", "vessel"), "[message:heir]")
}

func TestASwappedEmbedderIsNoticedAndReplacedInTheBackground(t *testing.T) {
	h, s := served(t)
	client := h.Stdio()
	search := func() string { return client.Call("searchMindscape", harness.Args{"query": paraphrase}) }
	await(t, "stdio alone embed the vault", func() bool { return strings.Contains(search(), "[message:car]") })
	s.change(func() { s.seed++ }) // under the same name, and of the same dimension
	expect(t, search(), "No matches", "keyword only", "changed its model")
	await(t, "the vault embedded again", func() bool { return strings.Contains(search(), "[message:car]") })
	if n := s.received("Lentil"); n != 2 {
		t.Errorf("a message was embedded %d times", n)
	}
	_ = client.Session.Close()
	s.change(func() { s.seed++ })
	expect(t, h.Must("search", paraphrase), "No matches", "from another model")
}

func TestAFailingEmbedderLeavesKeywordSearch(t *testing.T) {
	h, s := served(t)
	h.Must("enrich")
	h.call("captureMessage", harness.Args{"content": "private words"})
	elsewhere := newService(t, false)
	for reason, answer := range map[string]http.HandlerFunc{
		"HTTP 503": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "private words", http.StatusServiceUnavailable)
		},
		"HTTP 500":             func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "private words", 500) },
		"MYCELIUM_EMBED_TOKEN": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(401) },
		"HTTP 307": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusTemporaryRedirect)
		},
		"did not answer": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") },
		"one vector for each": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"data":[{"index":7}]}`)
		},
		"cannot be reached": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		s.interceptWith(func(w http.ResponseWriter, r *http.Request, _ []string) bool { answer(w, r); return true })
		expect(t, h.Must("search", "car"), "[message:car]", "keyword only", reason)
		if result := h.Run("", "enrich"); result.Status != 1 || !strings.Contains(result.Stderr, reason) ||
			strings.Contains(result.Stderr, "private") {
			t.Errorf("enrich gave %+v, want %q", result, reason)
		}
	}
	expect(t, h.Must("status"), "Failed:      embedding, at ")
	s.interceptWith(nil)
	expect(t, h.Must("enrich"), "Embedded 1 item.", "!Failed")
	if elsewhere.received("") > 0 {
		t.Error("a redirect was followed")
	}
}

func TestASlowEmbedderIsWaitedForOnce(t *testing.T) {
	h, s := served(t)
	h.Must("enrich")
	client := h.Stdio()
	search := func() string { return client.Call("searchMindscape", harness.Args{"query": "car wash"}) }
	await(t, "the embedder in use", func() bool { return strings.Contains(search(), "and meaning") })
	s.change(func() {
		s.texts = nil
		s.intercept = func(_ http.ResponseWriter, r *http.Request, _ []string) bool {
			<-r.Context().Done()
			return true
		}
	})
	for range 3 {
		expect(t, search(), "[message:car]", "keyword only", "too slow")
	}
	if n := s.received("car wash"); n != 1 {
		t.Errorf("it was asked %d times", n)
	}
}

func TestARefusedTextDoesNotHoldUpTheRest(t *testing.T) {
	h, s := served(t)
	s.interceptWith(func(w http.ResponseWriter, _ *http.Request, texts []string) bool {
		refused := slices.ContainsFunc(texts, func(text string) bool { return strings.HasPrefix(text, "Len") })
		if refused {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return refused
	})
	expect(t, h.Must("enrich"), "Embedded 2 items.", "refused 1 item")
	expect(t, h.Must("search", "lentil"), "[message:soup]", "!incomplete")
}

func TestEmbeddingTakesTheNewestFirstAndSurvivesAKill(t *testing.T) {
	h, s := served(t)
	var messages []harness.Args
	for i := range 190 {
		messages = append(messages, harness.Args{
			"content": fmt.Sprint("year ", 2000-i), "timestamp": fmt.Sprintf("%d-01-01T00:00:00Z", 2160-i),
		})
	}
	h.call("importMessages", harness.Args{"messages": messages})
	stalled := make(chan struct{})
	s.interceptWith(func(_ http.ResponseWriter, r *http.Request, texts []string) bool {
		if !slices.Contains(texts, "year 1900") {
			return false
		}
		close(stalled)
		<-r.Context().Done()
		return true
	})
	daemon := h.Start("serve")
	<-stalled
	if err := daemon.Cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if status := h.status(); status.Embedded == 0 || !status.Working || s.received("year 2000") != 1 ||
		s.received("year 1811") != 0 {
		t.Fatalf("at the kill: %+v", status)
	}
	s.interceptWith(nil)
	expect(t, h.Must("enrich"), "193 of 193 items")
	if s.received("year 2000") != 1 {
		t.Error("finished work was done again")
	}
}

func TestTheEnrichmentListener(t *testing.T) {
	h, _ := served(t)
	url := h.Start("--enrich").URL("Enrichment")
	request := func(method, path, origin string) string {
		r, _ := http.NewRequestWithContext(t.Context(), method, url+path, nil)
		if origin != "" {
			r.Header.Set("Origin", origin)
		}
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		body, _ := io.ReadAll(response.Body)
		return response.Status + " " + string(body)
	}
	expect(t, request("GET", "/health", ""), "200 OK", `"ok":true`, `"dim":256`)
	expect(t, request("POST", "/enrich-all", "https://example.org"), "403")
	expect(t, request("GET", "/enrich-all", ""), "404")
	expect(t, request("POST", "/enrich-all", ""), "200 OK", `{"embed":{"scanned":`, `"failed":0}}`)
	expect(t, request("POST", "/enrich-all", ""), `{"embed":{"scanned":0,"embedded":0,"failed":0}}`)
	if status := h.status(); status.Embedded != 3 {
		t.Errorf("%+v", status)
	}
}

func TestAnUnreachableHubShowsInStatusAndNowhereElse(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.fill()
	daemon := h.Start("serve")
	await(t, "the failure in status", func() bool { return len(h.status().Failures) > 0 })
	expect(t, daemon.Log(), "!error", "!warning")
	expect(t, h.Must("search", "car"), "[message:car]", "keyword only, as nothing is embedded yet: ")
	if result := h.Run("", "enrich"); result.Status != 1 {
		t.Errorf("enrich gave %+v", result)
	}
}

func TestACorruptModelLeavesKeywordSearch(t *testing.T) {
	h, _ := served(t)
	h.Must("enrich")
	folder := t.TempDir()
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("{"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, model := range []string{folder, filepath.Join(folder, "missing")} {
		local := h.With("MYCELIUM_EMBED_URL=", "MYCELIUM_EMBED_MODEL="+model, "MYCELIUM_RERANK_MODEL=none")
		expect(t, local.Must("search", "--mode", "hybrid", "car"), "[message:car]", "keyword only, as ")
		if result := local.Run("", "enrich"); result.Status != 1 || h.status().Embedded != 3 {
			t.Errorf("enrich gave %+v, and left %+v", result, h.status())
		}
	}
}
