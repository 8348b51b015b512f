// Package encoder turns text into vectors, and scores passages against a query,
// with a BERT model that runs in this process.
package encoder

import (
	"context"
	"math"
	"runtime"
	"strings"
	"sync"

	"mycelium/internal/encoder/bert"
	"mycelium/internal/encoder/safetensors"
	"mycelium/internal/encoder/tokenizer"
	"mycelium/internal/memory"
)

// A Task says what a text is for. Some models want the two marked differently.
type Task int

// The tasks.
const (
	Query Task = iota
	Document
)

// A Model is an embedder or a reranker. It is safe for concurrent use.
type Model struct {
	folder, id string
	behaviour
	threads   int
	engine    string
	tokenizer *tokenizer.Tokenizer
	network   *bert.Network

	open sync.RWMutex
	file *safetensors.File // nil once closed
}

// ID names the vectors that the model makes. It changes with the weights, the
// tokenizer, the pooling, the prefixes and the token limit, and not with the
// folder, the precision or the processor.
func (m *Model) ID() string { return m.id }

// Dim returns the length of a vector.
func (m *Model) Dim() int { return m.network.Hidden }

// MaxTokens returns how many tokens of a text, or of a query and a passage, are read.
func (m *Model) MaxTokens() int { return m.Limit }

// Reranks reports whether the model is for [Model.Rerank] rather than [Model.Embed].
func (m *Model) Reranks() bool { return m.network.Scores() }

// Engine names the kernels and the precision in use, such as "avx2 int8".
func (m *Model) Engine() string { return m.engine }

type threadsKey struct{}

// WithThreads limits the calls made with the returned context to n threads
// each, in place of [Options.Threads].
func WithThreads(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, threadsKey{}, n)
}

// Embed returns a unit vector for each text, the same however texts are batched.
// It ignores what is past the token limit: see [Model.Passages].
func (m *Model) Embed(ctx context.Context, texts []string, task Task) ([][]float32, error) {
	if m.Reranks() {
		return nil, memory.Errorf(memory.Invalid,
			"the model in %s is a reranker, and makes no vectors: choose an embedding model", m.folder)
	}
	vectors, err := m.run(ctx, texts, func(text string) tokenizer.Sequence {
		return m.tokenizer.Encode(m.prepare(m.Prefixes[task], text), m.Limit)
	})
	for _, v := range vectors {
		var squares float64
		for _, x := range v {
			squares += float64(x) * float64(x)
		}
		scale := float32(1 / max(math.Sqrt(squares), 1e-12))
		for i := range v {
			v[i] *= scale
		}
	}
	return vectors, err
}

// Rerank scores how well each passage answers query. A score is a logit: higher
// is better, and above zero the model takes the passage to be relevant.
func (m *Model) Rerank(ctx context.Context, query string, passages []string) ([]float32, error) {
	if !m.Reranks() {
		return nil, memory.Errorf(memory.Invalid, "the model in %s is not a reranker: choose a cross-encoder", m.folder)
	}
	results, err := m.run(ctx, passages, func(passage string) tokenizer.Sequence {
		return m.tokenizer.EncodePair(m.prepare("", query), m.prepare("", passage), m.Limit)
	})
	if err != nil {
		return nil, err
	}
	scores := make([]float32, len(results))
	for i, result := range results {
		scores[i] = result[0]
	}
	return scores, nil
}

func (m *Model) prepare(prefix, text string) string {
	if text = strings.TrimSpace(prefix + text); m.Lowercase {
		return strings.ToLower(text)
	}
	return text
}

func (m *Model) run(ctx context.Context, texts []string, encode func(string) tokenizer.Sequence) ([][]float32, error) {
	m.open.RLock()
	defer m.open.RUnlock()
	if m.file == nil {
		return nil, memory.Errorf(memory.Unavailable, "the model in %s is closed", m.folder)
	}
	sequences := make([]tokenizer.Sequence, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		sequences[i] = encode(text)
	}
	threads, _ := ctx.Value(threadsKey{}).(int)
	if threads < 1 {
		threads = m.threads
	}
	results, err := m.network.Run(ctx, sequences, m.Output, min(threads, runtime.GOMAXPROCS(0)))
	if m.file.Changed() { // they may be the work of two models
		results, err = nil, bert.ErrChanged
	}
	if err != nil && ctx.Err() == nil {
		return nil, damaged(m.folder, err)
	}
	return results, err
}

// Stale reports whether the weights have been overwritten since they were loaded.
// Calls then fail, and the model must be loaded again.
func (m *Model) Stale() bool {
	m.open.RLock()
	defer m.open.RUnlock()
	return m.file != nil && m.file.Changed()
}

// Close waits for the calls in progress and frees the weights. Later calls fail.
func (m *Model) Close() error {
	m.open.Lock()
	defer m.open.Unlock()
	file := m.file
	if m.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
