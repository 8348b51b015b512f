package search

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	"mycelium/internal/store/index"
	"mycelium/internal/store/index/terms"
)

// Query is what to look for.
type Query struct {
	text    string
	subject string // what the models read: the text, less a date
	terms   []index.Term
	spelled []string   // the text's terms in order, stop words too
	phrases [][]string // runs of terms that an item must hold
	topics  int        // how many separate words carry its meaning
	period  period     // that the text names, if any
	// onlyPeriod is set if the text names a time and no subject.
	onlyPeriod bool
	order      Sort // in which the text asks for its answers, if any
	typed      []typedWord
	unknown    map[string]bool // for the term of each, whether no visible item holds it
	respelled  []string
	related    *relation // set when looking for relatives of a text
	meaning    *meaning  // set by [Searcher.Prepare]
	ranking    Ranking
}

// Weights of the terms that only hint at a match.
const (
	partWeight     = 0.3  // part of a camelCase word; one Han character of a sentence; a word of a date
	fillerWeight   = 0.05 // a stop word or single character inside a phrase
	sentenceLength = 4    // an unspaced run this long is taken for several words
)

// spareScanner keeps the words that it has stemmed. A pool would lose them to every collection.
var spareScanner atomic.Pointer[terms.Scanner]

func scan(text string, emit func(terms.Token)) { scanFor(nil, text, emit) }

// scanFor is scan with a sieve, which may be nil.
func scanFor(only *terms.Sieve, text string, emit func(terms.Token)) {
	s := spareScanner.Swap(nil)
	if s == nil {
		s = new(terms.Scanner)
	}
	defer spareScanner.Store(s)
	s.Only = only
	s.Scan(text, emit)
}

func tokensOf(text string) []terms.Token {
	var tokens []terms.Token
	scan(text, func(t terms.Token) { tokens = append(tokens, t) })
	return tokens
}

var plainQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`)

// Parse reads a query. Any text is valid: double quotes mark phrases, and all
// other punctuation only separates or joins words. Dates are read as of now.
func Parse(text string, now time.Time) *Query {
	q := &Query{text: text, subject: text, ranking: Ranking{Mode: Keyword}}
	var undated string
	q.period, undated = periodIn(text, now)
	if q.order, undated = orderIn(undated); q.period.named() {
		q.order = ""
	}
	position := map[string]int{}
	add := func(term string, weight float64, required bool) {
		i, seen := position[term]
		if !seen {
			i, position[term] = len(q.terms), len(q.terms)
			q.terms = append(q.terms, index.Term{Text: term})
		}
		q.terms[i].Weight = max(q.terms[i].Weight, weight)
		q.terms[i].Required = q.terms[i].Required || required
	}
	parts := strings.Split(plainQuotes.Replace(text), `"`)
	for i, part := range parts {
		quoted := i%2 == 1 && i < len(parts)-1
		tokens := tokensOf(part)
		start := len(q.spelled)
		for j, weight := range weigh(part, tokens) {
			t := tokens[j]
			if t.Spells() {
				q.spelled = append(q.spelled, t.Term)
			}
			if t.Class == terms.Word && !quoted {
				q.typed = append(q.typed, typedWord{
					term: t.Term, folded: terms.Fold(part[t.Start:t.End]),
					unfinished: i == len(parts)-1 && t.End == len(part), isName: isName(part, t),
				})
			}
			if required := quoted && t.Spells(); required || weight > 0 {
				add(t.Term, max(weight, fillerWeight), required)
			}
		}
		if quoted && len(q.spelled) > start {
			q.phrases = append(q.phrases, q.spelled[start:])
		}
		q.topics += topicsIn(tokens)
	}
	if undated != text {
		q.setTimeAside(undated)
	}
	for i, term := range q.terms {
		if !term.Required {
			q.terms[i].Also = terms.AttachedForms(term.Text)
		}
	}
	if len(q.terms) == 0 {
		for _, stop := range q.spelled {
			add(stop, 1, false)
		}
	}
	return q
}

// idleTerms are the verbs of a question such as "What happened yesterday?".
var idleTerms = sync.OnceValue(func() map[string]bool {
	return termSet(`anything ask chat conversation discuss everything go happen mention message note recap remind say
		show summarise summarize summary talk tell thing think work write`)
})

// setTimeAside makes the words that name a time count for little, unless they are
// all that the query says: what was written last March rarely holds "March".
func (q *Query) setTimeAside(undated string) {
	tokens := tokensOf(undated)
	if q.period.named() && q.phrases == nil {
		// A date in figures, alone, is looked for as written.
		asWritten := len(tokens) == 0 && strings.ContainsFunc(q.text, unicode.IsDigit) &&
			!strings.Contains(q.text, " ago")
		q.onlyPeriod = !asWritten && !slices.ContainsFunc(tokens, func(t terms.Token) bool {
			return t.Class != terms.Stop && !idleTerms()[t.Term]
		})
	}
	if topicsIn(tokens) == 0 {
		return
	}
	q.subject = undated
	for i, term := range q.terms {
		if !slices.ContainsFunc(tokens, func(t terms.Token) bool { return t.Term == term.Text }) {
			q.terms[i].Weight = min(term.Weight, partWeight)
		}
	}
}

// weigh returns how much each token of text counts, which may be not at all.
func weigh(text string, tokens []terms.Token) []float64 {
	weights := make([]float64, len(tokens))
	runs := runLengths(tokens)
	for i, t := range tokens {
		first, _ := utf8.DecodeRuneInString(t.Term)
		switch {
		case t.Class == terms.Stop && !isName(text, t):
		case t.Class == terms.Part,
			t.Class == terms.Char && runs[i] >= sentenceLength && unicode.Is(unicode.Han, first):
			weights[i] = partWeight
		case t.Class != terms.Char || runs[i] == 1:
			weights[i] = 1
		}
	}
	return weights
}

// runLengths returns, for each Char token, the length of the run it is in.
func runLengths(tokens []terms.Token) []int {
	lengths := make([]int, len(tokens))
	for start := 0; start < len(tokens); {
		// After its first character, a run alternates characters and pairs.
		end := start + 1
		for tokens[start].Class == terms.Char && end+1 < len(tokens) && tokens[end+1].Class == terms.CharPair {
			end += 2
		}
		for i := start; i < end; i++ {
			lengths[i] = (end - start + 1) / 2
		}
		start = end
	}
	return lengths
}

// topicsIn counts the words that carry meaning, taking an identifier for one.
func topicsIn(tokens []terms.Token) int {
	topics, chars := 0, 0
	for i, t := range tokens {
		switch t.Class {
		case terms.Word:
			if i+1 == len(tokens) || tokens[i+1].Class != terms.Joined {
				topics++
			}
		case terms.Char:
			chars++
		case terms.Stop, terms.CharPair, terms.Joined, terms.Part:
		}
	}
	return topics + (chars+sentenceLength-1)/sentenceLength
}
