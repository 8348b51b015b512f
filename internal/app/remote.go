package app

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/machine"
	"mycelium/internal/serve/mcpserver"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/serve/quota"
	"mycelium/internal/serve/rest"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
)

// RemoteName is the name under which [App.Remote] is announced.
const RemoteName = "MCP over HTTP"

// Remote returns MCP over HTTP, with its authorization server, as a service.
func (a *App) Remote() (Service, error) {
	c := a.Config.Remote
	if err := checkCredentials(a.Config); err != nil {
		return Service{}, err
	}
	store, err := a.openAuthStore()
	if err != nil {
		return Service{}, err
	}
	limiter := quota.New(c.DailyQuota, a.disk(filepath.Dir(a.Config.DB)))
	tools := named(oauth.Write, machine.Narrow(limited(limiter, a.toolsByScope())))
	server, err := oauth.NewServer(store, oauth.Options{
		BaseURL: c.BaseURL, Secret: string(c.AuthSecret), Log: a.Log, OfferDocuments: a.Config.OfferClientDocuments(),
		Email: c.Email, Password: string(c.Password),
		ShowEmail: a.Config.Origin(config.UserEmail) == config.FromDefault,
		OnRefusal: func(ctx context.Context, g oauth.Grant, needs oauth.Scope) {
			a.Registry.Observed(callingAs(ctx, g, needs), "(needs the scope "+needs.String()+")", true)
		},
		Resources: []oauth.Resource{
			{Pattern: oauth.MCPPath, Needs: oauth.Read, Handler: tools},
			{Pattern: oauth.MCPPath + "/{$}", Needs: oauth.Read, Handler: tools},
			{Pattern: rest.IngestPrefix, Needs: oauth.Ingest,
				Handler: named(oauth.Ingest, limited(limiter, a.ingest()))},
			{Pattern: machine.Prefix, Needs: oauth.Write,
				Handler: named(oauth.Write, limited(limiter, a.machineRoutes()))},
		},
	})
	if err != nil {
		return Service{}, errors.Join(err, store.Close())
	}
	return Service{
		Name: RemoteName, Path: oauth.MCPPath, Handler: server, Close: store.Close,
		Listen: listener.Config{
			Host: c.Host, Port: strconv.Itoa(c.Port), HostSetting: config.HTTPHost, PortSetting: config.HTTPPort,
		},
		Run: func(ctx context.Context, _ string) error {
			if c.BaseURL != "" {
				a.Log.Info("Address for clients: " + c.BaseURL + oauth.MCPPath)
			}
			if host, plain := strings.CutPrefix(c.BaseURL, "http://"); plain && !listener.IsLoopback(host) {
				a.Log.Warn(config.BaseURL + " is not https, so the password and tokens travel in the clear, " +
					"and most clients will refuse it")
			}
			return server.Run(ctx)
		},
	}, nil
}

// checkCredentials names everything that is missing at once.
func checkCredentials(c *config.Config) error {
	var needs []string
	if utf8.RuneCountInString(string(c.Remote.AuthSecret)) < 32 {
		needs = append(needs,
			config.AuthSecret+" to 32 or more random characters, such as the output of `openssl rand -hex 32`")
	}
	if utf8.RuneCountInString(string(c.Remote.Password)) < 12 {
		needs = append(needs,
			config.UserPassword+" to the password that you will sign in with, of 12 or more characters")
	}
	if needs == nil {
		return nil
	}
	return memory.Errorf(memory.Invalid, "MCP over HTTP needs a sign-in. In the environment or in %s, set\n  %s",
		c.File, strings.Join(needs, "\n  "))
}

// toolsByScope serves every tool to a client that may write, and to any other
// only those that read.
func (a *App) toolsByScope() http.Handler {
	full, reading := mcpserver.SessionHandler(a.mcpServer(false)), mcpserver.SessionHandler(a.mcpServer(true))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !memory.ViewerOf(r.Context()).Grant.ReadOnly {
			full.ServeHTTP(w, r)
		} else {
			reading.ServeHTTP(w, r)
		}
	})
}

func (a *App) ingest() http.Handler {
	return rest.Ingest(rest.IngestOptions{
		// These routes show nothing, so their callers are never answerers.
		Registry: a.unguarded, Attachments: a.Operations,
		Health: func(ctx context.Context, body io.Reader) (string, error) {
			if grant := memory.ViewerOf(ctx).Grant; grant.ReadOnly ||
				!grant.Reaches(memory.Place{Kind: memory.KindHealth}) {
				return "", memory.Errorf(memory.Forbidden,
					"this client may not add health data, so nothing was changed")
			}
			return sink.IngestHealth(ctx, a.Vault, body)
		},
	})
}

// limited counts what each grant writes against its quota.
func limited(limiter *quota.Limiter, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, done := limiter.Begin(r.Context(), oauth.GrantOf(r.Context()).ID)
		defer done()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (h *Host) disk(dir string) quota.Disk {
	return quota.Disk{Dir: dir, Reserve: h.Config.Remote.DiskReserve}
}

// named names the caller by its grant, with the id that revokes it. It may write if it has that scope.
func named(writing oauth.Scope, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(callingAs(r.Context(), oauth.GrantOf(r.Context()), writing)))
	})
}

func callingAs(ctx context.Context, g oauth.Grant, writing oauth.Scope) context.Context {
	viewer := memory.Viewer{Audience: memory.AudienceAssistant, Client: g.ID, Grant: g.Limits}
	viewer.Grant.ReadOnly = g.Limits.ReadOnly || !g.Scope.Allows(writing)
	viewer.AddOnly = !g.Scope.Allows(oauth.Write)
	return tool.WithCaller(memory.WithViewer(ctx, viewer), "http: "+g.Name)
}

// Grants lists the approved clients and the scripts' tokens, oldest first. Like
// [App.RevokeGrant], it works whether or not any process serves them.
func (a *App) Grants() (grants []oauth.Grant, err error) {
	if _, err := os.Stat(a.Config.Remote.AuthDB); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	err = a.withAuthStore(func(store *oauth.Store) (err error) {
		grants, err = store.Grants()
		return err
	})
	return grants, err
}

// RevokeGrant ends the grant with that id, from its next request on. An unknown
// id is a [memory.NotFound] error.
func (a *App) RevokeGrant(id string) error {
	return a.withAuthStore(func(store *oauth.Store) error { return store.Revoke(id) })
}

// RevokeAllGrants ends every grant, also those whose code is still unused, and returns them.
func (a *App) RevokeAllGrants() (revoked []oauth.Grant, err error) {
	err = a.withAuthStore(func(store *oauth.Store) (err error) {
		revoked, err = store.RevokeAll()
		return err
	})
	return revoked, err
}

// CreateToken returns a new bearer token for a script.
func (a *App) CreateToken(name string, scope oauth.Scope, limits memory.Grant) (token string, err error) {
	err = a.withAuthStore(func(store *oauth.Store) (err error) {
		var current bool
		token, current, err = store.CreateToken(name, scope, limits, string(a.Config.Remote.AuthSecret))
		if err == nil && !current {
			a.Log.Warn(config.AuthSecret + " is not the one that the server last started with; " +
				"this token works only once it starts with this one")
		}
		return err
	})
	return token, err
}

func (a *App) openAuthStore() (*oauth.Store, error) {
	store, err := oauth.OpenStore(a.Config.Remote.AuthDB, *a.systemKey)
	if err == nil {
		store.OnRevoke = a.endShareLinks
	}
	return store, err
}

// endShareLinks ends the share links that revoked clients made.
func (a *App) endShareLinks(clients []string) error {
	return a.Vault.Write(context.Background(), memory.Owner, func(w *vault.Writer) error {
		for _, client := range clients {
			w.EndShareLinksOf(client)
		}
		return nil
	})
}

func (a *App) withAuthStore(use func(*oauth.Store) error) error {
	store, err := a.openAuthStore()
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}
