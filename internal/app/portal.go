package app

import "mycelium/internal/serve/portal"

// Portal returns the REST API with the portal's pages beside it.
func (a *App) Portal() (Service, error) { return a.portal(false) }

func (a *App) portal(demo bool) (Service, error) {
	pages := portal.New(portal.Options{
		Vault: a.Vault, Registry: a.Registry, Searcher: a.Searcher, Desk: a.BridgeDesk(), Access: a, Publishing: a.publishing(), Demo: demo,
	})
	service, err := a.restWith(pages)
	service.Home, service.Close = "Portal", pages.Close
	return service, err
}
