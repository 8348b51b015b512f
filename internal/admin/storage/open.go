// Package storage looks after the vault's file and its key: first setup, opening,
// checking, repair, restore and key rotation.
package storage

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
)

// Manager acts on the vault that its settings name.
type Manager struct {
	Config *config.Config
	Log    *slog.Logger
	// Command is the name of the command that is running.
	Command string
	// onlyChecking is set while a file is verified. It may be a backup, which does not count as a vault in use.
	onlyChecking bool
}

// VaultOptions returns the options that open the vault with key.
func (m Manager) VaultOptions(key keys.Key) vault.Options {
	return vault.Options{Keys: vaultKeys(key), Zone: m.Config.Zone, Command: m.Command}
}

// HasVault reports whether the vault exists. Anything else in its place is an
// error, and is left untouched.
func (m Manager) HasVault() (bool, error) {
	path := m.Config.DB
	state, err := sealedfs.Probe(path)
	switch {
	case err != nil:
		return false, err
	case state == sealedfs.PlainSQLite:
		return false, memory.Errorf(memory.Unsupported,
			"%s is a plain SQLite database, probably a V1 vault, and was left untouched. "+
				"Set %s to a new folder, then run `mycelium init` and `mycelium import \"%s\"`; "+
				"or rename the V1 folder, and import it by its new name", path, config.DataDir, filepath.Dir(path))
	case state == sealedfs.Foreign && sink.IsV1(path):
		return false, memory.Errorf(memory.Unsupported,
			"%v. Set %s to another folder first", sink.UnreadableV1(filepath.Dir(path)), config.DataDir)
	case state == sealedfs.Foreign:
		return false, memory.Errorf(memory.Unsupported,
			"%s is not a Mycelium vault, or its header is destroyed; it was left untouched. "+
				"Run `mycelium restore BACKUP`, or set %s to another folder", path, config.DataDir)
	}
	return state == sealedfs.Sealed, nil
}

// Create says how far [Manager.Open] may go when there is no vault. Each level
// allows all that those before it do.
type Create int

// The levels.
const (
	// CreateVault makes a first vault, if there is a key already.
	CreateVault Create = iota
	// CreateKey makes the key too.
	CreateKey
	// CreateAnother makes a vault although its key is in use for one elsewhere.
	CreateAnother
	// CreateAfresh makes a vault even where one has gone missing.
	CreateAfresh
)

// Setup reports what [Manager.Open] found and made.
type Setup struct {
	keys.Result
	NewVault bool
}

// Open opens the vault, or makes it if create allows. It never replaces a vault or
// a key, and makes no key for an existing vault.
func (m Manager) Open(ctx context.Context, create Create) (v *vault.Vault, setup Setup, err error) {
	exists, err := m.HasVault()
	if err != nil {
		return nil, setup, err
	}
	if !exists {
		if setup.Result, err = m.keyForNewVault(ctx, create); err != nil {
			// Another process may be setting up at the same time, and have just made it.
			if exists, _ = m.HasVault(); !exists {
				return nil, setup, err
			}
		}
	}
	if setup.NewVault = !exists; exists {
		if setup.Result, err = m.Key(ctx); err != nil {
			return nil, setup, err
		}
	}
	if v, err = vault.Open(ctx, m.Config.DB, m.VaultOptions(setup.Key)); err == nil && setup.NewVault {
		m.remember(setup.Result)
	}
	return v, setup, err
}

// keyForNewVault returns the key for a new vault, or the reason not to make one.
func (m Manager) keyForNewVault(ctx context.Context, create Create) (keys.Result, error) {
	found, err := keys.Load(ctx, m.keyOptions())
	if create < CreateAfresh {
		if sign := m.signOfEarlierVault(found); sign != "" {
			return found, memory.Errorf(memory.NotFound,
				"the vault at %s is missing, although %s. No empty one was made in its place. "+
					"Mount its disk, or set %s to the folder it has moved to, or run `mycelium restore BACKUP`. "+
					"To start again with an empty vault, run `mycelium init --new`", m.Config.DB, sign, config.DataDir)
		}
	}
	if err != nil && (create < CreateKey || !errors.Is(err, keys.ErrNoKey)) {
		return found, err
	}
	// A key and a folder that are both given for this run are meant to go together.
	deliberate := found.Source == keys.SourceEnv && m.Config.Origin(config.DataDir) != config.FromDefault
	if err == nil && create < CreateAnother && !deliberate {
		if others := m.othersUsing(found); len(others) > 0 {
			return found, memory.Errorf(memory.NotFound,
				"there is no vault at %s, and this key belongs to the one at %s. Set %s to your vault's folder, "+
					"best in %s; or run `mycelium init` to make a second, empty vault",
				m.Config.DB, others[0].Path, config.DataDir, m.Config.File)
		}
	}
	m.startList()
	if create < CreateKey {
		m.warn(found.Warnings)
		return found, nil
	}
	if found, err = keys.Provision(ctx, m.keyOptions()); err != nil {
		return found, err
	}
	return found, m.recordSource(found)
}

// Check verifies the whole vault. It needs the key, but not a vault that opens.
func (m Manager) Check(ctx context.Context, progress vault.Progress) (vault.Findings, error) {
	m.onlyChecking = true
	found, err := m.Key(ctx)
	if err != nil {
		return vault.Findings{}, err
	}
	return vault.Check(ctx, m.Config.DB, m.VaultOptions(found.Key), progress)
}
