package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A splitter passes each word of a normalised text to emit. No word is empty.
type splitter func(text string, emit func(word string))

type splitterDef struct {
	Type      string         `json:"type"`
	Steps     []*splitterDef `json:"pretokenizers"`
	Mark      string         `json:"replacement"`
	AddPrefix *bool          `json:"add_prefix_space"`
	Prepend   string         `json:"prepend_scheme"`
	Split     *bool          `json:"split"`
}

func (d *splitterDef) build() (splitter, error) {
	if d == nil {
		return unsplit, nil
	}
	switch d.Type {
	case "BertPreTokenizer":
		return splitBert, nil
	case "WhitespaceSplit":
		return splitSpaces, nil
	case "Metaspace":
		if utf8.RuneCountInString(d.Mark) != 1 || d.Prepend == "first" {
			return nil, errors.New("this form of Metaspace is not supported")
		}
		return d.metaspace, nil
	case "Sequence":
		if len(d.Steps) > maxSteps || slices.ContainsFunc(d.Steps, func(s *splitterDef) bool {
			return s != nil && s.Steps != nil
		}) {
			return nil, fmt.Errorf("the pre-tokenizers must be a flat list of %d at most", maxSteps)
		}
		all := unsplit
		for _, def := range d.Steps {
			before := all
			step, err := def.build()
			if err != nil {
				return nil, err
			}
			all = func(text string, emit func(string)) { before(text, func(part string) { step(part, emit) }) }
		}
		return all, nil
	}
	return nil, fmt.Errorf("the pre-tokenizer %.30q is not supported", d.Type)
}

func unsplit(text string, emit func(string)) {
	if text != "" {
		emit(text)
	}
}

func splitSpaces(text string, emit func(string)) {
	for word := range strings.FieldsFuncSeq(text, unicode.IsSpace) {
		emit(word)
	}
}

// splitBert splits at spaces, and makes a word of each punctuation mark.
func splitBert(text string, emit func(string)) {
	splitSpaces(text, func(word string) {
		for i := strings.IndexFunc(word, isPunctuation); i >= 0; i = strings.IndexFunc(word, isPunctuation) {
			_, size := utf8.DecodeRuneInString(word[i:])
			unsplit(word[:i], emit)
			emit(word[i : i+size])
			word = word[i+size:]
		}
		unsplit(word, emit)
	})
}

// metaspace turns each space into a mark that begins a word.
func (d *splitterDef) metaspace(text string, emit func(string)) {
	if text == "" {
		return
	}
	text = strings.ReplaceAll(text, " ", d.Mark)
	if d.Prepend != "never" && (d.AddPrefix == nil || *d.AddPrefix) && !strings.HasPrefix(text, d.Mark) {
		text = d.Mark + text
	}
	for d.Split == nil || *d.Split {
		next := 1 + strings.Index(text[1:], d.Mark)
		if next == 0 {
			break
		}
		emit(text[:next])
		text = text[next:]
	}
	emit(text)
}
