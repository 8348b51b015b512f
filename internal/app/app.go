// Package app boots Mycelium: it resolves the keys once, opens the vault, builds
// the tool registry and starts the transports.
package app

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/config"
	"mycelium/internal/search"
	"mycelium/internal/serve/mcpserver"
	"mycelium/internal/serve/tool"
	"mycelium/internal/serve/toolset"
	"mycelium/internal/service"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/vault"
)

// Version is the release. A build may set it with -ldflags "-X".
var Version = "0.2.0"

// Host is a machine's settings and log, before any vault is open.
type Host struct {
	Config *config.Config
	Log    *slog.Logger
	// Command is the name of the command that is running.
	Command string
}

// App is an open vault with its tools.
type App struct {
	*Host
	Vault      *vault.Vault
	Operations *service.Service
	// Registry holds every tool, and runs each call as the caller's grants allow.
	Registry *tool.Registry
	Searcher *search.Searcher
	// KeyPlace says where the recovery key was found.
	KeyPlace string

	// unguarded runs each call as the viewer that it comes with.
	unguarded     *tool.Registry
	systemKey     *keys.Key
	stopAccessLog func()
}

// newApp builds the tools around an open vault, which it closes if it fails.
func (h *Host) newApp(v *vault.Vault, found keys.Result) (a *App, err error) {
	a = &App{Host: h, Vault: v, KeyPlace: found.Where, systemKey: new(found.Key.System())}
	a.Searcher = a.newSearcher()
	a.Operations = &service.Service{
		Vault: v, Searcher: a.Searcher, SetAside: h.Storage().SetAside, PublicServer: a.publicServer,
		ForgetOutside: a.BridgeFolder().Forget,
	}
	options := toolset.Options{Service: a.Operations, Research: a.research(), Bridge: a.bridgeLink()}
	tools := append(toolset.Tools(options), toolset.Prompts(options)...)
	if a.unguarded, err = tool.NewRegistry(h.Log, tools...); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	a.stopAccessLog = a.startAccessLog()
	a.Registry = a.unguarded.With(h.guard)
	h.Log.Debug("vault open", "path", h.Config.DB, "key", found.Where)
	return a, nil
}

// Close closes the vault.
func (a *App) Close() error {
	a.stopAccessLog()
	return errors.Join(a.Vault.Close(), a.Searcher.Models.Close())
}

// ServeStdio serves one MCP client until in ends or ctx is cancelled.
func (a *App) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	defer a.startBackground(ctx)()
	grant, _ := a.LocalGrant() // each call reports a grant that cannot be read
	return mcpserver.ServeStdio(ctx, a.mcpServer(grant.ReadOnly), in, out)
}

// Serve is [Host.Serve], with the vault's background work beside it.
func (a *App) Serve(ctx context.Context, builders []func() (Service, error), ready func(name, url string)) error {
	defer a.startBackground(ctx)()
	return a.Host.Serve(ctx, builders, ready)
}

// mcpServer offers the tools that the settings choose.
func (a *App) mcpServer(readOnly bool) *mcp.Server {
	offer := a.offer(readOnly)
	info := serverInfo()
	info.Instructions = offer.Instructions()
	return mcpserver.New(offer.From(a.Registry), info)
}

func (h *Host) offer(readOnly bool) toolset.Offer {
	return toolset.Offer{Core: h.Config.Tools == config.CoreTools, ReadOnly: readOnly}
}

func serverInfo() mcpserver.Info {
	return mcpserver.Info{Name: "mycelium", Title: "Mycelium", Version: Version, Instructions: toolset.Instructions}
}
