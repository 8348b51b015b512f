package oauth

import (
	"cmp"
	"maps"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// limit allows a burst, and then one more at each interval.
type limit struct {
	burst    int
	interval time.Duration
}

func (l limit) limiter() *rate.Limiter { return rate.NewLimiter(rate.Every(l.interval), l.burst) }

// throttle limits each source, so that one stranger does not hold up the owner,
// and all together, since a source can be disguised. The second limit also
// bounds how many sources are remembered.
type throttle struct {
	each limit
	all  *rate.Limiter

	mu      sync.Mutex
	sources map[netip.Addr]*rate.Limiter
}

func newThrottle(each, all limit) *throttle {
	return &throttle{each: each, all: all.limiter(), sources: map[netip.Addr]*rate.Limiter{}}
}

// attempt returns how long source must wait, or 0 if it may go ahead. An attempt
// that goes ahead uses up room only if it counts.
func (t *throttle) attempt(source netip.Addr, now time.Time, counts bool) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.sources, func(_ netip.Addr, l *rate.Limiter) bool { return int(l.TokensAt(now)) == l.Burst() })
	t.sources[source] = cmp.Or(t.sources[source], t.each.limiter())
	own, shared := t.sources[source].ReserveN(now, 1), t.all.ReserveN(now, 1)
	wait := max(own.DelayFrom(now), shared.DelayFrom(now))
	if wait > 0 || !counts {
		own.CancelAt(now)
		shared.CancelAt(now)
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
