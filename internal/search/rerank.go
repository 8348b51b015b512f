package search

import (
	"math"
	"slices"

	"mycelium/internal/index"
	"mycelium/internal/memory"
	"mycelium/internal/search/models"
)

const (
	// How many leaders the cross-encoder reads.
	rerankedMessages = 40
	rerankedOthers   = 12
	// rerankShare is the most that its verdict adds to a blended score. It reads
	// one passage, and knows nothing of neighbours, authors or dates.
	rerankShare = 0.75
	// rerankSoftness flattens its logits, which run from about -11 to 10.
	rerankSoftness = 3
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
