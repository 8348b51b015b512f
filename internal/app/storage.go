package app

import (
	"context"

	"mycelium/internal/admin/storage"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/vault"
)

// Storage returns the manager of the vault's file and key.
func (h *Host) Storage() storage.Manager {
	return storage.Manager{Config: h.Config, Log: h.Log, Command: h.Command}
}

// HasVault is [storage.Manager.HasVault].
func (h *Host) HasVault() (bool, error) { return h.Storage().HasVault() }

// Key is [storage.Manager.Key].
func (h *Host) Key(ctx context.Context) (keys.Result, error) { return h.Storage().Key(ctx) }

// Open opens the vault. On a first run with a key at hand, it makes the vault and says so.
func (h *Host) Open(ctx context.Context) (*App, error) {
	a, setup, err := h.OpenOrCreate(ctx, storage.CreateVault)
	if err == nil && setup.NewVault {
		h.Log.Info("created an empty vault at " + h.Config.DB)
	}
	return a, err
}

// Init opens the vault. On a first run it makes the key and the vault.
func (h *Host) Init(ctx context.Context) (*App, storage.Setup, error) {
	return h.OpenOrCreate(ctx, storage.CreateKey)
}

// OpenOrCreate opens the vault, or makes it if create allows.
func (h *Host) OpenOrCreate(ctx context.Context, create storage.Create) (*App, storage.Setup, error) {
	if err := h.RequireOwnVault("this"); err != nil {
		return nil, storage.Setup{}, err
	}
	v, setup, err := h.Storage().Open(ctx, create)
	if err != nil {
		return nil, setup, err
	}
	a, err := h.newApp(v, setup.Result)
	return a, setup, err
}

// openWith opens the vault with a key that the caller has, and records nothing.
func (h *Host) openWith(ctx context.Context, found keys.Result) (*App, error) {
	v, err := vault.Open(ctx, h.Config.DB, h.Storage().VaultOptions(found.Key))
	if err != nil {
		return nil, err
	}
	return h.newApp(v, found)
}
