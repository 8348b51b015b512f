package jobs

import (
	"context"

	"mycelium/internal/memory"
	"mycelium/internal/search/models"
	"mycelium/internal/store/vault"
)

const rerankerName = "reranker download"

// RerankerDownload is the job that fetches the reranker, once there are vectors.
type RerankerDownload struct {
	Vault  *vault.Vault
	Models *models.Models
}

// Name implements [Job].
func (*RerankerDownload) Name() string { return rerankerName }

// Due implements [Job].
func (j *RerankerDownload) Due(ctx context.Context) (due bool, err error) {
	if !j.Models.LacksReranker() {
		return false, nil
	}
	err = j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		due = r.Embedding().Items > 0
		return nil
	})
	return due, err
}

// Run implements [Job]. Search and the mindscape both work without a reranker.
func (j *RerankerDownload) Run(ctx context.Context, s *Shift) error {
	if err := j.Models.FetchReranker(ctx, s.Report); err != nil {
		return dispensable{err}
	}
	return nil
}
