package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// unigram covers a word with the pieces whose scores add up highest.
type unigram struct {
	ids          map[string]int32
	scores       []float64
	longest      int // bytes in a piece
	unknown      int32
	unknownScore float64
}

func newUnigram(d modelDef) (model, error) {
	var vocab [][2]any
	if err := json.Unmarshal(d.Vocab, &vocab); err != nil {
		return nil, err
	}
	if d.UnknownID == nil || *d.UnknownID < 0 || int(*d.UnknownID) >= len(vocab) || len(vocab) > math.MaxInt32 {
		return nil, errors.New("the vocabulary lacks its unk_id")
	}
	u := &unigram{ids: make(map[string]int32, len(vocab)), scores: make([]float64, len(vocab)), unknown: *d.UnknownID}
	for id, entry := range vocab {
		piece, isText := entry[0].(string)
		score, isNumber := entry[1].(float64)
		if !isText || !isNumber {
			return nil, errors.New("the vocabulary must pair each piece with a score")
		}
		u.ids[piece], u.scores[id], u.longest = int32(id), score, max(u.longest, len(piece))
	}
	if u.longest > maxPiece {
		return nil, fmt.Errorf("a piece of the vocabulary is over %d bytes", maxPiece)
	}
	u.unknownScore = slices.Min(u.scores) - 10
	return u, nil
}

func (u *unigram) encode(ids []int32, word string) []int32 {
	// best[i] is the last piece of the best cover of word[:i].
	type cover struct {
		score float64
		size  int
		id    int32
	}
	best := make([]cover, len(word)+1)
	offer := func(start, end int, id int32, score float64) {
		if score += best[start].score; best[end].size == 0 || score > best[end].score {
			best[end] = cover{score, end - start, id}
		}
	}
	for start := range word {
		_, size := utf8.DecodeRuneInString(word[start:])
		for end := start + size; end <= min(len(word), start+max(size, u.longest)); end++ {
			if end > start+size && end < len(word) && !utf8.RuneStart(word[end]) {
				continue
			}
			if id, ok := u.ids[word[start:end]]; ok {
				offer(start, end, id, u.scores[id])
			} else if end == start+size {
				offer(start, end, u.unknown, u.unknownScore)
			}
		}
	}
	before := len(ids)
	for end := len(word); end > 0; end -= best[end].size {
		// A run of unknown characters is one token.
		if id := best[end].id; id != u.unknown || len(ids) == before || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[before:])
	return ids
}
