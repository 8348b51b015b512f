package storage

import (
	"context"
	"slices"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
)

func (m Manager) keyOptions() keys.Options {
	c := m.Config
	return keys.Options{
		Source:        keys.Source(c.KeySource),
		UserMasterKey: keys.Secret(c.UserMasterKey), SystemKey: keys.Secret(c.SystemKey),
		KeyFile: c.KeyFile, KeyDir: c.KeyDir, CredentialsDir: c.CredentialsDir, DataDir: c.DataDir,
		KCAccount: c.KCAccount, KCUser: c.KCUser, KCSystem: c.KCSystem,
		OPUser: c.OPUser, OPSystem: c.OPSystem,
	}
}

// KeyOptions says where this machine keeps its keys.
func (m Manager) KeyOptions() keys.Options { return m.keyOptions() }

func vaultKeys(key keys.Key) sealedfs.Keys { return sealedfs.Keys{Master: key, System: key.System()} }

func authKeys(key keys.Key) sealedfs.Keys { return oauth.SealKeys(key.System()) }

// Key returns the recovery key, checked against the vault if there is one. It
// first finishes or clears away a rotation that was interrupted.
func (m Manager) Key(ctx context.Context) (keys.Result, error) {
	exists, err := m.HasVault()
	if err != nil {
		return keys.Result{}, err
	}
	found, err := keys.Load(ctx, m.keyOptions())
	m.warn(found.Warnings)
	if !exists {
		return found, err
	}
	if err == nil {
		err = m.checkAndTidy(found)
	}
	if memory.CodeOf(err) != memory.BadKey {
		return found, err
	}
	if _, waiting := m.pipedKey(found.Key); waiting {
		// Not BadKey, on which a restore would set aside a vault whose key nobody may have.
		return found, memory.Errorf(memory.Invalid,
			"wrong key: the one in %s is from before `key rotate`, and nothing was changed. "+
				"Put the new one there; `mycelium key show --new` prints it", found.Where)
	}
	return m.finishRotation(ctx, found, err)
}

// fits checks a key against the existing vault's key-check values.
func (m Manager) fits(key keys.Key) error { return sealedfs.Fits(m.Config.DB, vaultKeys(key)) }

func (m Manager) wrongKey(found keys.Result) error {
	return memory.Errorf(memory.BadKey,
		"wrong key: the one in %s does not open the vault at %s, and nothing was changed. "+
			"Supply this vault's recovery key, which after `key rotate` is the new one "+
			"(`mycelium key restore` stores it), or check %s",
		found.Where, m.Config.DB, config.DataDir)
}

// RestoreKey stores a recovery key where later commands will find it. If there
// is a vault, the key must be the one that opens it.
func (m Manager) RestoreKey(ctx context.Context, key keys.Key) (keys.Result, error) {
	exists, err := m.HasVault()
	if exists {
		err = m.fits(key)
	}
	if memory.CodeOf(err) == memory.BadKey {
		err = memory.Errorf(memory.BadKey, "wrong key: it does not open the vault at %s, so it was not stored. "+
			"Check it for a slip, or check %s", m.Config.DB, config.DataDir)
	}
	if err != nil {
		return keys.Result{}, err
	}
	if stored, err := keys.Load(ctx, m.keyOptions()); err == nil && stored.Key != key {
		if err := m.checkKeyReplaceable(stored); err != nil {
			return keys.Result{}, err
		}
	}
	m.startList()
	found, err := keys.Restore(ctx, m.keyOptions(), key)
	if err != nil {
		return found, err
	}
	return found, m.recordSource(found)
}

// checkKeyReplaceable refuses to replace a stored key if that would lock another vault.
func (m Manager) checkKeyReplaceable(stored keys.Result) error {
	if !m.keyOptions().Writable(stored) {
		return nil
	}
	// A vault that is gone, such as a deleted scratch copy, does not hold up the main one.
	isMain := slices.ContainsFunc(usualVaults(), m.isThisVault)
	for _, other := range m.othersUsing(stored) {
		var remedy string
		switch {
		case !exists(other.Path) && isMain:
			continue
		case !exists(other.Path):
			remedy = "That vault is missing now; if it is gone for good, delete " + m.fileOf(other) + ". "
		case isMain:
			remedy = "If that is only a scratch copy, delete it. "
		}
		return memory.Errorf(memory.Invalid,
			"the key in %s is also the key of the vault at %s, which replacing it would lock, so nothing was changed. "+
				"%sTo give this vault a key of its own, set %s to a new file for it, "+
				"and store its key there with `mycelium key restore`", stored.Where, other.Path, remedy, config.KeyFile)
	}
	return nil
}

// recordSource notes where the key is, for processes started with an empty environment.
func (m Manager) recordSource(found keys.Result) error {
	warnings, err := m.Config.Remember(string(found.Source))
	m.warn(found.Warnings)
	m.warn(warnings)
	if err != nil && !found.New {
		// The key was found without the record, so the vault can do without it.
		m.Log.Warn("the key's source was not recorded: " + err.Error())
		return nil
	}
	return err
}

func (m Manager) warn(warnings []string) {
	for _, warning := range warnings {
		m.Log.Warn(warning)
	}
}
