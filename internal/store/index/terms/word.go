package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
	"golang.org/x/text/unicode/norm"
)

const (
	maxTermBytes   = 64      // a longer word is indexed by its start
	maxCachedWords = 1 << 15 // bounds a Scanner's memory to about 4 MB
)

// word is what one spelling reduces to.
type word struct {
	folded   string
	term     string
	class    Class
	spelling uint32
}

func (s *Scanner) word(raw string) word {
	if w, ok := s.words[raw]; ok {
		return w
	}
	if len(raw) > 4*maxTermBytes {
		return reduce(raw[:4*maxTermBytes])
	}
	if s.words == nil || len(s.words) >= maxCachedWords {
		s.words = make(map[string]word, 256)
	}
	raw = strings.Clone(raw) // or the cache would keep the whole text alive
	w := reduce(raw)
	s.spellings++
	w.spelling = s.spellings
	s.words[raw] = w
	return w
}

func reduce(raw string) word {
	folded := Fold(raw)
	if len(folded) > maxTermBytes {
		folded = strings.ToValidUTF8(folded[:maxTermBytes], "")
	}
	w := word{folded: folded, term: folded}
	first, _ := utf8.DecodeRuneInString(folded)
	switch {
	case stopWords[folded]:
		w.class = Stop
	case len(folded) == maxTermBytes:
	case first >= 'a' && first <= 'z':
		if regular, ok := irregularForms[folded]; ok {
			folded = regular
		}
		w.term = stem(english.Stem, folded)
	case unicode.Is(unicode.Cyrillic, first):
		w.term = stem(russian.Stem, folded)
	}
	return w
}

func stem(stemmer func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	stemmer(env)
	return env.Current()
}

// plainLetters spells the letters that Unicode does not decompose.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i", 'ς': "σ",
}

// Fold lowers the case of s and drops its accents.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	var b strings.Builder
	// Cyrillic short i is a letter of its own, which the stemmer needs.
	decomposed := strings.ReplaceAll(strings.ToLower(norm.NFKD.String(s)), "и\u0306", "й")
	for _, r := range decomposed {
		if plain, ok := plainLetters[r]; ok {
			b.WriteString(plain)
		} else if kindOf(r) != attached && r != utf8.RuneError {
			b.WriteRune(r)
		}
	}
	return b.String()
}
