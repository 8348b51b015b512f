package rest

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
)

// CheckBind refuses to serve beyond loopback without a token. Call it before
// binding host; an empty host is the listener's loopback default.
func CheckBind(host, token string) error {
	if token != "" || host == "" || listener.IsLoopback(host) {
		return nil
	}
	return memory.Errorf(memory.Invalid, "the REST API has no sign-in, so listening on %s would open the vault to the network; set MYCELIUM_REST_TOKEN, or listen on 127.0.0.1", host)
}

// guard lets a request through to next only if it comes straight from a
// program, or from a page that this server served.
func guard(options Options, next http.Handler) http.Handler {
	token := sha256.Sum256([]byte(options.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		if options.isPage(r) && refusePage(w, r, options, token) {
			return
		}
		if reason := forbidden(r, options); reason != "" {
			refuse(w, http.StatusForbidden, reason)
			return
		}
		if options.Token != "" && !bears(r, token) {
			h.Set("WWW-Authenticate", `Bearer realm="mycelium"`)
			refuse(w, http.StatusUnauthorized, "The token is missing or wrong; send MYCELIUM_REST_TOKEN as Authorization: Bearer TOKEN.")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// forbidden says why no token could admit r, or returns "".
func forbidden(r *http.Request, options Options) string {
	if options.Token == "" && !listener.IsLoopback(r.RemoteAddr) {
		return "Other machines are served only when MYCELIUM_REST_TOKEN is set."
	}
	if !listener.HostAllowed(r, options.Hosts...) {
		return "The Host header names another server; call this one by its address or as localhost."
	}
	for _, origin := range r.Header["Origin"] {
		if !strings.EqualFold(origin, "http://"+r.Host) {
			return "The Origin header names another site; web pages may not call this API."
		}
	}
	for _, site := range r.Header["Sec-Fetch-Site"] {
		// Another port on this machine is "same-site".
		if site != "same-origin" && site != "none" {
			return "The Sec-Fetch-Site header shows that another site sent this; web pages may not call this API."
		}
	}
	for name := range r.Header {
		if isForwarding(name) {
			return "The " + name + " header shows a proxy or tunnel; call this API directly."
		}
	}
	return ""
}

// A tunnel connects from loopback and may rewrite Host, so the headers it adds
// are all that gives it away.
var (
	forwardingNames = []string{
		"via", "cdn-loop", "client-ip", "x-host", "x-scheme", "x-url-scheme", "front-end-https",
		"cf-ray", "cf-visitor", "cf-worker", "x-amzn-trace-id", "x-amz-cf-id", "x-arr-ssl", "x-arr-log-id",
		"x-proxyuser-ip", "x-remote-ip", "x-remote-addr", "x-originating-ip", "x-rewrite-url", "x-varnish",
	}
	forwardingPrefixes = []string{
		"forwarded", "x-forwarded", "x-original-", "x-real-", "cf-connecting-", "cf-ip", "cf-access-", "cf-warp-",
		"tailscale-", "ngrok-", "x-ngrok-", "fly-", "fastly-", "akamai-", "cloudfront-", "x-envoy-", "x-azure-",
		"x-vercel-", "x-appengine-", "x-goog-iap-", "x-pomerium-",
	}
)

func isForwarding(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	return strings.HasSuffix(name, "-client-ip") || slices.Contains(forwardingNames, name) ||
		slices.ContainsFunc(forwardingPrefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// bears compares digests, so that the time taken reveals not even the token's length.
func bears(r *http.Request, token [sha256.Size]byte) bool {
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if _, password, ok := r.BasicAuth(); ok {
		scheme, credential = "Bearer", password
	}
	given := sha256.Sum256([]byte(strings.TrimSpace(credential)))
	return subtle.ConstantTimeCompare(given[:], token[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
