package app

import (
	"context"
	"errors"
	"os"
	"strconv"

	"mycelium/internal/admin/demo"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/store/keys"
)

// Demo serves the portal on a scratch vault of fictional data until ctx ends, and
// then deletes it. Of the host's settings it uses only the time zone, and a port
// given as a flag. Its key is never stored.
func (h *Host) Demo(ctx context.Context, ready func(name, url string)) (err error) {
	dir, err := os.MkdirTemp("", "mycelium-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	env := map[string]string{
		"HOME": dir, "USERPROFILE": dir, config.DisableEmbed: "1", config.RESTPort: "0",
		config.AuthSecret: keys.Generate().Hex(),
	}
	if h.Config.Origin(config.RESTPort) == config.FromFlag {
		env[config.RESTPort] = strconv.Itoa(h.Config.RESTPort)
	}
	scratch := &Host{Log: h.Log}
	if scratch.Config, err = config.Load(nil, func(name string) string { return env[name] }); err != nil {
		return err
	}
	scratch.Config.Zone = h.Config.Zone
	a, err := scratch.openWith(ctx, keys.Result{Key: keys.Generate()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	if err := a.fillDemo(ctx); err != nil {
		return err
	}
	return scratch.Serve(ctx, []func() (Service, error){func() (Service, error) { return a.portal(true) }}, ready)
}

func (a *App) fillDemo(ctx context.Context) error {
	if err := demo.Fill(ctx, a.Vault, a.Registry, a.BridgeFolder()); err != nil {
		return err
	}
	_, phone := a.CreateToken("Wren's phone", oauth.Ingest, memory.Grant{NoSensitive: true})
	_, digest := a.CreateToken("Sunday digest", oauth.Read, memory.Grant{NoSensitive: true})
	desktop := a.grantFile().Set(ctx, "claude-desktop", memory.Grant{})
	editor := a.grantFile().Set(ctx, "cursor", memory.Grant{
		NoSensitive: true, Except: memory.Scope{Kinds: []memory.Kind{memory.KindHealth}, Folders: []string{"swimming"}},
	})
	return errors.Join(phone, digest, desktop, editor, a.Map(ctx, nil))
}
