// Package peer asks the operating system which user is at the other end of a
// loopback TCP connection.
//
// The libraries that list connections walk every process's open files, which is
// too slow to do for each connection, so each system is asked directly.
package peer

import (
	"context"
	"net"
	"net/netip"
	"sync"
)

// User is an account on this machine. The zero User is one that could not be told.
type User struct {
	// ID is the system's name for the account.
	ID string
	// Self says that it is the account which runs this program.
	Self bool
}

type userKey struct{}

// WithConn returns a context in which [Of] describes conn. The system is asked
// once, when the answer is first needed.
func WithConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, userKey{}, sync.OnceValue(func() User {
		client, clientErr := netip.ParseAddrPort(conn.RemoteAddr().String())
		server, serverErr := netip.ParseAddrPort(conn.LocalAddr().String())
		if clientErr != nil || serverErr != nil || !client.Addr().IsLoopback() {
			return User{}
		}
		return lookup(client, server)
	}))
}

// Of returns the user who opened the connection that a request came over.
func Of(ctx context.Context) User {
	if user, ok := ctx.Value(userKey{}).(func() User); ok {
		return user()
	}
	return User{}
}
