// Package wishes finds the standing instructions and preferences in what a
// person has said to an assistant. It goes by their wording, and would rather
// miss one than take somebody else's words for theirs.
package wishes

import (
	"strings"
	"unicode/utf8"
)

// Strength says how plainly a sentence asks for something lasting.
type Strength int

// The strengths, weakest first.
const (
	Taste       Strength = iota + 1 // "I love jazz"
	Preference                      // "I prefer tea"
	Instruction                     // "Always answer in French"
)

// Wish is a sentence, or the part of one that says what is wished. A cut is marked with "…".
type Wish struct {
	Strength Strength
	Text     string
}

const (
	maxWishes = 12  // from one turn
	maxText   = 300 // bytes of a wish
	// longLead is the length from which the start of a sentence is about something else.
	longLead = 50
)

// Find returns the wishes in one turn. Most turns have none, and cost one look at their words.
func Find(turn string) (found []Wish) {
	if len(turn) > maxTurn || !hasCue(turn) {
		return nil
	}
	for _, sentence := range ownSentences(turn) {
		if wish, ok := judge(sentence); ok && len(found) < maxWishes {
			found = append(found, wish)
		}
	}
	if found != nil && holdsAText(turn) { // last, as it is the slowest test
		return nil
	}
	return found
}

// Key is the same for wishes that differ only in case, spacing or closing punctuation.
func Key(text string) string {
	return strings.Trim(strings.Join(strings.Fields(plain(text)), " "), ".!…, ")
}

func judge(sentence string) (Wish, bool) {
	if !hasCue(sentence) {
		return Wish{}, false
	}
	r, text := english(), plain(sentence)
	if r.isInstruction(text) {
		return Wish{Instruction, excerpt(sentence, 0, len(sentence))}, true
	}
	strength, at := Preference, r.preference.FindStringIndex(text)
	if at == nil {
		strength, at = Taste, r.taste.FindStringIndex(text)
	}
	if at == nil || r.notMeant.MatchString(text[:at[0]]) || r.passing.MatchString(text[at[1]:]) {
		return Wish{}, false
	}
	start, end := 0, len(sentence)
	if at[0] > longLead {
		start = at[0]
	}
	if request := r.request.FindStringIndex(text[at[1]:]); request != nil {
		end = at[1] + request[0]
	}
	return Wish{strength, excerpt(sentence, start, end)}, true
}

func excerpt(sentence string, start, end int) string {
	if end-start > maxText {
		end = start + maxText
		if space := strings.LastIndexByte(sentence[start:end], ' '); space > 0 {
			end = start + space
		}
		for !utf8.RuneStart(sentence[end]) {
			end--
		}
	}
	text := strings.TrimSpace(sentence[start:end])
	if start > 0 {
		text = "…" + text
	}
	if end < len(sentence) {
		text += "…"
	}
	return text
}

// plain puts ASCII letters in lower case. Offsets stay as they were.
func plain(text string) string {
	b := []byte(text)
	for i, c := range b {
		b[i] = lower(c)
	}
	return string(b)
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
