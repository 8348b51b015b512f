package app

import (
	"context"
	"strconv"

	"mycelium/internal/config"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/public"
	"mycelium/internal/serve/toolset"
)

// The public server's files lie beside the vault, under its name and this suffix.
const publicSuffix = "-public"

func (a *App) publicServer() (url string, running bool) {
	c := a.Config
	url, running = public.Locate(c.DB + publicSuffix)
	// An assistant's process seldom has the daemon's environment, so the
	// server's word beats this process's defaults.
	if url == "" || c.Origin(config.PublicURL) != config.FromDefault {
		url = c.PublicURL
	}
	return url, running
}

func (a *App) research() toolset.Research {
	return toolset.Research{ResearchTools: a.Config.ResearchTools}
}

// Public returns the server of published documents as a service.
func (a *App) Public() (Service, error) {
	c := a.Config
	announcement, err := public.Announce(c.DB+publicSuffix, c.PublicURL)
	if err != nil {
		return Service{}, err
	}
	documents := a.Vault.OpenPublished()
	return Service{
		Name: "Public pages",
		Listen: listener.Config{
			Host: c.PublicHost, Port: strconv.Itoa(c.PublicPort), HostSetting: config.PublicHost,
			PortSetting: config.PublicPort,
		},
		Handler: public.Handler(documents, c.PublicURL, a.Log),
		Run: func(ctx context.Context, bound string) error {
			if c.PublicPort == 0 && c.Origin(config.PublicURL) == config.FromDefault {
				return announcement.Keep(ctx, bound)
			}
			return announcement.Keep(ctx, c.PublicURL)
		},
		Close: func() error {
			announcement.Close()
			if err := documents.Close(); err != nil {
				a.Log.Warn("the last visits were not counted", "cause", err)
			}
			return nil
		},
	}, nil
}
