package app

import (
	"context"
	"encoding/json"
	"errors"

	"mycelium/internal/admin/hook"
	"mycelium/internal/admin/login"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/transfer/sink"
)

// HookVault returns the vault for a coding agent's hook. caller names the hook in the access log.
func (h *Host) HookVault(caller string) hook.Vault {
	if h.Login().Exists() {
		return login.HookVault{Place: h.Login()}
	}
	return hookVault{h, caller}
}

// hookVault opens the vault for each call, because many events need none.
type hookVault struct {
	host   *Host
	caller string
}

func (v hookVault) open(ctx context.Context, use func(context.Context, *App) error) error {
	a, err := v.host.Open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(tool.WithCaller(ctx, v.caller), a), a.Close())
}

func (v hookVault) Briefing(ctx context.Context, folder string) (text string, err error) {
	args, _ := json.Marshal(map[string]string{"project": folder}) // a string always encodes
	err = v.open(ctx, func(ctx context.Context, a *App) (err error) {
		text, err = a.Registry.Call(ctx, "getContext", args)
		return err
	})
	return text, err
}

func (v hookVault) Store(ctx context.Context, messages []memory.Message) error {
	return v.open(ctx, func(ctx context.Context, a *App) error {
		viewer, err := a.asClient(memory.ViewerOf(ctx))
		// What an answering program hears is a stranger's text, not the owner's.
		if err != nil || viewer.Grant.ReadOnly || a.Config.Bridge.Answerer {
			a.Registry.Observed(ctx, "import", true)
			return err // a refusal is no fault, and these turns must not be stored later either
		}
		_, err = sink.Messages(memory.WithViewer(ctx, viewer), a.Vault, memory.ViaHook, v.caller, messages)
		a.Registry.Observed(ctx, "import", err != nil)
		return err
	})
}
