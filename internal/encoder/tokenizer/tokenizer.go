// Package tokenizer turns text into token ids as Hugging Face's tokenizers
// library does, for the WordPiece and Unigram models of BERT-shaped encoders.
package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Limits on a tokenizer.json, well beyond any published one, that keep the work
// on a text in proportion to its length.
const (
	maxSteps   = 8    // in a sequence of normalizers or of pre-tokenizers
	maxMarkers = 8    // around a text or a pair
	maxAdded   = 4096 // added tokens
	maxPiece   = 256  // bytes in a token, a pattern or a replacement, and characters in a WordPiece word
	maxGrowth  = 64   // times its length that normalizers may make a text
)

// A Tokenizer is safe for concurrent use.
type Tokenizer struct {
	raw, normalized addedTokens // found before and after normalisation
	normalize       func(string) string
	split           splitter
	model           model
	single, pair    template
}

// A model appends the ids of one word.
type model interface {
	encode(ids []int32, word string) []int32
}

// Parse reads the content of a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var file struct {
		Added      []addedToken   `json:"added_tokens"`
		Normalizer *normalizerDef `json:"normalizer"`
		Splitter   *splitterDef   `json:"pre_tokenizer"`
		Template   templateDef    `json:"post_processor"`
		Model      modelDef       `json:"model"`
	}
	err := json.Unmarshal(data, &file)
	if err != nil {
		return nil, err
	}
	if len(file.Added) > maxAdded || slices.ContainsFunc(file.Added, func(a addedToken) bool {
		return len(a.Content) > maxPiece
	}) {
		return nil, fmt.Errorf("it may add %d tokens of %d bytes at most", maxAdded, maxPiece)
	}
	t := new(Tokenizer)
	if t.model, err = file.Model.build(); err != nil {
		return nil, err
	}
	if t.normalize, err = file.Normalizer.build(); err != nil {
		return nil, err
	}
	if t.split, err = file.Splitter.build(); err != nil {
		return nil, err
	}
	if t.single, t.pair, err = file.Template.build(); err != nil {
		return nil, err
	}
	for _, token := range file.Added {
		list := &t.raw
		if token.Normalized {
			list, token.Content = &t.normalized, t.normalize(token.Content)
		}
		if token.SingleWord {
			return nil, errors.New("added tokens with single_word are not supported")
		}
		list.add(token)
	}
	return t, nil
}

type modelDef struct {
	Type      string          `json:"type"`
	Vocab     json.RawMessage `json:"vocab"`
	Unknown   string          `json:"unk_token"`
	UnknownID *int32          `json:"unk_id"`
	Prefix    string          `json:"continuing_subword_prefix"`
	MaxChars  int             `json:"max_input_chars_per_word"`
	Bytes     bool            `json:"byte_fallback"`
}

// build tells the model by its fields where an older file names no type.
func (d modelDef) build() (model, error) {
	switch {
	case d.Bytes:
		return nil, errors.New("byte_fallback is not supported")
	case d.Type == "WordPiece", d.Type == "" && d.MaxChars > 0:
		return newWordPiece(d)
	case d.Type == "Unigram", d.Type == "" && d.UnknownID != nil:
		return newUnigram(d)
	}
	return nil, fmt.Errorf("the model is %.30q, not WordPiece or Unigram", d.Type)
}

// Tokens returns the first limit ids of text, without the markers around it.
// It reads little more of a long text than it needs.
func (t *Tokenizer) Tokens(text string, limit int) []int32 {
	const margin = 128 // tokens that a cut in the middle of a word may disturb
	for size := 8 * (int64(limit) + margin); ; size *= 4 {
		ids := t.all(text[:min(size, int64(len(text)))])
		if size >= int64(len(text)) || len(ids)-margin >= limit {
			return ids[:min(limit, len(ids))]
		}
	}
}

func (t *Tokenizer) all(text string) []int32 {
	return t.raw.around(nil, strings.ToValidUTF8(text, "\uFFFD"), func(ids []int32, part string) []int32 {
		return t.normalized.around(ids, t.normalize(part), func(ids []int32, part string) []int32 {
			t.split(part, func(word string) { ids = t.model.encode(ids, word) })
			return ids
		})
	})
}
