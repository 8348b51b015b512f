// Package encodertest makes tiny models, and a hub that serves them, for tests.
package encodertest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The shape of every tiny model.
const (
	Dim       = 64
	MaxTokens = 64
	inner     = 80
	layers    = 2
)

// A Model describes a tiny BERT with random weights. Its layers are weak, so
// texts that share words get similar vectors. A reranker's scores mean nothing.
type Model struct {
	Seed     uint64 // models with different seeds have different weights
	Reranker bool

	// Each entry of Words is a word, or synonyms separated by spaces, which get
	// the same vector. They must be in lower case. Other words are spelled out.
	Words []string
}

// Write puts the model in a new temporary folder, and returns that.
func (m Model) Write(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	for name, data := range m.Files() {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

// Files returns the content of the model's files, by name.
func (m Model) Files() map[string][]byte {
	groups := slices.Concat([]string{"[PAD]", "[UNK]", "[CLS]", "[SEP]"}, m.Words)
	for _, r := range "abcdefghijklmnopqrstuvwxyz0123456789.,?!:'-" {
		groups = append(groups, string(r), "##"+string(r))
	}
	vocab := map[string]int{}
	for id, group := range groups {
		for word := range strings.FieldsSeq(group) {
			if _, taken := vocab[word]; !taken {
				vocab[word] = id
			}
		}
	}
	type object = map[string]any
	return map[string][]byte{
		"model.safetensors": m.weights(len(groups)),
		"config.json": marshal(object{
			"model_type": "bert", "hidden_size": Dim, "intermediate_size": inner, "num_hidden_layers": layers,
			"num_attention_heads": 4, "vocab_size": len(groups), "max_position_embeddings": MaxTokens,
		}),
		"tokenizer.json": marshal(object{
			"normalizer": object{
				"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "lowercase": true,
			},
			"pre_tokenizer":  object{"type": "BertPreTokenizer"},
			"post_processor": object{"type": "BertProcessing", "cls": []any{"[CLS]", 2}, "sep": []any{"[SEP]", 3}},
			"model": object{
				"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
				"max_input_chars_per_word": 100, "vocab": vocab,
			},
		}),
	}
}

func (m Model) weights(vocabulary int) []byte {
	random, tensors := rand.New(rand.NewPCG(m.Seed, 1)), map[string]Tensor{}
	add := func(name string, centre, spread float64, shape ...int) {
		count := 1
		for _, n := range shape {
			count *= n
		}
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(centre + spread*random.NormFloat64())
		}
		tensors[name] = Tensor{"F32", shape, values}
	}
	linear := func(name string, spread float64, rows, depth int) {
		add(name+".weight", 0, spread, rows, depth)
		add(name+".bias", 0, 0.01, rows)
	}
	norm := func(name string) {
		add(name+".LayerNorm.weight", 1, 0.05, Dim)
		add(name+".LayerNorm.bias", 0, 0.01, Dim)
	}
	add("embeddings.word_embeddings.weight", 0, 1, vocabulary, Dim)
	add("embeddings.position_embeddings.weight", 0, 0.05, MaxTokens, Dim)
	add("embeddings.token_type_embeddings.weight", 0, 0.05, 2, Dim)
	norm("embeddings")
	for i := range layers {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		linear(at+"attention.self.query", 0.15, Dim, Dim)
		linear(at+"attention.self.key", 0.15, Dim, Dim)
		linear(at+"attention.self.value", 0.06, Dim, Dim)
		linear(at+"attention.output.dense", 0.06, Dim, Dim)
		linear(at+"intermediate.dense", 0.06, inner, Dim)
		linear(at+"output.dense", 0.04, Dim, inner)
		norm(at + "attention.output")
		norm(at + "output")
	}
	if m.Reranker {
		linear("pooler.dense", 0.15, Dim, Dim)
		linear("classifier", 0.5, 1, Dim)
	}
	return Safetensors(tensors)
}

// A Tensor has Values of any slice type that encoding/binary can write.
type Tensor struct {
	Type   string
	Shape  []int
	Values any
}

// Safetensors returns the content of a weights file.
func Safetensors(tensors map[string]Tensor) []byte {
	var body []byte
	entries := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t, start := tensors[name], len(body)
		body = must(binary.Append(body, binary.LittleEndian, t.Values))
		entries[name] = map[string]any{"dtype": t.Type, "shape": t.Shape, "data_offsets": []int{start, len(body)}}
	}
	header := marshal(entries)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, body)
}

func marshal(v any) []byte { return must(json.Marshal(v)) }

func must(data []byte, err error) []byte {
	if err != nil {
		panic(err)
	}
	return data
}
