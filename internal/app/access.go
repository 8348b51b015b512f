package app

import (
	"context"

	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// startAccessLog records the registry's calls in the vault until stop is called.
func (a *App) startAccessLog() (stop func()) {
	log := a.Vault.OpenAccessLog(a.Config.DB)
	a.Registry.Observe(func(ctx context.Context, name string, failed bool) { log.Record(tool.Caller(ctx), name, failed) })
	return func() {
		// The calls themselves took effect, so this must not look like their failure.
		if err := log.Close(); err != nil {
			a.Log.Warn("the last calls are missing from the access log", "cause", err)
		}
	}
}

// Accesses returns the entries of the access log, oldest first.
func (a *App) Accesses(ctx context.Context, filter vault.AccessFilter) ([]vault.Access, error) {
	return a.Vault.Accesses(ctx, a.Config.DB, filter)
}
