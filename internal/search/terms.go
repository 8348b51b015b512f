package search

import (
	"math/bits"
	"slices"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/terms"
	"mycelium/internal/store/vault"
)

// Each item is flagged with the query's terms that it holds. Terms share flags if
// there are more than termFlags.
const (
	termFlags  = 14
	anyTerm    = 1<<termFlags - 1
	authorFlag = 1 << termFlags       // the query names the message's author
	wishFlag   = 1 << (termFlags + 1) // the message has a word of a lasting wish
)

const (
	// authorWeight lets a name alone find what that person wrote.
	authorWeight = 0.05
	// mentionWeight is for an author's name inside a message, when the query has
	// other words: there it is mostly someone else's greeting.
	mentionWeight = 0.3
)

// termsFor returns the terms to score among the items of a kind, with their flags.
func (q *Query) termsFor(r *vault.Reader, kind memory.Kind) (query []index.Term, err error) {
	if query = slices.Clone(q.terms); q.related != nil {
		query, err = mostTelling(r, kind, query)
	}
	for i := range query {
		query[i].Flags = 1 << (i % termFlags)
	}
	if err != nil || q.related != nil || kind != memory.KindMessage {
		return query, err
	}
	return withAuthors(r, query)
}

// withAuthors adds an author term for each term that names one.
func withAuthors(r *vault.Reader, query []index.Term) ([]index.Term, error) {
	names := make([]string, len(query))
	for i, term := range query {
		names[i] = index.AuthorTerm(term.Text)
	}
	rarities, err := r.Rarity(memory.KindMessage, names)
	hasOtherWords := slices.Contains(rarities, 0)
	for i, rarity := range rarities {
		if rarity == 0 {
			continue
		}
		if hasOtherWords {
			query[i].Weight *= mentionWeight
		}
		query = append(query, index.Term{Text: names[i], Weight: authorWeight, Flags: authorFlag})
	}
	return query, err
}

// termSet returns the terms of a list of words.
func termSet(words string) map[string]bool {
	set := map[string]bool{}
	scan(words, func(t terms.Token) { set[t.Term] = true })
	return set
}

// commonTerms say nothing of a text's subject. A large vault shows that by their
// frequency, but a new one cannot. The last line is how people ask about the past.
var commonTerms = sync.OnceValue(func() map[string]bool {
	return termSet(`able actually ahead already always another anyone anything anyway around ask away
		back bad best better big bit bye call come continue cool day different done easy else end enough
		even ever every everything fine find first get give go good great happen hello
		help hey hi idea keep kind know last later let like little long look lot make
		many may maybe mean month much need never new next nice nothing oh ok okay old
		one people please pretty probably put question quite really remember right say
		see seem someone something soon sorry sound start still stuff sure take talk tell
		thank thing think three time today tomorrow tonight try two use want way week
		well work would wonder yeah year yes yesterday yet
		chat conversation discuss mention recall recommend remind suggest summarise summarize summary`)
})

// flagWorth holds the worth of the terms behind each flag.
type flagWorth [termFlags]float32

func newFlagWorth(query []index.Term, rarities []float64) (worth flagWorth) {
	for i, term := range query {
		worth.add(term.Flags, term.Weight*rarities[i])
	}
	return worth
}

func (w *flagWorth) add(flag uint16, worth float64) {
	if flag&anyTerm != 0 {
		w[bits.TrailingZeros16(flag)] += float32(worth)
	}
}

func (w *flagWorth) of(flags uint16) (worth float32) {
	for flags &= anyTerm; flags != 0; flags &= flags - 1 {
		worth += w[bits.TrailingZeros16(flags)]
	}
	return worth
}
