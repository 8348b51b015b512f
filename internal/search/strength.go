package search

import (
	"math"
	"slices"

	"mycelium/internal/memory"
)

// An item's strength says whether it bears on the query at all, where its score
// says only whether it does so more than others. At 1 or more it is a strong match.
const (
	// strongCover is the share of a query's subject that makes a match strong in a
	// search by keyword. Where meaning can speak too, words alone need sureCover.
	strongCover, sureCover = 0.22, 0.5
	// A question with more subject terms than this is wordy: no one passage holds many of them.
	plainTerms = 5
	// The likeness that makes a match strong by itself lies between these two.
	leastBar, greatestBar = 4, 6

	// judgedHits is how many of the first hits decide whether a kind has a strong match.
	judgedHits = 10
	// passageTerms is about how many terms one passage holds. A longer item is judged by its best passage.
	passageTerms = 100
)

// subject is the terms that say what a query is about, each with its share of the whole.
type subject struct {
	byFlag    flagWorth
	byFeature []float64
	terms     int
	// known is the share of the query that any visible item holds as typed.
	known float32
}

// newSubject leaves out common words and the names of authors, unless the query has no others.
func (f *finder) newSubject() (s subject) {
	s.byFeature = make([]float64, len(f.gains))
	rarest := f.scores.Rarest()
	var total float64
	for _, strict := range []bool{true, false} {
		for i, term := range f.terms {
			if strict && (term.Weight < 1 || commonTerms()[term.Text]) {
				continue
			}
			// The 1 keeps a small vault, where rarity says little, from giving one word all the weight.
			if s.byFeature[i] = 1 + f.scores.Rarity[i]; f.scores.Rarity[i] == 0 || f.query.unknown[term.Text] {
				s.byFeature[i] = 1 + rarest
			}
			s.terms++
			total += s.byFeature[i]
		}
		if total > 0 {
			break
		}
	}
	for i, term := range f.terms {
		s.byFeature[i] /= total
		s.byFlag.add(term.Flags, s.byFeature[i])
	}
	s.known = f.query.knownShare()
	return s
}

// heldCover is the share of the subject that is anywhere in an item.
func (f *finder) heldCover(num uint32) float32 { return f.subject.byFlag.of(f.scores.Flags(num)) }

// shortCover is passageCover where that takes no reading, and otherwise 0.
func (f *finder) shortCover(num uint32) float32 {
	if f.scores.Item(num).Length > passageTerms || len(f.terms) > termFlags {
		return 0
	}
	return f.heldCover(num)
}

// passageCover is the share of the subject that is in one passage of an item, or in its title.
func (f *finder) passageCover(num uint32) float32 {
	if cover := f.shortCover(num); cover > 0 || f.heldCover(num) == 0 {
		return cover
	}
	_, text := f.r.Indexed(f.handle(num))
	gains := slices.Clone(f.subject.byFeature)
	var cover float64
	for feature, inTitle := range f.held(text.Fields[1:]) {
		if inTitle {
			cover, gains[feature] = cover+gains[feature], 0
		}
	}
	_, _, inPassage := f.bestSpan(text.Fields[0], matchSpan, gains)
	return float32(cover + inPassage)
}

// likenessBar is a likeness that chance does not explain. The best of N unrelated items has about √(2 ln N).
func (f *finder) likenessBar() float32 {
	return float32(min(max(1+math.Sqrt(2*math.Log(float64(f.scores.Count()+1))), leastBar), greatestBar))
}

// strength judges an item with the other half of its exchange.
func (f *finder) strength(num uint32) float32 {
	strength, known := f.strengths[num]
	if !known {
		strength = f.strengthBy(num, f.passageCover)
		f.strengths[num] = strength
	}
	return strength
}

// strengthBy is strength with a way to measure cover.
func (f *finder) strengthBy(num uint32, coverOf func(num uint32) float32) (strength float32) {
	cover, l := f.evidence(num, coverOf)
	const full = 0.99 // allows for rounding
	if cover < full { // or else each unknown word was matched by its start or a near spelling
		cover *= f.subject.known * float32(math.Sqrt(max(1, float64(f.subject.terms)/plainTerms)))
	}
	switch {
	case f.query.onlyPeriod || f.query.phrases != nil || f.quoted[num]:
		strength = max(1, cover/strongCover)
	case l.embedded:
		strength = max(cover/sureCover, cover+l.value/f.likenessBar())
	default:
		strength = cover / strongCover
	}
	return strength
}

// evidence returns the most of the subject, and the greatest likeness, in either half of an exchange.
func (f *finder) evidence(num uint32, coverOf func(num uint32) float32) (cover float32, l likeness) {
	cover, l = coverOf(num), f.likenessOf(num)
	if partner := f.bestPartner(num); partner != 0 {
		if f.heldCover(partner) > cover {
			cover = max(cover, coverOf(partner))
		}
		l.value = max(l.value, f.likenessOf(partner).value)
	} else if f.kind == memory.KindMessage {
		for _, near := range [...]uint32{f.scores.Before(num), f.scores.After(num)} {
			if item := f.scores.Item(near); near != 0 && item.Length <= passageTerms && f.visible(item) {
				cover += adjacentShare * f.subject.byFlag.of(f.scores.Flags(near)&^f.scores.Flags(num))
			}
		}
	}
	return min(cover, 1), l
}

// bestStrength returns the strength of the strongest of the first hits or, if any will do, of the first strong one.
func (f *finder) bestStrength(anyWillDo bool) (best float32) {
	hits := f.group.Hits[:min(len(f.group.Hits), judgedHits)]
	if anyWillDo && slices.ContainsFunc(hits, func(hit Hit) bool { return f.strengthBy(hit.Num, f.shortCover) >= 1 }) {
		return 1
	}
	for _, hit := range hits {
		if best = max(best, f.strength(hit.Num)); anyWillDo && best >= 1 {
			break
		}
	}
	return best
}
