package hass

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"
)

// mdnsGroup is where names ending in .local are asked for (RFC 6762).
var mdnsGroup = &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}

const mdnsWait = 2 * time.Second

// dial also reaches names such as homeassistant.local. Without cgo, Go on Linux
// does not use the system's mDNS resolver.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	conn, err := dialer.DialContext(ctx, network, address)
	host, port, _ := net.SplitHostPort(address) // the transport always gives both
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	if _, unresolved := errors.AsType[*net.DNSError](err); !unresolved || !strings.HasSuffix(host, ".local") {
		return conn, err
	}
	if ip := lookupLocal(ctx, host, mdnsGroup); ip != nil {
		return dialer.DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
	}
	return nil, err
}

// lookupLocal returns a host's IPv4 address, or nil. It sends an ordinary DNS
// query to the group, which the host answers directly (RFC 6762, section 6.7).
func lookupLocal(ctx context.Context, host string, group *net.UDPAddr) net.IP {
	ctx, cancel := context.WithTimeout(ctx, mdnsWait)
	defer cancel()
	resolver := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		socket, err := net.ListenUDP("udp4", nil)
		return groupConn{socket, group}, err
	}}
	if ips, _ := resolver.LookupIP(ctx, "ip4", host+"."); len(ips) > 0 { // the caller reports its own failure
		return ips[0]
	}
	return nil
}

// groupConn writes to a group, and reads from whoever answers.
type groupConn struct {
	*net.UDPConn
	group *net.UDPAddr
}

func (c groupConn) Write(p []byte) (int, error) { return c.WriteToUDP(p, c.group) }
