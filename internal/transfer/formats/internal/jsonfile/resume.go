package jsonfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/transfer/importer"
)

// maxResumes is how many invalid records of one file are stepped over.
const maxResumes = 100

// resume steps over the element of an array that the decoder has found invalid,
// and reports it as lost. It returns the fault if reading cannot go on.
//
// A decoder cannot continue after a fault. So a new one is given the brackets
// that were open, a stand-in for the element, and the rest of the file.
func (w *Walker) resume(fault error) error {
	_, invalid := errors.AsType[*jsontext.SyntacticError](fault)
	if kind, _ := w.dec.StackIndex(w.dec.StackDepth()); !invalid || kind != '[' || w.resumes == maxResumes {
		return fault
	}
	opening, tokens := "", 1
	for depth := 1; depth <= w.dec.StackDepth(); depth++ {
		if kind, _ := w.dec.StackIndex(depth); kind == '[' {
			opening, tokens = opening+"[", tokens+1
		} else {
			opening, tokens = opening+`{"":`, tokens+2
		}
	}
	opening += `""`
	rest := bufio.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(w.dec.UnreadBuffer())), w.source))
	length, ok := skipElement(rest)
	if !ok {
		return fault
	}
	w.Out.Lose(w.place, w.explain(fault))
	w.resumes++
	w.shift += w.dec.InputOffset() + length - int64(len(opening))
	w.start(io.MultiReader(strings.NewReader(opening), rest))
	for range tokens {
		if _, err := w.dec.ReadToken(); err != nil {
			return err
		}
	}
	return nil
}

// skipElement reads up to the comma or bracket that ends an element, going by
// brackets and quotes alone. It returns false if the file ends first.
func skipElement(r *bufio.Reader) (length int64, ok bool) {
	var begun, quoted, escaped bool
	for depth := 0; ; length++ {
		c, err := r.ReadByte()
		switch {
		case err != nil:
			return length, false
		case escaped:
			escaped = false
		case quoted || c == '"':
			quoted, escaped = quoted != (c == '"'), c == '\\'
		case depth == 0 && (c == ']' || c == ',' && begun):
			return length, r.UnreadByte() == nil
		case c == '{' || c == '[':
			depth++
		case (c == '}' || c == ']') && depth > 0:
			depth--
		}
		begun = begun || c > ' '
	}
}

// explain is [importer.Explain], with a fault's offset counted from the start of the file.
func (w *Walker) explain(fault error) string {
	if e, ok := errors.AsType[*jsontext.SyntacticError](fault); ok {
		e.ByteOffset += w.shift
	}
	return importer.Explain(fault)
}
