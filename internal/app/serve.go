package app

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"golang.org/x/sync/errgroup"

	"mycelium/internal/config"
	"mycelium/internal/listener"
	"mycelium/internal/rest"
)

// Service is one HTTP surface of the daemon.
type Service struct {
	Name    string // as announced, such as "REST API"
	Path    string // where its address leads
	Listen  listener.Config
	Handler http.Handler
}

// REST returns the REST API as a service.
func (a *App) REST() (Service, error) {
	c := a.Config
	token := string(c.RESTToken)
	return Service{
		Name: "REST API", Path: "/api/v1/tools",
		Listen:  listener.Config{Host: c.RESTHost, Port: strconv.Itoa(c.RESTPort), HostSetting: config.RESTHost, PortSetting: config.RESTPort},
		Handler: rest.Handler(rest.Options{Registry: a.Registry, Attachments: a.Vault, Token: token, Version: Version}),
	}, rest.CheckBind(c.RESTHost, token)
}

// Serve binds every service or none, tells ready each one's address, and serves
// until ctx is cancelled or one fails. Open requests are finished first.
func (h *Host) Serve(ctx context.Context, services []Service, ready func(name, url string)) error {
	var listeners []*listener.Listener
	for _, service := range services {
		service.Listen.Log = h.Log
		l, err := listener.Listen(service.Listen)
		if err != nil {
			for _, bound := range listeners {
				err = errors.Join(err, bound.Close())
			}
			return err
		}
		listeners = append(listeners, l)
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, service := range services {
		ready(service.Name, listeners[i].URL()+service.Path)
		group.Go(func() error { return listeners[i].Serve(ctx, service.Handler) })
	}
	return group.Wait()
}
