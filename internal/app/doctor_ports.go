package app

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"mycelium/internal/config"
	"mycelium/internal/serve/listener"
)

func (h *Host) examinePorts(ctx context.Context) (findings []Finding) {
	if h.Login().Exists() { // it serves nothing, and a tunnel may hold the ports
		return nil
	}
	c := h.Config
	examine := func(command, host string, port int, setting string) {
		if port == 0 {
			return
		}
		l, err := listener.Listen(listener.Config{Host: host, Port: strconv.Itoa(port), PortSetting: setting})
		if err == nil {
			err = l.Close()
		}
		if err != nil {
			findings = append(findings, failed("`mycelium "+command+"` cannot start.", err)...)
		} else {
			findings = append(findings, Finding{Fine, fmt.Sprintf("Port %d is free for `mycelium %s`.", port, command),
				""})
		}
	}
	if answers(ctx, c.RESTHost, c.RESTPort, "/api/v1/tools", "searchMindscape", config.RESTToken) {
		findings = append(findings, Finding{Fine, fmt.Sprintf("Mycelium is serving on port %d.", c.RESTPort), ""})
	} else {
		examine("serve", c.RESTHost, c.RESTPort, config.RESTPort)
		if c.Remote.Enabled {
			examine("serve", c.Remote.Host, c.Remote.Port, config.HTTPPort)
		}
		if c.PublicEnabled {
			examine("serve", "", c.PublicPort, "MYCELIUM_PUBLIC_PORT")
		}
		if c.Meaning.EnrichEnabled {
			examine("serve", "", c.Meaning.EnrichPort, config.EnrichPort)
		}
	}
	if h.BridgeToken().Check() != nil {
		return findings // the bridge is not set up
	}
	if answers(ctx, "", c.Bridge.Port, "/healthz", `"server":"muse"`) {
		return append(findings, Finding{Fine, fmt.Sprintf("The bridge is serving on port %d.", c.Bridge.Port), ""})
	}
	examine("bridge", "", c.Bridge.Port, config.BridgePort)
	return findings
}

// answers reports whether the reply from a port holds any of the signs. It sends no token, because whatever holds the
// port may not be Mycelium.
func answers(ctx context.Context, host string, port int, path string, signs ...string) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	address := net.JoinHostPort(cmp.Or(host, "127.0.0.1"), strconv.Itoa(port))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+path, nil)
	if err != nil || port == 0 {
		return false
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return false
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // what came is enough to tell by
	_ = response.Body.Close()
	for _, sign := range signs {
		if bytes.Contains(body, []byte(sign)) {
			return true
		}
	}
	return false
}
