// Package listener holds what every HTTP listener shares: binding, timeouts,
// draining, and the check of the Host header.
package listener

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"syscall"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/peer"
)

// Config describes a listener. Only Port and PortSetting are usually set.
type Config struct {
	Host        string // a name or address; empty means 127.0.0.1
	Port        string // "0" picks a free one
	HostSetting string // the setting that changes Host, named in errors
	PortSetting string // the setting that changes Port, named in errors

	// Stall is how long a client may take over its headers, or pause while it
	// sends a body or reads a reply. Zero means 30 seconds.
	Stall time.Duration
	// Grace is how long open requests get to finish once the listener is told
	// to stop. Zero means 10 seconds.
	Grace time.Duration
	// MaxConnections bounds the open connections, and so the memory and file
	// descriptors that a flood can take. Zero means 1,024.
	MaxConnections int
	// Log receives the HTTP server's own complaints, at debug level. It may be nil.
	Log *slog.Logger
}

// Listener is a bound port.
type Listener struct {
	socket net.Listener
	config Config
}

// Listen binds the port. A failure is a [memory.Error] naming the setting to change.
func Listen(config Config) (*Listener, error) {
	config.Host = cmp.Or(hostname(config.Host), "127.0.0.1")
	config.Stall = cmp.Or(config.Stall, 30*time.Second)
	config.Grace = cmp.Or(config.Grace, 10*time.Second)
	config.MaxConnections = cmp.Or(config.MaxConnections, 1024)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if err := checkPort(config); err != nil {
		return nil, err
	}
	socket, err := net.Listen("tcp", net.JoinHostPort(config.Host, config.Port))
	if err != nil {
		return nil, bindError(config, err)
	}
	return &Listener{socket: socket, config: config}, nil
}

func checkPort(config Config) error {
	if _, err := strconv.ParseUint(config.Port, 10, 16); err != nil {
		return memory.Errorf(memory.Invalid, "%q is not a port; set %s to a number up to 65535", config.Port,
			config.PortSetting)
	}
	return nil
}

func bindError(config Config, err error) error {
	const windowsAddressInUse = syscall.Errno(10048)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse) {
		return memory.Errorf(memory.Unavailable, "port %s on %s is in use; "+
			"stop the program that holds it, or set %s to another port", config.Port, config.Host, config.PortSetting)
	}
	settings := config.PortSetting
	if config.HostSetting != "" {
		settings = config.HostSetting + " and " + settings
	}
	return memory.Errorf(memory.Unavailable, "cannot %v; check %s", err, settings)
}

// Addr returns the bound address as host:port.
func (l *Listener) Addr() string { return l.socket.Addr().String() }

// URL returns the bound address as an http URL with no path.
func (l *Listener) URL() string { return "http://" + l.Addr() }

// Close frees the port of a listener that will not be served.
func (l *Listener) Close() error { return l.socket.Close() }

// Serve answers requests until ctx is cancelled, then gives open ones the grace
// period before it cuts them off. When it returns the port is free and no
// handler is running, so whatever they use may be closed.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) error {
	requests, cutOff := context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()
	var running sync.RWMutex // read-locked by every handler
	conns := &connections{limit: l.config.MaxConnections, open: map[net.Conn]activity{}}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !running.TryRLock() {
				panic(http.ErrAbortHandler)
			}
			defer running.RUnlock()
			servePaced(handler, w, r, l.config.Stall)
		}),
		ReadHeaderTimeout:            l.config.Stall,
		IdleTimeout:                  2 * time.Minute,
		MaxHeaderBytes:               64 << 10,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     slog.NewLogLogger(l.config.Log.Handler(), slog.LevelDebug),
		BaseContext:                  func(net.Listener) context.Context { return requests },
		ConnContext:                  peer.WithConn,
		ConnState:                    conns.track,
	}
	// Browsers open spare connections, which Shutdown would wait seconds for.
	server.RegisterOnShutdown(conns.closeSilent)

	var failure error
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(l.socket); !errors.Is(err, http.ErrServerClosed) {
			failure = err
		}
	}()
	select {
	case <-stopped:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(requests, l.config.Grace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
		cutOff()
	}
	<-stopped
	running.Lock() // for good: a handler that starts late must not run
	return failure
}
