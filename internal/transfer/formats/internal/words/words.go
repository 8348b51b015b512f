// Package words has the small text functions that many formats need.
package words

import (
	"strconv"
	"strings"
	"unicode"

	"mycelium/internal/memory"
)

// OneLine turns line breaks and other control characters into spaces.
func OneLine(s string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(s, memory.IsControl), " "))
}

// IsBlank reports whether s holds only space.
func IsBlank(s string) bool { return strings.TrimSpace(s) == "" }

// Lookup maps each word of the lists to its key.
func Lookup[K comparable](lists map[K]string) map[string]K {
	keys := map[string]K{}
	for key, list := range lists {
		for word := range strings.FieldsSeq(list) {
			keys[word] = key
		}
	}
	return keys
}

// Keyword reduces a label to its letters and digits, in lower case.
func Keyword(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, label)
}

// Number reads digits that a pattern has matched. None is zero.
func Number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// ShortName makes text fit to be a name: one line, within the limit.
func ShortName(text string) string {
	text = OneLine(text)
	if len(text) > memory.MaxName {
		runes := []rune(text)
		text = string(runes[:min(len(runes), memory.MaxName)])
	}
	return text
}

// MaxPreamble is how many lines of a title may stand above a file's records.
const MaxPreamble = 10
