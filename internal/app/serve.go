package app

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"golang.org/x/sync/errgroup"

	"mycelium/internal/config"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/rest"
)

// Service is one HTTP surface of the daemon.
type Service struct {
	Name string // as announced, such as "REST API"
	Path string // where its address leads
	// Home, if set, is announced too, with the address of its root.
	Home    string
	Listen  listener.Config
	Handler http.Handler
	// Run, if set, is the service's background work. It starts once the port is
	// bound, with the bound URL, and must return when ctx ends.
	Run func(ctx context.Context, url string) error
	// Announced, if set, is called with the bound URL once that has been announced.
	Announced func(url string)
	// Close, if set, frees what the handler uses once it has stopped.
	Close func() error
}

// REST returns the REST API as a service.
func (a *App) REST() (Service, error) { return a.restWith(nil, nil) }

func (a *App) restWith(pages http.Handler, signIn *rest.SignIn) (Service, error) {
	c := a.Config
	token := string(c.RESTToken)
	return Service{
		Name: "REST API", Path: "/api/v1/tools",
		Listen: listener.Config{
			Host: c.RESTHost, Port: strconv.Itoa(c.RESTPort), HostSetting: config.RESTHost,
			PortSetting: config.RESTPort,
		},
		Handler: a.guardRoutes(rest.Handler(rest.Options{
			Registry: a.Registry, Attachments: a.Operations, Token: token, SignIn: signIn, Version: Version,
			Pages: pages,
		})),
	}, rest.CheckBind(c.RESTHost, token)
}

// Serve builds and binds every service or none, tells ready each one's address,
// and serves until ctx is cancelled or one fails. Open requests finish first.
func (h *Host) Serve(
	ctx context.Context, builders []func() (Service, error), ready func(name, url string),
) (err error) {
	var services []Service
	var listeners []*listener.Listener
	for _, build := range builders {
		service, buildErr := build()
		if buildErr == nil && service.Close != nil {
			defer func() { err = errors.Join(err, service.Close()) }()
		}
		var l *listener.Listener
		if err = buildErr; err == nil {
			service.Listen.Log = h.Log
			l, err = listener.Listen(service.Listen)
		}
		if err != nil {
			for _, bound := range listeners {
				err = errors.Join(err, bound.Close())
			}
			return err
		}
		services, listeners = append(services, service), append(listeners, l)
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, service := range services {
		l := listeners[i]
		if service.Run != nil {
			group.Go(func() error { return service.Run(ctx, l.URL()) })
		}
		group.Go(func() error { return l.Serve(ctx, service.Handler) })
		if service.Home != "" {
			ready(service.Home, l.URL())
		}
		ready(service.Name, l.URL()+service.Path)
		if service.Announced != nil {
			service.Announced(l.URL())
		}
	}
	return group.Wait()
}
