// Package models supplies the embedder and the reranker that the settings name:
// it fetches them, loads them when first needed, and says why when it cannot.
package models

import (
	"context"
	"slices"
	"strings"

	"mycelium/internal/store/index/vectors"
	"mycelium/internal/store/vault"
)

// Task says what a text is embedded for.
type Task string

// The tasks, as V1's embed service spells them.
const (
	Query    Task = "query"
	Document Task = "document"
)

// Span is a stretch of a text, in bytes.
type Span struct{ Start, End int }

// backend makes unit vectors. One is nil for a text that the model refuses.
type backend interface {
	embed(ctx context.Context, texts []string, task Task, threads int) ([][]float32, error)
	split(text string) []Span
}

// Embedder turns texts into vectors. It is safe for concurrent use.
type Embedder struct {
	// ID tags its vectors.
	ID  string
	Dim int
	// Outside is set if texts leave this process.
	Outside bool
	// English is set if it is known to read no other language.
	English bool

	backend backend
	// witness is an outside embedder's vector for a fixed text. It tells apart
	// models that go by one name.
	witness []float32
}

// Embed returns a unit vector for each text, or nil for one that the model refuses.
// With threads at 0 it uses every core.
func (e *Embedder) Embed(ctx context.Context, texts []string, task Task, threads int) ([][]float32, error) {
	return e.backend.embed(ctx, texts, task, threads)
}

// Split cuts a text into the passages to embed.
func (e *Embedder) Split(text string) []Span {
	spans := e.backend.split(text)
	return spans[:min(len(spans), vault.MaxPassages)]
}

// Fills reports whether the vectors of a space are this embedder's.
func (e *Embedder) Fills(s vault.Space) bool {
	return identity(s.Model) == identity(e.ID) && len(s.Centre) == e.Dim &&
		(e.witness == nil || alike(e.witness, s.Witness))
}

// digestMark parts a model's name from the digest of its files, in an ID.
const digestMark = " #"

// identity leaves out a name that has a digest, since a folder can be renamed.
func identity(id string) string { return id[max(0, strings.LastIndex(id, digestMark)):] }

// alike allows for the rounding that differs between one model's runs.
func alike(a, b []float32) bool { return len(a) == len(b) && vectors.Dot(a, b) >= 0.99 }

// Labelled returns a passage as the models read it.
func Labelled(label, passage string) string {
	if label == "" {
		return passage
	}
	const longest = 120 // bytes, so that a title leaves room for the passage
	return clip(label, longest) + ": " + passage
}

// queryPassages bounds how much of a long query is read.
const queryPassages = 4

// EmbedQuery returns the unit vector of a query, or nil if the model refuses it.
// A long one is read at its two ends, where a pasted turn says what it wants.
func (e *Embedder) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	spans := splitBytes(text)
	if len(spans) > queryPassages {
		spans = slices.Delete(spans, queryPassages/2, len(spans)-queryPassages/2)
	}
	texts := make([]string, len(spans))
	for i, span := range spans {
		texts[i] = text[span.Start:span.End]
	}
	found, err := e.Embed(ctx, texts, Query, 0)
	sum := make([]float32, e.Dim)
	for _, vector := range found {
		for i, x := range vector {
			sum[i] += x
		}
	}
	if err != nil || !vectors.Normalise(sum) {
		return nil, err
	}
	return sum, nil
}
