package search

import (
	"math"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/search/models"
	"mycelium/internal/store/index"
	"mycelium/internal/store/vault"
)

const (
	// How many leaders the cross-encoder reads.
	rerankedMessages = 30
	rerankedOthers   = 12
	// rerankShare is the most that its verdict adds to a blended score. It reads
	// one passage, and knows nothing of the conversation or of dates.
	rerankShare = 0.75
	// rerankSoftness flattens its logits, which run from about -11 to 10.
	rerankSoftness = 3
	// cueSize is how many bytes of the message before are read with a message.
	cueSize = 120
)

// rerank orders the first of the leaders again, in place. If the model fails
// they stay as they are, and the query's ranking says so.
func (f *finder) rerank(leaders []index.Hit) {
	depth := rerankedOthers
	if f.kind == memory.KindMessage {
		depth = rerankedMessages
	}
	if leaders = leaders[:min(depth, len(leaders))]; len(leaders) < 2 {
		return
	}
	passages := make([]string, len(leaders))
	for i, leader := range leaders {
		hit := f.hit(leader.Num)
		wording := f.r.Wording(hit.Handle)
		span := f.bestPassage(hit, wording.Text)
		passages[i] = models.Labelled(wording.Label, wording.Text[span.Start:span.End])
		if span.Start == 0 {
			passages[i] = f.cue(leader.Num) + passages[i]
		}
	}
	scores, err := f.query.meaning.rerank(passages)
	if err != nil {
		f.query.ranking.Mode, f.query.ranking.Shortfall = Hybrid, reasonOf(err)
		return
	}
	for i, score := range scores {
		leaders[i].Score += float32(rerankShare / (1 + math.Exp(-float64(score)/rerankSoftness)))
	}
	slices.SortFunc(leaders, f.scores.Compare)
}

// cue returns the last words of the message that an item answers, if there is
// one: "In Lisbon" means little without them.
func (f *finder) cue(num uint32) string {
	before := f.scores.Before(num)
	if before == 0 || f.scores.Item(before).Sensitive || f.scores.Item(num).Sensitive {
		return ""
	}
	text := f.r.Message(vault.Handle{Kind: f.kind, Num: before}).Content
	if len(text) > cueSize {
		text = text[len(text)-cueSize:]
		text = strings.ToValidUTF8(text[strings.IndexByte(text, ' ')+1:], "")
	}
	return text + " "
}
