package search

import (
	"slices"

	"mycelium/internal/store/index"
	"mycelium/internal/store/index/terms"
)

// What a passage gains from a stop word of the query, from two of the query's
// words in a row, and from a quoted phrase. A term gains its rarity.
const (
	stopGain   = 0.01
	inRowGain  = 0.5
	phraseGain = 100
)

// matcher finds a query's features in a text. Features are numbered: its terms,
// then its stop words and pairs of words in a row, then its phrases.
type matcher struct {
	query       *Query
	terms       []index.Term
	byTerm      map[string]int
	byPair      map[[2]string]int
	sieve       terms.Sieve // for the terms of byTerm
	firstPhrase int
	gains       []float64 // by feature
}

func newMatcher(q *Query, query []index.Term, rarities []float64) *matcher {
	m := &matcher{query: q, terms: query, byTerm: map[string]int{}, byPair: map[[2]string]int{}}
	feature := func(gain float64) int {
		m.gains = append(m.gains, gain)
		return len(m.gains) - 1
	}
	for i, term := range query {
		m.byTerm[term.Text] = feature(term.Weight * (1 + rarities[i]))
	}
	for i, term := range query {
		for _, spelling := range term.Also {
			if _, known := m.byTerm[spelling]; !known {
				m.byTerm[spelling] = i
			}
		}
	}
	for i, term := range q.spelled {
		if _, known := m.byTerm[term]; !known {
			m.byTerm[term] = feature(stopGain)
		}
		if i > 0 {
			m.byPair[[2]string{q.spelled[i-1], term}] = feature(inRowGain)
		}
	}
	for term := range m.byTerm {
		m.sieve.Add(term)
	}
	m.firstPhrase = len(m.gains)
	for range q.phrases {
		feature(phraseGain)
	}
	return m
}

// occurrence is a feature at bytes start to end of a text.
type occurrence struct{ feature, start, end int }

// each reports the occurrences in text, in order of their ends.
func (m *matcher) each(text string, found func(occurrence)) {
	var run []terms.Token // the latest words, as long as all are in the query
	scanFor(&m.sieve, text, func(t terms.Token) {
		feature, known := m.byTerm[t.Term]
		if known {
			found(occurrence{feature, t.Start, t.End})
		}
		if !t.Spells() {
			return
		}
		if !known {
			run = run[:0]
			return
		}
		if len(run) > 0 {
			before := run[len(run)-1]
			if pair, ok := m.byPair[[2]string{before.Term, t.Term}]; ok {
				found(occurrence{pair, before.Start, t.End})
			}
		}
		if run = append(run, t); len(run) > len(m.query.spelled) {
			run = run[1:]
		}
		for i, phrase := range m.query.phrases {
			end := run[max(0, len(run)-len(phrase)):]
			if slices.EqualFunc(end, phrase, func(t terms.Token, term string) bool { return t.Term == term }) {
				found(occurrence{m.firstPhrase + i, end[0].Start, t.End})
			}
		}
	})
}

// held reports, by feature, which occur in any of the fields.
func (m *matcher) held(fields []string) []bool {
	held := make([]bool, len(m.gains))
	for _, field := range fields {
		m.each(field, func(o occurrence) { held[o.feature] = true })
	}
	return held
}

// Matches reports whether text holds any term of the query.
func (m *matcher) Matches(text string) bool {
	return slices.Contains(m.held([]string{text})[:len(m.terms)], true)
}
