package encoder_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"mycelium/internal/encoder"
	"mycelium/internal/encoder/encodertest"
	"mycelium/internal/encoder/hub"
	"mycelium/internal/memory"
)

var (
	embedder = encodertest.Model{Words: []string{"dog hound", "tea", "train"}}
	reranker = encodertest.Model{Reranker: true}
)

func load(t *testing.T, folder string, options encoder.Options) *encoder.Model {
	t.Helper()
	m, err := encoder.Load(folder, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// outputs returns the vector of each text, or its score against a query.
func outputs(t *testing.T, m *encoder.Model, threads int, texts ...string) [][]float32 {
	t.Helper()
	ctx := encoder.WithThreads(t.Context(), threads)
	rows, err := m.Embed(ctx, texts, encoder.Document)
	if m.Reranks() {
		var scores []float32
		scores, err = m.Rerank(ctx, "tea?", texts)
		rows = slices.Collect(slices.Chunk(scores, 1))
	}
	if err != nil || len(rows) != len(texts) {
		t.Errorf("%d results for %d texts: %v", len(rows), len(texts), err)
	}
	return rows
}

func cosine(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func write(t *testing.T, folder, name, content string) {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, code memory.Code, says string) {
	t.Helper()
	if err == nil || memory.CodeOf(err) != code || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %v with %q", err, code, says)
	}
}

func randomTexts(count, longest int) []string {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{
		"dog", "tea", "train", "x", " ", " ", ". ", "\n\n", "é", "茶", "\xff", "\u200b",
	}
	texts := make([]string, count)
	for i := range texts {
		for range random.IntN(longest) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

func TestInt8FollowsFloat32(t *testing.T) {
	folder, texts := embedder.Write(t), randomTexts(10, 60)
	floats, rounded := load(t, folder, encoder.Options{}), load(t, folder, encoder.Options{Precision: encoder.Int8})
	if !strings.HasSuffix(floats.Engine(), "fp32") || !strings.HasSuffix(rounded.Engine(), "int8") ||
		floats.ID() != rounded.ID() {
		t.Errorf("%s has the id %s, and %s has %s", floats.Engine(), floats.ID(), rounded.Engine(), rounded.ID())
	}
	want := outputs(t, floats, 1, texts...)
	for i, got := range outputs(t, rounded, 1, texts...) {
		if c := cosine(got, want[i]); c < 0.999 || c > 1.0001 || slices.Equal(got, want[i]) {
			t.Errorf("the cosine is %g for %q", c, texts[i])
		}
	}
}

func TestResultsDependOnNeitherBatchNorThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	texts := randomTexts(24, 60)
	for _, model := range []encodertest.Model{embedder, reranker} {
		for _, precision := range []encoder.Precision{encoder.Float32, encoder.Int8} {
			m := load(t, model.Write(t), encoder.Options{Precision: precision})
			var alone [][]float32
			for _, text := range texts {
				alone = append(alone, outputs(t, m, 1, text)...)
			}
			var all sync.WaitGroup
			for _, c := range [][2]int{{1, 24}, {2, 24}, {4, 1}, {3, 5}, {2, 0}} {
				all.Go(func() {
					if threads, count := c[0], c[1]; !slices.EqualFunc(outputs(t, m, threads, texts[:count]...),
						alone[:count], slices.Equal) {
						t.Errorf("%s differs with %d texts on %d threads", m.Engine(), count, threads)
					}
				})
			}
			all.Wait()
		}
	}
}

func TestAFoldersSettingsAreFollowed(t *testing.T) {
	text := strings.Repeat("tea train ", 7) + "dog"
	plain := load(t, embedder.Write(t), encoder.Options{})
	with := func(file, content string) []float32 {
		folder := embedder.Write(t)
		write(t, folder, file, content)
		m := load(t, folder, encoder.Options{})
		if m.ID() == plain.ID() {
			t.Errorf("%s leaves the id as it was", content)
		}
		return outputs(t, m, 1, text)[0]
	}
	want := outputs(t, plain, 1, "hound "+text, strings.TrimSuffix(text, "dog"), "tea", text)
	if !slices.Equal(with(hub.PromptsFile, `{"prompts":{"document":"dog "}}`), want[0]) {
		t.Error("the prefix is not used")
	}
	if !slices.Equal(with(hub.LimitFile, "\uFEFF"+`{"max_seq_length":16}`), want[1]) {
		t.Error("the limit is not used")
	}
	if first := with(hub.PoolingFile, `{"pooling_mode_cls_token":true}`); cosine(first, want[3]) > 0.9 {
		t.Error("the pooling is not used")
	}
	if load(t, embedder.Write(t), encoder.Options{}).ID() != plain.ID() ||
		load(t, encodertest.Model{Seed: 1, Words: embedder.Words}.Write(t), encoder.Options{}).ID() == plain.ID() {
		t.Error("the id must follow the weights, and not the folder")
	}
}

func TestPassagesAreReadWholeAndLoseNothing(t *testing.T) {
	folder := embedder.Write(t)
	short, long := load(t, folder, encoder.Options{MaxTokens: 16}), load(t, folder, encoder.Options{})
	for _, text := range append(randomTexts(12, 120), " \n", strings.Repeat("x", 90)) {
		end, parts := 0, []string{}
		for _, p := range short.Passages(text) {
			if p.End <= p.Start || strings.TrimSpace(text[end:p.Start]) != "" {
				t.Fatalf("%v follows %d in %q", p, end, text)
			}
			end, parts = p.End, append(parts, text[p.Start:p.End])
		}
		if strings.TrimSpace(text[end:]) != "" ||
			!slices.EqualFunc(outputs(t, short, 1, parts...), outputs(t, long, 1, parts...), slices.Equal) {
			t.Errorf("part of %q goes unread in %q", text, parts)
		}
	}
	sentence := strings.Repeat("tea ", 9) + "dog."
	if got := short.Passages(sentence + " " + sentence); len(got) != 2 || got[0].End != len(sentence) {
		t.Errorf("two sentences are cut as %v", got)
	}
}

func TestUnusableFoldersNameTheCause(t *testing.T) {
	config := string(embedder.Files()[hub.ConfigFile])
	for _, c := range []struct {
		file, content string
		code          memory.Code
		says          string
	}{
		{hub.WeightsFile, "<html>", memory.Damaged, "no safetensors header"},
		{hub.ConfigFile, "{", memory.Unsupported, "config.json"},
		{hub.ConfigFile, strings.Replace(config, `"bert"`, `"mpnet"`, 1), memory.Unsupported, `"mpnet"`},
		{hub.ConfigFile, strings.Replace(config, `layers":2`, `layers":2000000000`, 1), memory.Unsupported,
			"lacks the tensor encoder.layer.2."},
		{hub.ConfigFile, strings.Replace(config, `hidden_size":64`, `hidden_size":1600000000`, 1), memory.Unsupported,
			"has the shape"},
		{hub.TokenizerFile, `{"model":{"type":"BPE"}}`, memory.Unsupported, `"BPE"`},
		{hub.ModulesFile, `[{"type":"sentence_transformers.models.Dense"}]`, memory.Unsupported, `"Dense"`},
		{hub.PoolingFile, `{"pooling_mode_max_tokens":true}`, memory.Unsupported, "pooling"},
		{hub.LimitFile, `{"max_seq_length":2}`, memory.Unsupported, "fewer than 16"},
	} {
		folder := embedder.Write(t)
		write(t, folder, c.file, c.content)
		_, err := encoder.Load(folder, encoder.Options{Precision: encoder.Int8})
		expectError(t, err, c.code, c.says)
	}
	_, err := encoder.Load(t.TempDir(), encoder.Options{})
	expectError(t, err, memory.NotFound, "has no model.safetensors")

	folder := embedder.Write(t)
	if err := os.Truncate(filepath.Join(folder, hub.TokenizerFile), hub.MaxSmallFile+1); err != nil {
		t.Fatal(err)
	}
	_, err = encoder.Load(folder, encoder.Options{})
	expectError(t, err, memory.Unsupported, "it is over")
}

func TestAFlippedBitInADownloadIsNoticed(t *testing.T) {
	server := httptest.NewServer(encodertest.Hub{"example/tiny": embedder.Files()})
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	dir := t.TempDir()
	for name, data := range embedder.Files() {
		folder, err := hub.Fetch(t.Context(), dir, "example/tiny", nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := load(t, folder, encoder.Options{}).Close(); err != nil {
			t.Fatal(err)
		}
		data[len(data)-3] ^= 1
		write(t, folder, name, string(data))
		_, err = encoder.Load(folder, encoder.Options{})
		expectError(t, err, memory.Damaged, name+" is not as it was downloaded")
	}
}

func TestBadWeightsGiveAnErrorAndNoVector(t *testing.T) {
	files := embedder.Files()
	weights := files[hub.WeightsFile]
	spoiled := bytes.Clone(weights)
	copy(spoiled[len(spoiled)-400:], []byte{0, 0, 0xc0, 0x7f}) // a NaN in the last matrix
	for _, precision := range []encoder.Precision{encoder.Float32, encoder.Int8} {
		folder := embedder.Write(t)
		write(t, folder, hub.WeightsFile, string(spoiled))
		_, err := load(t, folder, encoder.Options{Precision: precision}).Embed(t.Context(), []string{"tea"},
			encoder.Query)
		expectError(t, err, memory.Damaged, "not numbers")
	}

	folder := embedder.Write(t)
	m := load(t, folder, encoder.Options{})
	if err := os.Truncate(filepath.Join(folder, hub.WeightsFile), int64(len(weights)/2)); err != nil {
		t.Skipf("a mapped file cannot shrink here: %v", err)
	}
	_, err := m.Embed(t.Context(), []string{"tea"}, encoder.Query)
	expectError(t, err, memory.Damaged, "changed on disk")
}

func TestMisuse(t *testing.T) {
	m, texts := load(t, embedder.Write(t), encoder.Options{}), []string{"tea"}
	_, err := m.Rerank(t.Context(), "tea", texts)
	expectError(t, err, memory.Invalid, "not a reranker")
	_, err = load(t, reranker.Write(t), encoder.Options{}).Embed(t.Context(), texts, encoder.Query)
	expectError(t, err, memory.Invalid, "is a reranker")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = m.Embed(ctx, texts, encoder.Query); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	_, err = m.Embed(t.Context(), texts, encoder.Query)
	expectError(t, err, memory.Unavailable, "closed")
}
