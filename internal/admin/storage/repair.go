package storage

import (
	"context"
	"fmt"
	"os"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// Repaired reports what [Manager.Repair] did.
type Repaired struct {
	vault.Rebuilt
	// LostWrites counts, at the least, the latest commits that were lost with a damaged WAL.
	LostWrites int
	// Aside is where a copy of the damaged vault is.
	Aside string
}

// Repair replaces a damaged vault with one made from all that can be read of it.
func (m Manager) Repair(ctx context.Context, progress vault.Progress) (r Repaired, err error) {
	found, err := m.Key(ctx)
	if err != nil {
		return r, err
	}
	files, err := m.claim()
	if err != nil {
		return r, err
	}
	defer files.release()
	opts := m.VaultOptions(found.Key)
	if r, err = rebuild(ctx, files.vault, opts, progress); err != nil {
		return r, err
	}
	findings, err := vault.Check(ctx, files.vault.Next(), opts, progress)
	if err != nil {
		return r, err
	}
	if len(findings.Problems) > 0 {
		return r, memory.Errorf(memory.Damaged, "the repaired copy failed its check (%s), so nothing was changed: "+
			"run `mycelium restore` with your latest backup", findings.Problems[0])
	}
	if r.Aside, err = files.vault.SetAside(asideSuffix("repair")); err != nil {
		return r, err
	}
	if _, err := files.vault.Install(); err != nil {
		return r, fmt.Errorf("%w. The damaged vault is also at %s", err, r.Aside)
	}
	return r, nil
}

// rebuild makes the claimed vault's replacement from a working copy, so that the
// damaged files stay exactly as they were.
func rebuild(ctx context.Context, c *sealedfs.Claimed, opts vault.Options, progress vault.Progress) (Repaired, error) {
	path, lost, err := c.CopyForRepair(opts.Keys)
	if err != nil {
		return Repaired{}, err
	}
	defer func() { _ = os.Remove(path) }() // the end of the claim removes it otherwise
	// Opening brings an older format up to date. If the damage prevents that, Rebuild says so.
	if v, err := vault.Open(ctx, path, opts); err == nil {
		_ = v.Close()
	}
	damaged, err := sealedfs.Open(path, opts.Keys, false)
	if err != nil {
		return Repaired{}, err
	}
	defer func() { _ = damaged.Close() }()
	rebuilt, err := vault.Rebuild(ctx, damaged, c.Next(), opts, progress)
	return Repaired{Rebuilt: rebuilt, LostWrites: lost}, err
}
