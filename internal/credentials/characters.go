package credentials

import "strings"

// An alphabet is a set of ASCII characters.
type alphabet uint8

const (
	lower alphabet = 1 << iota
	upper
	digit
	joiner     // - and _
	dot        // . and ~
	base64Sign // +, / and =
	symbol     // The signs that people put in passwords and that seldom end a value.
	blank      // Space and tab.

	letter       = lower | upper
	alphanumeric = letter | digit
	urlSafe      = alphanumeric | joiner
	dotted       = urlSafe | dot
	base64       = alphanumeric | base64Sign
	anyToken     = dotted | base64Sign
)

var alphabetOf = func() (table [256]alphabet) {
	for set, members := range map[alphabet]string{
		lower: "abcdefghijklmnopqrstuvwxyz", upper: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", digit: "0123456789",
		joiner: "-_", dot: ".~", base64Sign: "+/=", symbol: "!@#$%^&*?", blank: " \t",
	} {
		for i := range len(members) {
			table[members[i]] = set
		}
	}
	return table
}()

func is(c byte, set alphabet) bool { return alphabetOf[c]&set != 0 }

// skip returns the first position from i on whose character is not in set.
func skip(text string, i int, set alphabet) int {
	for i < len(text) && is(text[i], set) {
		i++
	}
	return i
}

// window cuts text off at the lookahead from position i.
func window(text string, i int) string { return text[:min(len(text), i+lookahead)] }

func has(s string, set alphabet) bool {
	for i := range len(s) {
		if is(s[i], set) {
			return true
		}
	}
	return false
}

// containsAny reports whether s holds one of the words, in any letter case.
func containsAny(s string, words ...string) bool {
	for _, word := range words {
		for i := 0; i+len(word) <= len(s); i++ {
			if s[i]|0x20 == word[0]|0x20 && strings.EqualFold(s[i:i+len(word)], word) {
				return true
			}
		}
	}
	return false
}

// placeholder reports whether s stands in for a secret, as in a manual.
func placeholder(s string) bool {
	return containsAny(s, "xxxxx", "*****", "example", "placeholder", "redacted", "changeme", "your_", "your-", "...")
}

// madeOfWords reports whether s is words and short numbers with signs between
// them, as names in code and in file systems are.
func madeOfWords(s string) bool {
	for i := 0; i < len(s); i++ {
		end := skip(s, i, alphanumeric)
		piece := s[i:end]
		word := len(piece) <= 15 && !has(piece, digit) && (!has(piece, lower) || !has(piece[1:], upper))
		if len(piece) > 4 && !word {
			return false
		}
		i = end
	}
	return true
}

// random reports whether s changes between digits, small letters and capitals
// as often as generated keys do. Names such as base64EncodedValue do not.
func random(s string) bool {
	changes, inWords := 0, 0
	for i := 0; i < len(s); i++ {
		end := skip(s, i, lower)
		if end-i >= 4 {
			inWords += end - i
		}
		i = end
	}
	if inWords*2 > len(s) && has(s, upper) {
		return false
	}
	for i := 1; i < len(s); i++ {
		a, b := alphabetOf[s[i-1]]&alphanumeric, alphabetOf[s[i]]&alphanumeric
		if a != 0 && b != 0 && a != b && (a != upper || b != lower) {
			changes++
		}
	}
	return changes*5 >= len(s) && has(s, digit) && !madeOfWords(s)
}
