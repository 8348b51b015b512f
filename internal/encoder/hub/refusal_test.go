package hub

import (
	"net/http"
	"testing"
	"time"

	"mycelium/internal/memory"
)

func refuseWith(status, times int, header, value string) func(http.ResponseWriter, *http.Request, int) bool {
	return func(w http.ResponseWriter, _ *http.Request, count int) bool {
		if count <= times {
			w.Header().Set(header, value)
			w.WriteHeader(status)
		}
		return count <= times
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	m := newMock(t)
	m.onWeights(refuseWith(http.StatusTooManyRequests, 1, "RateLimit", `"resolvers";r=0;t=1`))
	var announced time.Duration
	began := time.Now()
	_, err := Fetch(t.Context(), m.dir, tiny, func(p Progress) { announced += p.Wait })
	if took := time.Since(began); err != nil || announced != time.Second || took < announced {
		t.Errorf("announced %v and took %v: %v", announced, took, err)
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		status        int
		header, value string
		code          memory.Code
		says          string
	}{
		{http.StatusTooManyRequests, "Retry-After", "3600", memory.Unavailable, "try again in 1h"},
		{http.StatusTooManyRequests, "Retry-After", "0", memory.Unavailable, "limiting requests"},
		{http.StatusForbidden, "X-Error-Code", "GatedRepo", memory.Unsupported, "accept its terms"},
		{http.StatusForbidden, "Server", "filter", memory.Unavailable, "proxy or firewall"},
		{http.StatusUnauthorized, "X-Error-Code", "RepoNotFound", memory.NotFound, "no public model"},
	} {
		m := newMock(t)
		m.onWeights(refuseWith(c.status, 100, c.header, c.value))
		m.fails(tiny, c.code, c.says)
	}
}
