package bridge

import (
	"io"
	"net/http"
	"net/url"

	"golang.org/x/time/rate"

	"mycelium/internal/serve/listener"
)

// The rate limit, far above what a conversation needs. Only requests that hold
// the token count, so that strangers cannot use it up.
const (
	requestsPerSecond = 50
	requestBurst      = 1000
)

// Gate lets through to next only the requests for the secret path. It logs
// nothing, since a path may be the token or a near miss of it.
func Gate(token Token, publicHost string, next http.Handler) http.Handler {
	limiter := rate.NewLimiter(requestsPerSecond, requestBurst)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !listener.HostAllowed(r, publicHost) || !originAllowed(r, publicHost):
			http.Error(w, "This Host or Origin is not allowed. Set MUSE_MCP_PUBLIC_HOST to the tunnel's host name.",
				http.StatusForbidden)
		case r.URL.Path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"ok":true,"server":"`+Name+`"}`) // fails only when the client has gone
		case !token.opens(r.URL.Path):
			http.NotFound(w, r)
		case !limiter.Allow():
			w.Header().Set("Retry-After", "1")
			http.Error(w, "Too many requests. Wait a second and send it again.", http.StatusTooManyRequests)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// originAllowed accepts a request with no Origin: only browsers send one.
func originAllowed(r *http.Request, publicHost string) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	u, err := url.Parse(origin)
	return err == nil && listener.HostAllowed(&http.Request{Host: u.Host}, publicHost)
}
