package rest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/peer"
)

// shortToken is the length under which a token might be guessed.
const shortToken = 16

// CheckBind refuses to serve beyond loopback without a token. Call it before
// binding host; an empty host is the listener's loopback default.
func CheckBind(host, token string) error {
	if token != "" || host == "" || listener.IsLoopback(host) {
		return nil
	}
	return memory.Errorf(memory.Invalid,
		"other machines need a token to reach the REST API on %s; "+
			"set MYCELIUM_REST_TOKEN, or listen on 127.0.0.1", host)
}

// guard lets a request through to next only if it is the owner's, and comes straight
// from a program or from a page that this server served.
type guard struct {
	Options
	next    http.Handler
	guesses *rate.Limiter // wrong guesses at a short token
}

func newGuard(options Options, next http.Handler) *guard {
	options.SignIn = cmp.Or(options.SignIn, &SignIn{})
	return &guard{options, next, rate.NewLimiter(rate.Every(10*time.Second), 10)}
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	page, reason := g.isPage(r), forbidden(r, g.Options)
	followsLink := page && r.Method == http.MethodGet && r.URL.Path == signInPath
	switch {
	case reason != "" && page:
		http.Error(w, "To open the portal, type its address into the address bar: other sites cannot link to it.\n\n"+
			reason, http.StatusForbidden)
	case reason != "":
		refuse(w, http.StatusForbidden, reason)
	case followsLink && (g.SignIn.redeem(w, r) || g.isOwner(r)):
		http.Redirect(w, r, "/", http.StatusSeeOther)
	case g.isOwner(r):
		g.next.ServeHTTP(w, r)
	case page:
		g.askBrowserToSignIn(w)
	default:
		h.Set("WWW-Authenticate", `Bearer realm="mycelium"`)
		message := "The token is missing or wrong; send MYCELIUM_REST_TOKEN as Authorization: Bearer TOKEN."
		if g.Token == "" {
			message = "This program does not seem to run as the vault's owner. " +
				"Start Mycelium with MYCELIUM_REST_TOKEN set, and send that as Authorization: Bearer TOKEN."
		}
		refuse(w, http.StatusUnauthorized, message)
	}
}

func (o Options) isPage(r *http.Request) bool {
	return o.Pages != nil && !strings.HasPrefix(r.URL.Path, "/api/")
}

// isOwner reports whether r speaks for the owner. A token, once set, is asked of the
// owner's programs too, since one of them may be a tunnel that adds no header.
func (g *guard) isOwner(r *http.Request) bool {
	if g.SignIn.accepts(r) {
		return true
	}
	if g.Token == "" {
		return peer.Of(r.Context()).Self
	}
	given := credential(r)
	right := sameSecret(given, g.Token)
	if given == "" || len(g.Token) >= shortToken || peer.Of(r.Context()).Self {
		return right
	}
	// While strangers guess at a short token, even the right one fails for them.
	now := time.Now()
	guess := g.guesses.ReserveN(now, 1)
	tooSoon := guess.DelayFrom(now) > 0
	if right || tooSoon {
		guess.CancelAt(now)
	}
	return right && !tooSoon
}

// askBrowserToSignIn asks for the token as a password, which a browser sends to this port alone.
func (g *guard) askBrowserToSignIn(w http.ResponseWriter) {
	message := "This browser does not seem to run as the vault's owner. " +
		"Run `mycelium serve` in a terminal to get a sign-in link, or set MYCELIUM_REST_TOKEN."
	if g.SignIn.offer() {
		message = "To sign in, open the latest link in the terminal where `mycelium serve` runs."
	}
	if g.Token != "" {
		w.Header().Set("WWW-Authenticate", `Basic realm="Mycelium", charset="UTF-8"`)
		message = "Sign in with any name, and MYCELIUM_REST_TOKEN as the password."
	}
	http.Error(w, message, http.StatusUnauthorized)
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

// credential returns the bearer token or Basic password that r carries, or "".
func credential(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return strings.TrimSpace(password)
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}
