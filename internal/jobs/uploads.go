package jobs

import (
	"context"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/uploads"
)

// Uploads is the job that reads the words of uploads that were not read when
// they came: those of an earlier release or of an export, and any that a crash interrupted.
type Uploads struct{ Vault *vault.Vault }

// Name implements [Job].
func (Uploads) Name() string { return "uploads" }

// Due implements [Job].
func (j Uploads) Due(ctx context.Context) (bool, error) {
	ids, err := j.waiting(ctx)
	return len(ids) > 0, err
}

func (j Uploads) waiting(ctx context.Context) (ids []string, err error) {
	err = j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		for _, h := range r.UnexaminedUploads() {
			ids = append(ids, r.Ref(h).ID)
		}
		return nil
	})
	return ids, err
}

// Run implements [Job].
func (j Uploads) Run(ctx context.Context, s *Shift) error {
	ids, err := j.waiting(ctx)
	for i := 0; i < len(ids) && err == nil; i++ {
		_, err = uploads.Examine(ctx, j.Vault, memory.Owner, ids[i])
		if err == nil || memory.CodeOf(err) == memory.NotFound { // It may have been forgotten meanwhile.
			err = s.Pause(ctx)
		}
	}
	return err
}
