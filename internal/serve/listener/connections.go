package listener

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// connections bounds a server's open connections. A new one displaces an old
// one, since making it wait would let a few held connections shut everyone out.
type connections struct {
	limit int

	mu   sync.Mutex
	open map[net.Conn]activity
}

// activity is what a connection is doing, and since when.
type activity struct {
	state http.ConnState
	since time.Time
}

// yieldsTo reports whether a should be closed before b: one that is not being
// served goes first, and then the oldest.
func (a activity) yieldsTo(b activity) bool {
	if busy, other := a.state == http.StateActive, b.state == http.StateActive; busy != other {
		return other
	}
	return a.since.Before(b.since)
}

// track is the server's ConnState hook.
func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, known := c.open[conn]
	switch {
	case state == http.StateClosed || state == http.StateHijacked:
		delete(c.open, conn)
	case known || state == http.StateNew:
		if !known && len(c.open) >= c.limit {
			c.displace()
		}
		c.open[conn] = activity{state, time.Now()}
	}
}

func (c *connections) displace() {
	var first net.Conn
	for conn, a := range c.open {
		if first == nil || a.yieldsTo(c.open[first]) {
			first = conn
		}
	}
	delete(c.open, first)
	_ = first.Close()
}

// closeSilent closes the connections that have yet to send a request.
func (c *connections) closeSilent() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for conn, a := range c.open {
		if a.state == http.StateNew {
			_ = conn.Close()
		}
	}
}
