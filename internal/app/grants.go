package app

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"mycelium/internal/admin/connect"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// recentDays is how far back a client's recent calls go.
const recentDays = 7

// ListClients returns this machine's clients, the bridge's answerer if there is one,
// and then the remote clients, each with its grant and its recent calls.
func (a *App) ListClients(ctx context.Context) ([]service.Client, error) {
	clients, localErr := a.localClients()
	remote, remoteErr := a.Grants()
	for _, g := range remote {
		c := service.Client{
			ID: g.ID, Name: g.Name, Type: service.OAuthClient, Scope: g.Scope.String(), Grant: g.Limits,
			OAuthID: g.ClientID, Origin: g.Origin, Created: g.Created, LastUsed: g.LastUsed,
		}
		if g.ClientID == "" {
			c.Type = service.TokenClient
		}
		clients = append(clients, c)
	}
	calls, err := a.Vault.AccessesSince(ctx, a.Config.DB, a.Vault.Now().AddDate(0, 0, -recentDays))
	for i := range clients {
		c := &clients[i]
		var own []vault.Access
		for _, call := range calls {
			// A remote client's id is last in its name, and a stdio client could put any id there.
			if !strings.HasSuffix(call.Client, " ("+c.ID+")") || strings.HasPrefix(call.Client, "http:") != c.Remote() {
				continue
			}
			if call.Client = c.Name; call.Time.After(c.LastUsed) {
				c.LastUsed = call.Time
			}
			if call.Calls > 0 {
				own = append(own, call)
			}
		}
		c.Recent = vault.AccessTotals(own)
		slices.Reverse(c.Recent)
	}
	return clients, errors.Join(localErr, remoteErr, err)
}

// localClients returns those that start Mycelium, and any other that has a grant.
func (h *Host) localClients() (clients []service.Client, err error) {
	grants, err := h.grantFile().Read()
	if err != nil {
		return nil, err
	}
	add := func(id, name string, of service.ClientType, grant memory.Grant) {
		clients = append(clients, service.Client{ID: id, Name: name, Type: of, Scope: "write", Grant: grant})
	}
	for _, client := range h.Clients() {
		grant, stored := grants[client.Name]
		delete(grants, client.Name)
		// `mycelium doctor` reports a config file that cannot be read.
		if entry, _ := client.Entry(); entry != nil && entry.Command != "" {
			if entry.Env[config.Client] != client.Name { // so no grant holds for it
				grant = memory.Grant{}
			}
		} else if !stored && !client.HasHook() {
			continue
		}
		add(client.Name, client.Title, service.LocalClient, grant)
	}
	answerer, stored := grants[AnswererID]
	delete(grants, AnswererID)
	for _, id := range slices.Sorted(maps.Keys(grants)) {
		add(id, id, service.LocalClient, grants[id])
	}
	if answerer.NoSensitive = true; stored || h.Config.Bridge.Answering || h.Config.Bridge.OnAsk != "" {
		add(AnswererID, "The bridge's answerers", service.AnswererClient, answerer)
	}
	return clients, nil
}

// FindClient returns the client with an id, or with a name that only one has. A client
// that `connect` knows, and the answerer, are found even before they are set up.
func (a *App) FindClient(ctx context.Context, word string) (service.Client, error) {
	clients, err := a.ListClients(ctx)
	if err != nil {
		return service.Client{}, err
	}
	id := strings.ToLower(strings.TrimSpace(word))
	if i := slices.IndexFunc(clients, func(c service.Client) bool { return c.ID == id }); i >= 0 {
		return clients[i], nil
	}
	named := slices.DeleteFunc(clients, func(c service.Client) bool { return !strings.EqualFold(c.Name, id) })
	known, unknown := connect.Find(a.Clients(), id)
	switch {
	case id == AnswererID:
		return service.Client{
			ID: id, Name: id, Type: service.AnswererClient, Scope: "write", Grant: memory.Grant{NoSensitive: true},
		}, nil
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return service.Client{}, memory.Errorf(memory.Invalid,
			"%d clients have that name; give an id from `mycelium clients list`", len(named))
	case unknown == nil && known.Name != id:
		return a.FindClient(ctx, known.Name)
	case unknown == nil:
		return service.Client{ID: id, Name: known.Title, Type: service.LocalClient, Scope: "write"}, nil
	}
	return service.Client{}, memory.Errorf(memory.NotFound,
		"no client or token has that id or name; `mycelium clients list` shows them")
}

// SetGrant replaces the grant of a client that [App.FindClient] or [App.ListClients]
// gave. It holds from the client's next call on.
func (a *App) SetGrant(ctx context.Context, c service.Client, grant memory.Grant) (set service.GrantSet, err error) {
	switch {
	case c.Remote():
		err = a.withAuthStore(func(store *oauth.Store) error { return store.SetLimits(c.ID, grant) })
	case c.Type == service.AnswererClient && !grant.NoSensitive:
		return set, memory.Errorf(memory.Invalid, "an answerer never sees anything sensitive, so nothing was changed")
	default:
		set, err = a.SetLocalGrant(ctx, c, grant)
	}
	if err != nil {
		return set, err
	}
	set.Unmatched, err = service.Unmatched(ctx, a.Vault, grant)
	return set, err
}

// SetLocalGrant is [App.SetGrant] for a client of this machine. It needs no vault.
func (h *Host) SetLocalGrant(ctx context.Context, c service.Client, grant memory.Grant) (service.GrantSet, error) {
	if _, err := config.ParseClientName(c.ID); err != nil {
		return service.GrantSet{}, memory.Errorf(memory.Invalid, "a client's name %v", err)
	}
	var change connect.Change
	err := h.grantFile().Set(ctx, c.ID, grant)
	for _, known := range h.Clients() {
		if err == nil && known.Name == c.ID {
			change, err = known.Identify()
		}
	}
	return service.GrantSet{MustRestart: change.Changed}, err
}

// LocalClient returns a client that `connect` knows, with its grant.
func (h *Host) LocalClient(c connect.Client) (service.Client, error) {
	grants, err := h.grantFile().Read()
	return service.Client{
		ID: c.Name, Name: c.Title, Type: service.LocalClient, Scope: "write", Grant: grants[c.Name],
	}, err
}
