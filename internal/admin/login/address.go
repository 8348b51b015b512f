package login

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/oauth"
)

const dialTimeout = 4 * time.Second

var errNotPrivate = errors.New("it is a plain http address, and the way to it is neither loopback nor Tailscale")

// ParseAddress returns the scheme and host of a server's address as a person may type it. It refuses plain http
// to a host that cannot be this machine or one on a Tailscale network.
func ParseAddress(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		if host, _, _ := strings.Cut(text, "/"); listener.IsLoopback(host) {
			text = "http://" + text
		} else {
			text = "https://" + text
		}
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" ||
		strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), oauth.MCPPath) != "" {
		return "", memory.Errorf(memory.Invalid,
			"give the address at which the vault's machine runs `mycelium serve --http`, "+
				"such as https://vault.example.org or http://127.0.0.1:4711")
	}
	host := strings.ToLower(u.Hostname())
	addr, err := netip.ParseAddr(host)
	// A name is checked again, by its address, at each connection.
	tailnetName := err != nil && (strings.HasSuffix(host, ".ts.net") || !strings.Contains(host, "."))
	if u.Scheme == "http" && !tailnetName && !isPrivate(addr) {
		return "", memory.Errorf(memory.Invalid, "%s is plain http, so your password and your words would travel "+
			"in the clear. Use https, a Tailscale address, or an SSH tunnel to 127.0.0.1", u.Host)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), nil
}

// isPrivate reports whether addr is loopback, or in the ranges that Tailscale gives its machines.
func isPrivate(addr netip.Addr) bool {
	addr = addr.Unmap()
	return addr.IsLoopback() || netip.MustParsePrefix("100.64.0.0/10").Contains(addr) ||
		netip.MustParsePrefix("fd7a:115c:a1e0::/48").Contains(addr)
}

// checkPrivate refuses one end of a connection, given as host:port, unless it is private.
func checkPrivate(end string) error {
	if addr, err := netip.ParseAddrPort(end); err != nil || !isPrivate(addr.Addr()) {
		return errNotPrivate
	}
	return nil
}

// dialPrivate connects only if both ends are private. With Tailscale off, its addresses are routed to the
// internet, which shows in the address of this end.
func dialPrivate(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{
		Timeout: dialTimeout,
		Control: func(_, remote string, _ syscall.RawConn) error { return checkPrivate(remote) },
	}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if err := checkPrivate(conn.LocalAddr().String()); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// newHTTPClient returns a client for an address from [ParseAddress]. It follows no redirect, so that what it sends
// goes nowhere else.
func newHTTPClient(address string) *http.Client {
	transport := &http.Transport{
		DialContext: dialPrivate, IdleConnTimeout: 20 * time.Second, TLSHandshakeTimeout: 2 * dialTimeout,
		ExpectContinueTimeout: dialTimeout,
	}
	if strings.HasPrefix(address, "https:") {
		transport.DialContext, transport.Proxy = (&net.Dialer{Timeout: dialTimeout}).DialContext,
			http.ProxyFromEnvironment
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
