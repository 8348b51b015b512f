package app

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"mycelium/internal/serve/portal"
	"mycelium/internal/serve/rest"
)

// Portal returns the REST API with the portal's pages beside it.
func (a *App) Portal() (Service, error) { return a.portal(false) }

func (a *App) portal(demo bool) (Service, error) {
	pages := portal.New(portal.Options{
		Service: a.Operations, Registry: a.Registry, BridgeFolder: a.BridgeFolder(), Access: a, Demo: demo,
	})
	signIn := &rest.SignIn{}
	service, err := a.restWith(pages, signIn)
	service.Home, service.Close = "Portal", pages.Close
	// A log file or a journal may be read by others, so the link goes only to a terminal.
	if term.IsTerminal(int(os.Stderr.Fd())) {
		service.Announced = func(url string) {
			signIn.Start(func(path string) {
				fmt.Fprintf(os.Stderr, "If the portal asks you to sign in, this link works once: %s%s\n", url, path)
			})
		}
	}
	return service, err
}
