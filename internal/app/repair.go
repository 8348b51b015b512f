package app

import (
	"context"
	"fmt"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// Repair replaces a damaged vault with one made from all that can be read of it,
// and returns where a copy of the damaged one is.
func (h *Host) Repair(ctx context.Context, progress vault.Progress) (result vault.Rebuilt, aside string, err error) {
	found, err := h.Key(ctx)
	if err != nil {
		return result, "", err
	}
	files, err := h.claim()
	if err != nil {
		return result, "", err
	}
	defer files.release()
	damaged, err := files.vault.Open(vaultKeys(found.Key))
	if err != nil {
		return result, "", err
	}
	result, err = vault.Rebuild(ctx, damaged, files.vault.Next(), h.vaultOptions(found.Key), progress)
	_ = damaged.Close() // it was only read
	if err != nil {
		return result, "", err
	}
	findings, err := vault.Check(ctx, files.vault.Next(), h.vaultOptions(found.Key), progress)
	if err != nil {
		return result, "", err
	}
	if len(findings.Problems) > 0 {
		return result, "", memory.Errorf(memory.Damaged, "the repaired copy failed its check (%s), so nothing was changed: run `mycelium restore` with your latest backup", findings.Problems[0])
	}
	if aside, err = files.vault.SetAside(asideSuffix("repair")); err != nil {
		return result, "", err
	}
	if _, err := files.vault.Install(); err != nil {
		return result, aside, fmt.Errorf("%w. The damaged vault is also at %s", err, aside)
	}
	return result, aside, nil
}
