package app

import (
	"context"
	"errors"
	"path/filepath"

	"mycelium/internal/config"
	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// FoundKey is a recovery key and where it is kept.
type FoundKey = keys.Result

// keychain stands in for the system's in tests.
var keychain keys.Keychain

func (h *Host) keyOptions() keys.Options {
	c := h.Config
	return keys.Options{
		Source:        keys.Source(c.KeySource),
		UserMasterKey: keys.Secret(c.UserMasterKey), SystemKey: keys.Secret(c.SystemKey),
		KeyFile: c.KeyFile, KeyDir: c.KeyDir, CredentialsDir: c.CredentialsDir, DataDir: c.DataDir,
		KCAccount: c.KCAccount, KCUser: c.KCUser, KCSystem: c.KCSystem,
		OPUser: c.OPUser, OPSystem: c.OPSystem,
		Keychain: keychain,
	}
}

func (h *Host) vaultOptions(key keys.Key) vault.Options {
	return vault.Options{Keys: vaultKeys(key), Zone: h.Config.Zone}
}

func vaultKeys(key keys.Key) sealedfs.Keys { return sealedfs.Keys{Master: key, System: key.System()} }

func authKeys(key keys.Key) sealedfs.Keys { return oauth.SealKeys(key.System()) }

// HasVault reports whether the vault exists. Anything else in its place is an
// error, and is left untouched.
func (h *Host) HasVault() (bool, error) {
	state, err := sealedfs.Probe(h.Config.DB)
	switch {
	case err != nil:
		return false, err
	case state == sealedfs.PlainSQLite:
		return false, memory.Errorf(memory.Unsupported,
			"%s is a plain SQLite database, probably a V1 vault, and was left untouched. Set %s to a new folder, then run `mycelium init` and `mycelium import \"%s\"`; or rename the V1 folder, and import it by its new name",
			h.Config.DB, config.DataDir, filepath.Dir(h.Config.DB))
	case state == sealedfs.Foreign && jobs.IsV1(h.Config.DB):
		return false, memory.Errorf(memory.Unsupported, "%v. Set %s to another folder first", jobs.UnreadableV1(filepath.Dir(h.Config.DB)), config.DataDir)
	case state == sealedfs.Foreign:
		return false, memory.Errorf(memory.Unsupported,
			"%s is not a Mycelium vault, or its header is destroyed; it was left untouched. Run `mycelium restore BACKUP`, or set %s to another folder", h.Config.DB, config.DataDir)
	}
	return state == sealedfs.Sealed, nil
}

// Key returns the recovery key, checked against the vault if there is one. It
// first finishes or clears away a rotation that was interrupted.
func (h *Host) Key(ctx context.Context) (FoundKey, error) {
	exists, err := h.HasVault()
	if err != nil {
		return FoundKey{}, err
	}
	found, err := keys.Load(ctx, h.keyOptions())
	h.warn(found.Warnings)
	if !exists {
		return found, err
	}
	if err == nil {
		err = h.settle(found)
	}
	if memory.CodeOf(err) != memory.BadKey {
		return found, err
	}
	if _, waiting := h.rescued(found.Key); waiting {
		// Not BadKey, on which a restore would set aside a vault whose key nobody may have.
		return found, memory.Errorf(memory.Invalid,
			"wrong key: the one in %s is from before `key rotate`, and nothing was changed. Put the new one there; `mycelium key show --new` prints it", found.Where)
	}
	return h.finishRotation(ctx, found, err)
}

// fits checks a key against the existing vault's key-check values.
func (h *Host) fits(key keys.Key) error { return sealedfs.Fits(h.Config.DB, vaultKeys(key)) }

func (h *Host) wrongKey(found FoundKey) error {
	return memory.Errorf(memory.BadKey,
		"wrong key: the one in %s does not open the vault at %s, and nothing was changed. Supply this vault's recovery key, which after `key rotate` is the new one (`mycelium key restore` stores it), or check %s",
		found.Where, h.Config.DB, config.DataDir)
}

// Setup reports what [Host.Init] found and made.
type Setup struct {
	FoundKey
	NewVault bool
}

// Init opens the vault, first making the recovery key and the vault if they are
// missing. It never replaces either, and makes no key for an existing vault.
func (h *Host) Init(ctx context.Context) (*App, Setup, error) {
	exists, err := h.HasVault()
	if err != nil {
		return nil, Setup{}, err
	}
	setup := Setup{NewVault: !exists}
	if exists {
		setup.FoundKey, err = h.Key(ctx)
	} else if setup.FoundKey, err = keys.Provision(ctx, h.keyOptions()); err == nil {
		err = h.record(setup.FoundKey)
	}
	if err != nil {
		return nil, setup, err
	}
	a, err := h.openWith(ctx, setup.FoundKey)
	return a, setup, err
}

// RestoreKey stores a recovery key where later commands will find it. If there
// is a vault, the key must be the one that opens it.
func (h *Host) RestoreKey(ctx context.Context, key keys.Key) (FoundKey, error) {
	exists, err := h.HasVault()
	if exists {
		err = h.fits(key)
	}
	if memory.CodeOf(err) == memory.BadKey {
		err = memory.Errorf(memory.BadKey, "wrong key: it does not open the vault at %s, so it was not stored. Check it for a slip, or check %s", h.Config.DB, config.DataDir)
	}
	if err != nil {
		return FoundKey{}, err
	}
	found, err := keys.Restore(ctx, h.keyOptions(), key)
	if err != nil {
		return found, err
	}
	return found, h.record(found)
}

// record notes where the key is, for processes started with an empty environment.
func (h *Host) record(found FoundKey) error {
	warnings, err := h.Config.Remember(string(found.Source))
	h.warn(found.Warnings)
	h.warn(warnings)
	if err != nil && !found.New {
		// The key was found without the record, so the vault can do without it.
		h.Log.Warn(errors.Join(errors.New("the key's source was not recorded"), err).Error())
		return nil
	}
	return err
}

func (h *Host) warn(warnings []string) {
	for _, warning := range warnings {
		h.Log.Warn(warning)
	}
}
