package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// wordPiece covers a word with the longest known piece, again and again.
type wordPiece struct {
	first, later map[string]int32 // pieces that begin a word, and that go on with one
	unknown      int32
	maxChars     int
}

func newWordPiece(d modelDef) (model, error) {
	if d.MaxChars < 1 || d.MaxChars > maxPiece {
		return nil, fmt.Errorf("max_input_chars_per_word must be from 1 to %d", maxPiece)
	}
	w := &wordPiece{later: map[string]int32{}, maxChars: d.MaxChars}
	if err := json.Unmarshal(d.Vocab, &w.first); err != nil {
		return nil, err
	}
	for piece, id := range w.first {
		if rest, ok := strings.CutPrefix(piece, d.Prefix); ok {
			w.later[rest] = id
		}
	}
	var ok bool
	if w.unknown, ok = w.first[d.Unknown]; !ok {
		return nil, errors.New("the vocabulary lacks its unk_token")
	}
	return w, nil
}

func (w *wordPiece) encode(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > w.maxChars {
		return append(ids, w.unknown)
	}
	before := len(ids)
	for pieces := w.first; word != ""; pieces = w.later {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := pieces[word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], w.unknown)
		}
		word = word[end:]
	}
	return ids
}
