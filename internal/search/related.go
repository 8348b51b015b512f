package search

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/terms"
	"mycelium/internal/store/vault"
)

const (
	candidateTerms = 128 // of a long text, how many are looked up
	tellingTerms   = 24  // and how many of those are searched for

	relatedDepth = 100  // items whose text is examined
	relatedShare = 0.25 // of the best score, below which a match is weak
	fewTerms     = 3    // in a text this short, any one term is its subject

	// The likeness that makes an item related by itself lies between these two.
	leastBar, greatestBar = 4, 6
	// sharingLikeness is enough for one that also shares the words that a search
	// by keyword would ask for.
	sharingLikeness = 3
)

// commonTerms say nothing of a text's subject. A large vault shows that by their
// frequency, but a new one cannot.
var commonTerms = sync.OnceValue(func() map[string]bool {
	common := map[string]bool{}
	scan(`able actually ahead already always another anyone anything anyway around ask away
		back bad best better big bit bye call come continue cool day different done easy else end enough
		even ever every everything fine find first get give go good great happen hello
		help hey hi idea keep kind know last later let like little long look lot make
		many may maybe mean month much need never new next nice nothing oh ok okay old
		one people please pretty probably put question quite really remember right say
		see seem someone something soon sorry sound start still stuff sure take talk tell
		thank thing think three time today tomorrow tonight try two use want way week
		well work would wonder yeah year yes yesterday yet`, func(t terms.Token) { common[t.Term] = true })
	return common
})

// relation decides whether an item is really related to a text.
type relation struct {
	text string
	// strong terms are names and identifiers: sharing one is enough.
	strong map[string]bool
	needed int // how many other terms must be shared
}

// RelatedTo returns a query for items on the same subject as text. It withholds
// weak matches and sensitive items, so that its results can go before a model
// that nobody asked to search.
func RelatedTo(text string) *Query {
	rel := &relation{text: strings.TrimSpace(text), strong: map[string]bool{}, needed: 2}
	counts := map[string]float64{}
	var order []string
	scan(text, func(t terms.Token) {
		if t.Class != terms.Word && t.Class != terms.Joined && t.Class != terms.CharPair || commonTerms()[t.Term] || len(t.Term) < 2 {
			return
		}
		if counts[t.Term]++; counts[t.Term] == 1 {
			order = append(order, t.Term)
		}
		if t.Class == terms.Joined && strings.ContainsAny(text[t.Start:t.End], "_0123456789") || t.Class == terms.Word && isName(text, t) {
			rel.strong[t.Term] = true
		}
	})
	if len(order) <= fewTerms {
		rel.needed = 1
	}
	q := &Query{text: rel.text, subject: rel.text, related: rel, ranking: Ranking{Mode: Keyword}}
	for _, term := range order {
		weight := 1 + math.Log(counts[term])
		if rel.strong[term] {
			weight *= 1.5
		}
		q.terms = append(q.terms, index.Term{Text: term, Weight: weight})
	}
	slices.SortStableFunc(q.terms, func(a, b index.Term) int { return cmp.Compare(b.Weight, a.Weight) })
	q.terms = q.terms[:min(len(q.terms), candidateTerms)]
	return q
}

// relatives returns up to n items that are really related to the query's text.
func (f *finder) relatives(n int) (hits []Hit) {
	var ranked []index.Hit
	if f.query.meaning != nil {
		ranked = f.blend()
	} else {
		ranked = f.byWords(relatedDepth)
	}
	// The best of N unrelated items has a likeness of about √(2 ln N) by chance.
	bar := float32(min(max(1+math.Sqrt(2*math.Log(float64(f.r.Stored(f.kind)+1))), leastBar), greatestBar))
	var best float32
	for _, hit := range ranked[:min(len(ranked), relatedDepth)] {
		if len(hits) == n || hit.Score < relatedShare*best {
			break
		}
		if f.isRelated(hit.Num, bar) {
			hits, best = append(hits, f.hit(hit.Num)), max(best, hit.Score)
		}
	}
	return hits
}

// isRelated asks for a shared name, or shared words and some likeness, or great
// likeness. The text itself is not related: it has usually just been captured.
func (f *finder) isRelated(num uint32, bar float32) bool {
	rel, h, l := f.query.related, vault.Handle{Kind: f.kind, Num: num}, f.likenessOf(num)
	_, text := f.r.Indexed(h)
	if strings.TrimSpace(text.Fields[0]) == rel.text {
		return false
	}
	shared := f.termsIn(f.held(text.Fields))
	return slices.ContainsFunc(shared, func(term string) bool { return rel.strong[term] }) ||
		len(shared) >= rel.needed && (!l.embedded || l.value >= sharingLikeness) ||
		l.value >= bar
}

// mostTelling returns the candidates that best set items of a kind apart.
func mostTelling(r *vault.Reader, kind memory.Kind, candidates []index.Term) ([]index.Term, error) {
	if len(candidates) <= tellingTerms {
		return candidates, nil
	}
	texts := make([]string, len(candidates))
	for i, term := range candidates {
		texts[i] = term.Text
	}
	rarities, err := r.Rarity(kind, texts)
	if err != nil {
		return nil, err
	}
	value := map[string]float64{}
	for i, term := range candidates {
		value[term.Text] = term.Weight * rarities[i]
	}
	best := slices.Clone(candidates)
	slices.SortStableFunc(best, func(a, b index.Term) int { return cmp.Compare(value[b.Text], value[a.Text]) })
	return best[:tellingTerms], nil
}
