package storage

import (
	"context"
	"errors"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
)

// checkAndTidy checks a key against the vault. If it fits, what an interrupted
// rotation or restore left beside the vault and the auth store is dealt with.
func (m Manager) checkAndTidy(found keys.Result) error {
	return m.whileOpen(found, func() {})
}

// whileOpen is checkAndTidy, and then calls fn before any rotation can begin.
func (m Manager) whileOpen(found keys.Result, fn func()) error {
	file, err := sealedfs.Open(m.Config.DB, vaultKeys(found.Key), false)
	if memory.CodeOf(err) == memory.BadKey {
		return m.wrongKey(found)
	} else if err != nil {
		return err
	}
	err = errors.Join(sealedfs.Settle(m.Config.DB, vaultKeys(found.Key)),
		sealedfs.Settle(m.Config.Remote.AuthDB, authKeys(found.Key)))
	if err != nil { // the vault itself is sound
		m.Log.Warn("an interrupted key rotation or restore could not be cleared up: " + err.Error())
	}
	m.dropPipedKey()
	m.remember(found)
	fn()
	return file.Close()
}

// finishRotation is for when the stored key failed with cause. If a rotation was
// cut off after it replaced the vault, the key that it staged opens that.
func (m Manager) finishRotation(ctx context.Context, stored keys.Result, cause error) (keys.Result, error) {
	o := m.keyOptions()
	found, err := keys.Staged(ctx, o)
	if errors.Is(err, keys.ErrNoKey) && stored.Source != keys.SourceEnv && stored.Source != keys.SourceOnePassword {
		// Another process may have promoted it just now.
		if found, err = keys.Load(ctx, o); err == nil && m.checkAndTidy(found) == nil {
			return found, nil
		}
		return stored, cause
	}
	if err != nil || m.fits(found.Key) != nil {
		return stored, cause
	}
	err = m.whileOpen(found, func() {
		promoted, replaced, err := keys.Promote(ctx, o, found.Source, found.Key)
		if err != nil {
			m.Log.Warn("a key rotation is unfinished, so the vault's key is still in " +
				found.Where + ": " + err.Error())
			return
		}
		found = promoted
		m.warn(found.Warnings)
		m.Log.Warn("finished an interrupted key rotation: " +
			"save the new recovery key, which `mycelium key show` prints")
		if replaced != "" {
			m.Log.Warn("older backups need the old key, " +
				"which `mycelium key show --replaced " + replaced + "` prints")
		}
	})
	return found, err
}

// ReplacedKey returns a key that a rotation or `key restore` set aside.
func (m Manager) ReplacedKey(ctx context.Context, id string) (keys.Result, error) {
	return keys.Replaced(ctx, m.keyOptions(), id)
}
