package search

import (
	"math"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/search/models"
)

const (
	// How many leaders the cross-encoder reads. It takes far longer than the rest of a search.
	rerankedMessages = 30
	rerankedOthers   = 5
	// rerankedBytes is how much of each it reads. A whole passage takes longer and ranks no better.
	rerankedBytes = 240
	// rerankShare is what the passage that it likes best gains. Its verdicts run from
	// about -11 to 10, and the gain falls to a third for each rerankSoftness below the
	// best. So it lifts what it is sure of, and leaves the rest in their order.
	rerankShare    = 0.7
	rerankSoftness = 4
	// cueSize is how many bytes of the message before are read with a message between people.
	cueSize = 120
)

// rerank orders the first of the leaders again. If the model fails they stay as
// they are, and the query's ranking says so.
func (f *finder) rerank() {
	depth := rerankedOthers
	if f.kind == memory.KindMessage {
		depth = rerankedMessages
	}
	leaders := f.leaders[:min(depth, len(f.leaders))]
	if len(leaders) < 2 {
		return
	}
	passages := make([]string, len(leaders))
	for i, leader := range leaders {
		passages[i] = f.passageToRerank(leader.Num)
	}
	verdicts, err := f.query.meaning.rerank(passages)
	if err != nil {
		f.query.ranking.Mode, f.query.ranking.Shortfall = Hybrid, reasonOf(err)
		return
	}
	best := slices.Max(verdicts)
	for i, verdict := range verdicts {
		item := f.scores.Item(leaders[i].Num)
		gain := rerankShare * float32(math.Exp(float64((verdict-best)/rerankSoftness)))
		leaders[i].Score += gain * f.boost(item)
	}
	slices.SortFunc(leaders, f.scores.Compare)
}

func (f *finder) passageToRerank(num uint32) string {
	wording := f.r.Wording(f.handle(num))
	span := f.bestPassage(f.half(num), wording.Text)
	passage := wording.Text[span.Start:span.End]
	if len(passage) > rerankedBytes {
		first, last, _ := f.bestSpan(passage, rerankedBytes, f.gains)
		part := around(passage, first, last, rerankedBytes)
		passage, span.Start = passage[part.Start:part.End], span.Start+part.Start
	}
	if passage = models.Labelled(wording.Label, passage); span.Start == 0 {
		return f.cue(num) + passage
	}
	return passage
}

// cue returns the last words of the message that an item answers, if there is
// one: "In Lisbon" means little without them. A turn that opens an exchange needs none.
func (f *finder) cue(num uint32) string {
	before := f.scores.Before(num)
	if before == 0 || f.scores.IsAssistant(before) || !f.visible(f.scores.Item(before)) {
		return ""
	}
	text := f.r.Wording(f.handle(before)).Text
	if len(text) > cueSize {
		text = text[len(text)-cueSize:]
		text = strings.ToValidUTF8(text[strings.IndexByte(text, ' ')+1:], "")
	}
	return text + " "
}
