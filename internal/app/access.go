package app

import (
	"context"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// startAccessLog records the registry's calls in the vault until stop is called.
func (a *App) startAccessLog() (stop func()) {
	log := a.Vault.OpenAccessLog(a.Config.DB)
	a.unguarded.Observe(func(ctx context.Context, name string, failed bool) {
		log.Record(a.callerName(ctx), name, failed)
	})
	return func() {
		// The calls themselves took effect, so this must not look like their failure.
		if err := log.Close(); err != nil {
			a.Log.Warn("the last calls are missing from the access log", "cause", err)
		}
	}
}

// callerName ends with the id of the grant that the call ran under, if it has one.
func (h *Host) callerName(ctx context.Context) string {
	v := memory.ViewerOf(ctx)
	id := v.Client
	if h.Config.Bridge.Answerer {
		id = AnswererID
	} else if id == "" && v.Audience == memory.AudienceAssistant {
		id = h.Config.Client
	}
	if id == "" {
		return tool.Caller(ctx)
	}
	return tool.Caller(ctx) + " (" + id + ")"
}

// Accesses returns the entries of the access log, oldest first.
func (a *App) Accesses(ctx context.Context, filter vault.AccessFilter) ([]vault.Access, error) {
	return a.Vault.Accesses(ctx, a.Config.DB, filter)
}
