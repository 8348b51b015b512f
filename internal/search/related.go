package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/terms"
	"mycelium/internal/store/vault"
)

const (
	candidateTerms = 128 // of a long text, how many are looked up
	tellingTerms   = 24  // and how many of those are searched for

	relatedDepth = 20   // items whose text is examined
	relatedShare = 0.25 // of the best score, below which a match is weak

	// relatedStrength is what an item's cover of the text and its likeness, as a share of the bar, must add up to.
	relatedStrength = 1.4
	// Stray words raise that sum by chance, so likeness by itself needs less.
	relatedLikeness = 1.28
	// Failing that, words must show the tie, in an item that has at least sharingLikeness
	// or no vectors: either relatedCover of them, or a name with this share of the greatest rarity.
	sharingLikeness = 3
	relatedCover    = 0.55
	nameRarity      = 0.6
	// Some passage of a long item has a few of any words by chance, so it needs more.
	relatedLongCover = 0.75
	// A long text has two words of some passing remark by chance. So a short
	// message must share remarkTerms, or else have remarkCover of the text.
	remarkTerms, remarkCover = 3, 0.25
)

// relation decides whether an item is really related to a text.
type relation struct {
	text  string
	names []name
}

// named reports whether a term is part of one of the text's names, and of one of others that may be the same.
func (rel *relation) named(term string, others []name) bool {
	return slices.ContainsFunc(rel.names, func(n name) bool {
		return slices.Contains(n, term) && slices.ContainsFunc(others, func(other name) bool {
			return slices.Contains(other, term) && n.mayBe(other)
		})
	})
}

// RelatedTo returns a query for items on the same subject as text. It withholds
// weak matches, so that its results can go before a model
// that nobody asked to search.
func RelatedTo(text string) *Query {
	rel := &relation{text: strings.TrimSpace(text), names: namesIn(text, false)}
	counts := map[string]float64{}
	var order []string
	scan(text, func(t terms.Token) {
		if !isTelling(t) {
			return
		}
		if counts[t.Term]++; counts[t.Term] == 1 {
			order = append(order, t.Term)
		}
	})
	q := &Query{text: rel.text, subject: rel.text, related: rel, ranking: Ranking{Mode: Keyword}}
	inName := map[string]bool{}
	for _, term := range slices.Concat(rel.names...) {
		inName[term] = true
	}
	for _, term := range order {
		weight := 1 + math.Log(counts[term])
		if inName[term] {
			weight *= 1.5
		}
		q.terms = append(q.terms, index.Term{Text: term, Weight: weight})
	}
	slices.SortStableFunc(q.terms, func(a, b index.Term) int { return cmp.Compare(b.Weight, a.Weight) })
	q.terms = q.terms[:min(len(q.terms), candidateTerms)]
	return q
}

// relatives returns the items that are really related to the query's text.
func (f *finder) relatives() (nums []uint32) {
	f.lead()
	var best float32
	for _, hit := range f.leaders[:min(len(f.leaders), relatedDepth)] {
		if hit.Score < relatedShare*best {
			break
		}
		if f.isRelated(hit.Num) {
			nums, best = append(nums, hit.Num), max(best, hit.Score)
		}
	}
	return nums
}

// isRelated asks more than a search does, since nobody asked for what it lets
// through. The text itself is not related: it has usually just been captured.
func (f *finder) isRelated(num uint32) bool {
	rel, l := f.query.related, f.likenessOf(num)
	if strings.TrimSpace(f.text(f.opener(num))) == rel.text {
		return false
	}
	cover := f.passageCover(num)
	if alike := l.value / f.likenessBar(); alike >= relatedLikeness || l.embedded && cover+alike >= relatedStrength {
		return true
	}
	if l.embedded && l.value < sharingLikeness {
		return cover >= sureCover && f.subject.terms == 1
	}
	_, text := f.r.Indexed(f.handle(num))
	var names []name
	if !f.scores.IsAssistant(num) && rel.names != nil { // an assistant names many things in passing
		for _, field := range text.Fields {
			names = append(names, namesIn(field, true)...)
		}
	}
	shared := 0
	for i, held := range f.held(text.Fields)[:len(f.terms)] {
		if !held {
			continue
		}
		if shared++; rel.named(f.terms[i].Text, names) && (l.embedded || f.isRareName(i)) {
			return true
		}
	}
	if shared < min(2, f.subject.terms) {
		return false
	}
	short := f.scores.Item(num).Length <= passageTerms
	byChance := f.kind == memory.KindMessage && shared < remarkTerms && cover < remarkCover
	if short && !byChance && 2*shared >= tellingTermsIn(text.Fields[0]) {
		return true // half of what the item says is in the text
	}
	bar := float32(relatedCover)
	if !short {
		bar = relatedLongCover
	}
	// Many shared words make up for being a small part of a long text.
	inPassage := min(float64(shared), math.Ceil(float64(cover)*float64(f.subject.terms)))
	return cover*float32(math.Sqrt(inPassage)) >= bar
}

// isRareName reports whether few enough items hold a name for it to tie them to a text.
func (f *finder) isRareName(term int) bool {
	const handful = 1.5 // how far below the greatest rarity that of about six holders is
	rarest := f.scores.Rarest()
	return f.kind == memory.KindEntity || f.scores.Rarity[term] >= min(nameRarity*rarest, rarest-handful)
}

// isTelling reports whether a token may say something of a text's subject.
func isTelling(t terms.Token) bool {
	isWord := t.Class == terms.Word || t.Class == terms.Joined || t.Class == terms.CharPair
	return isWord && len(t.Term) > 1 && !commonTerms()[t.Term]
}

func tellingTermsIn(text string) (n int) {
	scan(text, func(t terms.Token) {
		if isTelling(t) {
			n++
		}
	})
	return n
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
