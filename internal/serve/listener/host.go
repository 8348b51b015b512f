package listener

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// IsLoopback reports whether host, with or without a port, is "localhost" or a
// loopback address. It looks nothing up, since an attacker's DNS can point any
// name at this machine.
func IsLoopback(host string) bool {
	name := hostname(host)
	addr, err := netip.ParseAddr(name)
	return name == "localhost" || err == nil && addr.IsLoopback()
}

// HostAllowed reports whether the request's Host is loopback, one of the public
// names, or the address that the request arrived at. Refusing every other name
// defeats DNS rebinding. Ports are ignored, as port forwards change them.
func HostAllowed(r *http.Request, public ...string) bool {
	name := hostname(r.Host)
	if name == "" {
		return false
	}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok && name == hostname(local.String()) {
		return true
	}
	return IsLoopback(r.Host) || slices.ContainsFunc(public, func(p string) bool { return name == hostname(p) })
}

// hostname drops the port, brackets and final dot of host, and lowers its case.
func hostname(host string) string {
	if name, port, err := net.SplitHostPort(host); err == nil && strings.Trim(port, "0123456789") == "" {
		host = name
	} else if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		host = host[1 : len(host)-1]
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}
