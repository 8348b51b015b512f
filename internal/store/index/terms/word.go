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

// word returns what a spelling reduces to. The caller must not change it.
func (s *Scanner) word(raw string) *word {
	var short uint64 // the bytes of a short word, none of which is zero
	if len(raw) <= 8 {
		for i := range len(raw) {
			short = short<<8 | uint64(raw[i])
		}
		if w := s.shortWords[short]; w != nil {
			return w
		}
	} else if w := s.words[raw]; w != nil {
		return w
	} else if len(raw) > 4*maxTermBytes {
		return new(reduce(raw[:4*maxTermBytes]))
	}
	if s.words == nil || len(s.words)+len(s.shortWords) >= maxCachedWords {
		s.words, s.shortWords = map[string]*word{}, make(map[uint64]*word, 64)
	}
	raw = strings.Clone(raw) // or the cache would keep the whole text alive
	w := new(reduce(raw))
	s.spellings++
	if w.spelling = s.spellings; short != 0 {
		s.shortWords[short] = w
	} else {
		s.words[raw] = w
	}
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
