package models

import (
	"context"
	"path/filepath"

	"mycelium/internal/encoder"
)

// inside is an embedder that runs in this process.
type inside struct{ *encoder.Model }

func (m *Models) loadEmbedder() (*Embedder, error) {
	model, err := m.load(m.embedName, false)
	if err != nil {
		return nil, err
	}
	return &Embedder{
		ID: filepath.Base(m.embedName) + digestMark + model.ID(), Dim: model.Dim(),
		English: readsOnlyEnglish(m.embedName), backend: inside{model},
	}, nil
}

func (m inside) embed(ctx context.Context, texts []string, task Task, threads int) ([][]float32, error) {
	if threads > 0 {
		ctx = encoder.WithThreads(ctx, threads)
	}
	if task == Query {
		return m.Embed(ctx, texts, encoder.Query)
	}
	return m.Embed(ctx, texts, encoder.Document)
}

// split cuts again any passage that has more tokens than the model reads.
func (m inside) split(text string) (spans []Span) {
	for _, piece := range splitBytes(text) {
		for _, part := range m.Passages(text[piece.Start:piece.End]) {
			spans = append(spans, Span{piece.Start + part.Start, piece.Start + part.End})
		}
	}
	return spans
}
