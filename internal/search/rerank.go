package search

import (
	"slices"

	"mycelium/internal/index"
	"mycelium/internal/memory"
	"mycelium/internal/search/models"
)

const (
	// How many leaders the cross-encoder reads.
	rerankedMessages = 40
	rerankedOthers   = 12
	// rerankShare is the weight of one unit of its score, beside the blend's.
	rerankShare = 0.1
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
		leaders[i].Score += rerankShare * score
	}
	slices.SortFunc(leaders, f.scores.Compare)
}
