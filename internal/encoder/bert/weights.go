package bert

import (
	"fmt"
	"strings"
	"sync"

	"mycelium/internal/encoder/kernel"
	"mycelium/internal/encoder/safetensors"
)

// A Network is safe for concurrent use, while its file is open.
type Network struct {
	Config
	kernels *kernel.Set

	// The tables of words and positions stay on disk: a text needs few of their rows.
	words, positions safetensors.Tensor
	segments         []float32
	inputNorm        norm
	layers           []*layer
	pooler, scorer   *linear // nil unless the network scores pairs

	passes sync.Pool
}

type layer struct {
	query, key, value, mix, up, down *linear
	mixNorm, downNorm                norm
}

type norm struct {
	gain, bias []float32
	reader     *linear // the matrix that takes its result, if any does
}

// A linear holds its weights as floats or as bytes.
type linear struct {
	weights      safetensors.Tensor
	bias, floats []float32
	bytes        *kernel.Matrix8
	exact        [kernel.Exact]int // the largest features of its input
}

// Load finds a network's weights in file, and uses them in place.
func Load(c Config, file *safetensors.File, kernels *kernel.Set) (*Network, error) {
	l := &loader{file: file}
	base := ""
	for _, prefix := range []string{"bert.", "roberta."} {
		if file.Has(prefix + "embeddings.word_embeddings.weight") {
			base = prefix
		}
	}
	n := &Network{
		Config: c, kernels: kernels,
		words:     l.tensor(base+"embeddings.word_embeddings.weight", c.Vocabulary, c.Hidden),
		positions: l.tensor(base+"embeddings.position_embeddings.weight", c.Positions, c.Hidden),
		segments:  l.copied(base+"embeddings.token_type_embeddings.weight", c.Segments, c.Hidden),
		inputNorm: l.norm(base+"embeddings", c.Hidden),
	}
	for i := 0; i < c.Layers && l.err == nil; i++ {
		at := fmt.Sprintf("%sencoder.layer.%d.", base, i)
		n.layers = append(n.layers, &layer{
			query:    l.linear(at+"attention.self.query", c.Hidden, c.Hidden),
			key:      l.linear(at+"attention.self.key", c.Hidden, c.Hidden),
			value:    l.linear(at+"attention.self.value", c.Hidden, c.Hidden),
			mix:      l.linear(at+"attention.output.dense", c.Hidden, c.Hidden),
			up:       l.linear(at+"intermediate.dense", c.Inner, c.Hidden),
			down:     l.linear(at+"output.dense", c.Hidden, c.Inner),
			mixNorm:  l.norm(at+"attention.output", c.Hidden),
			downNorm: l.norm(at+"output", c.Hidden),
		})
	}
	for scorer, pooler := range map[string]string{"classifier": base + "pooler.dense",
		"classifier.out_proj": "classifier.dense"} {
		if file.Has(scorer + ".weight") {
			n.pooler, n.scorer = l.linear(pooler, c.Hidden, c.Hidden), l.linear(scorer, 1, c.Hidden)
		}
	}
	before := &n.inputNorm
	for _, layer := range n.layers {
		before.reader, layer.mixNorm.reader = layer.query, layer.up
		before = &layer.downNorm
	}
	return n, l.err
}

// Scores reports whether the network is a cross-encoder, with a [Score] to give.
func (n *Network) Scores() bool { return n.scorer != nil }

// A loader keeps its first error, and does nothing after it.
type loader struct {
	file *safetensors.File
	err  error
}

func (l *loader) tensor(name string, shape ...int) (t safetensors.Tensor) {
	if !l.file.Has(name) {
		// Checkpoints converted from TensorFlow keep its names.
		if old := strings.NewReplacer("Norm.weight", "Norm.gamma", "Norm.bias",
			"Norm.beta").Replace(name); l.file.Has(old) {
			name = old
		}
	}
	if l.err == nil {
		t, l.err = l.file.Tensor(name, shape...)
	}
	return t
}

// copied reads a small tensor, which through the map would make its neighbours resident.
func (l *loader) copied(name string, shape ...int) []float32 {
	t, count := l.tensor(name, shape...), 1
	if l.err != nil {
		return nil
	}
	for _, n := range shape {
		count *= n
	}
	all := make([]float32, count)
	l.err = t.Read(all, 0)
	return all
}

func (l *loader) norm(name string, size int) norm {
	return norm{gain: l.copied(name+".LayerNorm.weight", size), bias: l.copied(name+".LayerNorm.bias", size)}
}

func (l *loader) linear(name string, rows, depth int) *linear {
	m := &linear{weights: l.tensor(name+".weight", rows, depth), bias: l.copied(name+".bias", rows)}
	if l.err == nil {
		m.floats, l.err = m.weights.Floats()
	}
	return m
}
