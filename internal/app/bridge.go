package app

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/bridge"
	"mycelium/internal/bridge/household"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/mcpserver"
	"mycelium/internal/serve/tool"
	"mycelium/internal/serve/toolset"
)

// BridgeToken returns the source of the secret in the bridge's URL. It first moves
// a plain token out of the bridge's folder.
func (h *Host) BridgeToken() bridge.Token {
	token := bridge.Token{Fixed: string(h.Config.Bridge.Token), Dir: h.Config.BridgeDir(), KeyDir: h.Config.KeyDir}
	if err := token.Hide(); err != nil {
		h.Log.Warn("the bridge's token is still in its folder; run `mycelium bridge url` in a shell to move it",
			"cause", err)
	}
	return token
}

// BridgeFiles returns the bridge's queue and media store, which need no key.
func (h *Host) BridgeFiles() *bridge.Folder {
	return bridge.NewFolder(h.Config.BridgeDir(), h.Config.Bridge.MediaQuota)
}

// BridgeFolder is [Host.BridgeFiles] with the vault as its archive, if the owner
// has turned that on.
func (a *App) BridgeFolder() *bridge.Folder {
	folder := a.BridgeFiles()
	if a.Config.Bridge.Answering {
		folder.Archive = bridgeVault{a}
	}
	return folder
}

func (a *App) bridgeLink() toolset.Bridge {
	return toolset.Bridge{BridgeFolder: a.BridgeFolder(), Answering: a.Config.Bridge.Answering}
}

// Bridge returns the muse bridge as a service.
func (a *App) Bridge() (Service, error) { return a.bridgeService(a.BridgeFolder(), &bridgeVault{a}) }

// BridgeAlone returns the bridge for a process that serves nothing else. It opens
// the vault only if the settings use it, never makes one, and does without one
// that will not open.
func (h *Host) BridgeAlone(ctx context.Context) (Service, error) {
	if err := h.BridgeToken().Check(); err != nil {
		return Service{}, err
	}
	if h.backendName() != config.BackendVault && !h.Config.Bridge.Answering {
		return h.bridgeService(h.BridgeFiles(), nil)
	}
	a, err := h.openExisting(ctx)
	if err != nil {
		h.Log.Warn("the bridge runs without the vault, so without its household tasks and its records: " + err.Error())
		return h.bridgeService(h.BridgeFiles(), nil)
	}
	service, err := a.Bridge()
	if err != nil {
		return Service{}, errors.Join(err, a.Close())
	}
	service.Close = a.Close
	return service, nil
}

func (h *Host) openExisting(ctx context.Context) (*App, error) {
	if exists, err := h.HasVault(); err != nil {
		return nil, err
	} else if !exists {
		return nil, memory.Errorf(memory.NotFound,
			"there is none yet. Run `mycelium init` and restart the bridge, or set MUSE_MCP_BACKEND")
	}
	return h.Open(ctx)
}

// bridgeService builds the bridge. reach is nil without a vault.
func (h *Host) bridgeService(folder *bridge.Folder, reach *bridgeVault) (Service, error) {
	var tasks household.Tasks
	var observe func(context.Context, string, bool)
	if reach != nil {
		tasks, observe = reach, reach.observe
	}
	c, token := h.Config.Bridge, h.BridgeToken()
	if err := token.Check(); err != nil {
		return Service{}, err
	}
	if err := folder.Queue.Prepare(); err != nil {
		return Service{}, memory.Errorf(memory.Unavailable, "cannot make the bridge's folders (%v); "+
			"set %s to a folder that this user can write", err, config.BridgeDataDir)
	}
	h.warnOfSharedHost()
	homeAssistant := h.homeAssistant()
	b := bridge.New(bridge.Options{
		Folder: folder, Household: h.household(tasks, homeAssistant), HomeAssistant: homeAssistant,
		OnAsk: h.ownersProgram(config.BridgeOnAsk, c.OnAsk, config.BridgeAnswerer+"=1"),
		Disk:  h.disk(h.Config.BridgeDir()), Log: h.Log, Observe: observe,
	})
	registry, err := tool.NewRegistry(h.Log, b.Tools()...)
	if err != nil {
		return Service{}, err
	}
	server := mcpserver.New(registry,
		mcpserver.Info{Name: bridge.Name, Version: Version, Instructions: bridge.Instructions})
	guide := &mcp.Resource{
		URI: bridge.GuideURI, Name: "guide", Description: "What muse can do here, and which tool to use for what.",
		MIMEType: "text/markdown",
	}
	server.AddResource(guide, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{
			Contents: []*mcp.ResourceContents{{URI: guide.URI, MIMEType: guide.MIMEType, Text: b.Guide("")}},
		}, nil
	})
	return Service{
		Name: "Muse bridge", Path: " (`mycelium bridge url` prints its secret URL)",
		Listen:  listener.Config{Port: strconv.Itoa(c.Port), PortSetting: config.BridgePort},
		Handler: bridge.Gate(token, c.PublicHost, mcpserver.HTTPHandler(server)),
		Run: func(ctx context.Context, _ string) error {
			b.Run(ctx)
			return nil
		},
	}, nil
}

// warnOfSharedHost matters because a client that finds OAuth metadata on a host
// insists on signing in, even at a URL that needs none.
func (h *Host) warnOfSharedHost() {
	oauth, err := url.Parse(h.Config.Remote.BaseURL)
	public := url.URL{Host: h.Config.Bridge.PublicHost}
	if err == nil && public.Host != "" && strings.EqualFold(oauth.Hostname(), public.Hostname()) {
		h.Log.Warn(config.BridgePublicHost + " is also the OAuth server's host name, " +
			"so some clients will demand a sign-in at the bridge; give the bridge a host name of its own")
	}
}
