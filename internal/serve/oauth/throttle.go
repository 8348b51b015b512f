package oauth

import (
	"maps"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"
)

// rate allows a burst, and then one more at each interval.
type rate struct {
	burst    int
	interval time.Duration
}

// wait returns how long a bucket that will be full again at full has no room.
func (r rate) wait(full, now time.Time) time.Duration {
	if full.Before(now) {
		return 0
	}
	return full.Sub(now) - time.Duration(r.burst-1)*r.interval
}

// charge returns when the bucket will be full again after one more use.
func (r rate) charge(full, now time.Time) time.Time {
	if full.Before(now) {
		full = now
	}
	return full.Add(r.interval)
}

// throttle limits each source, so that one stranger does not hold up the owner,
// and all together, since a source can be disguised. The second limit also
// bounds how many sources are remembered.
type throttle struct {
	each, all rate

	mu      sync.Mutex
	sources map[netip.Addr]time.Time
	total   time.Time
}

func newThrottle(each, all rate) *throttle {
	return &throttle{each: each, all: all, sources: map[netip.Addr]time.Time{}}
}

// attempt returns how long source must wait, or 0 if it may go ahead. An attempt
// that goes ahead uses up room only if it counts.
func (t *throttle) attempt(source netip.Addr, now time.Time, counts bool) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	wait := max(0, t.each.wait(t.sources[source], now), t.all.wait(t.total, now))
	if wait == 0 && counts {
		maps.DeleteFunc(t.sources, func(_ netip.Addr, full time.Time) bool { return full.Before(now) })
		t.sources[source], t.total = t.each.charge(t.sources[source], now), t.all.charge(t.total, now)
	}
	return wait
}

// sourceOf returns who sent r: behind a tunnel, the last address in
// X-Forwarded-For, which the tunnel wrote. An IPv6 network counts as one.
func sourceOf(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address serves as well as any
	source := peer.Addr().Unmap()
	if source.IsLoopback() || source.IsPrivate() {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndexByte(hops, ',')+1:])); err == nil {
			source = last.Unmap()
		}
	}
	if source.Is6() {
		return netip.PrefixFrom(source, 64).Masked().Addr()
	}
	return source
}

func retryAfter(w http.ResponseWriter, wait time.Duration) {
	w.Header().Set("Retry-After", strconv.Itoa(int(wait/time.Second)+1))
}
