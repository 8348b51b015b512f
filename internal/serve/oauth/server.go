package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"mycelium/internal/serve/listener"
)

// MCPPath is the path of the resource that discovery advertises.
const MCPPath = "/mcp"

// Options configure a [Server].
type Options struct {
	// BaseURL is the scheme and host that clients call. If it is empty, that is
	// whichever local address each request names.
	BaseURL string
	// Secret is the auth secret. Changing it revokes every grant.
	Secret string
	// Email and Password are the owner's.
	Email, Password string
	// ShowEmail fills the email in on the sign-in page.
	ShowEmail bool
	// OfferDocuments tells clients that they may identify themselves by a metadata document.
	OfferDocuments bool
	Resources      []Resource
	Log            *slog.Logger
	// OnRefusal, if set, hears of each request whose token is good but lacks the scope that it needs.
	OnRefusal func(ctx context.Context, g Grant, needs Scope)
}

// Resource is a route that needs a bearer token. Its handler finds the token's
// grant with [GrantOf].
type Resource struct {
	Pattern string // as for [http.ServeMux], with no method
	Needs   Scope
	Handler http.Handler
}

// Server is the authorization server, and the resources behind it.
type Server struct {
	options Options
	store   *Store
	base    url.URL // BaseURL, parsed
	mux     *http.ServeMux
	// documents fetches clients' metadata documents.
	documents *http.Client

	secretHash, passwordHash string
	passwords, registrations *throttle
}

// NewServer returns a server whose state is in store. Call [Server.Run] beside it.
func NewServer(store *Store, options Options) (*Server, error) {
	base, err := url.Parse(options.BaseURL)
	if err != nil {
		return nil, err
	}
	for _, resource := range options.Resources {
		if resource.Needs == 0 {
			return nil, fmt.Errorf("oauth: the route %s names no scope", resource.Pattern)
		}
	}
	s := &Server{
		options: options, store: store, base: *base, mux: http.NewServeMux(), documents: newDocumentClient(),
		secretHash: store.hashSecret(options.Secret),
		// With the secret mixed in, the store alone cannot confirm a guessed password.
		passwordHash:  store.hash("password", options.Secret, strings.TrimSpace(options.Password)),
		passwords:     newThrottle(limit{5, 30 * time.Second}, limit{20, 15 * time.Second}),
		registrations: newThrottle(limit{60, 5 * time.Second}, limit{200, time.Second}),
	}
	for pattern, handler := range s.routes() {
		s.mux.Handle(pattern, handler)
	}
	return s, nil
}

// routes returns every route, each behind the guard of its kind.
func (s *Server) routes() map[string]http.Handler {
	routes := map[string]http.Handler{
		resourceMetadataPath:           open(http.MethodGet, s.resourceMetadata),
		resourceMetadataPath + MCPPath: open(http.MethodGet, s.resourceMetadata),
		serverMetadataPath:             open(http.MethodGet, s.serverMetadata),
		serverMetadataPath + MCPPath:   open(http.MethodGet, s.serverMetadata),
		registerPath:                   open(http.MethodPost, s.register),
		tokenPath:                      open(http.MethodPost, s.token),
		revokePath:                     open(http.MethodPost, s.revoke),
		"GET /{$}":                     s.page(s.home),
		"GET " + authorizePath:         s.page(s.authorize),
		"POST " + signInPath:           s.page(s.signIn),
		"POST " + consentPath:          s.page(s.consent),
		"/":                            http.HandlerFunc(s.noRoute),
	}
	for _, resource := range s.options.Resources {
		routes[resource.Pattern] = s.protect(resource)
	}
	return routes
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if !listener.HostAllowed(r, s.base.Host) {
		deny(w, r, http.StatusForbidden, "The Host header names another server. "+
			"If this is your tunnel, set MYCELIUM_BASE_URL to its https address and restart Mycelium.")
		return
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*") // a client in a browser must see that a probe missed
	deny(w, r, http.StatusNotFound, "No such route. Give an MCP client "+s.issuer(r)+MCPPath+".")
}

// Run revokes what an earlier secret or password granted, and then deletes what expires
// until ctx ends.
func (s *Server) Run(ctx context.Context) error {
	revoked, err := s.revokeOutdated()
	if err != nil {
		return err
	}
	if revoked > 0 {
		s.options.Log.Warn("MYCELIUM_AUTH_SECRET or the password has changed, so earlier clients are signed out",
			"count", revoked)
	}
	for hourly := time.Tick(time.Hour); ; {
		if err := s.store.sweep(); err != nil {
			s.options.Log.Warn("the hourly cleanup of clients and tokens failed", "error", err)
		}
		select {
		case <-hourly:
		case <-ctx.Done():
			return nil
		}
	}
}

// issuer returns this server's address as the sender of r knows it.
func (s *Server) issuer(r *http.Request) string {
	if s.options.BaseURL != "" {
		return s.options.BaseURL
	}
	return "http://" + r.Host
}

// audience is what a client's tokens are bound to. Every loopback address is
// the same one, "".
func (s *Server) audience() string {
	if listener.IsLoopback(s.base.Host) {
		return ""
	}
	return s.options.BaseURL
}

// isOurs reports whether u is on this server's public or loopback address.
func (s *Server) isOurs(r *http.Request, u *url.URL) bool {
	origin := u.Scheme + "://" + strings.TrimSuffix(u.Host, ":443")
	return strings.EqualFold(origin, s.issuer(r)) || listener.IsLoopback(u.Host)
}

// refusal is an OAuth error.
type refusal struct {
	status      int
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func badRequest(code, description string) *refusal {
	return &refusal{http.StatusBadRequest, code, description}
}

// failure logs an error of the store's, which a stranger may not see.
func (s *Server) failure(err error) *refusal {
	s.options.Log.Error(err.Error())
	return &refusal{
		http.StatusServiceUnavailable, "temporarily_unavailable",
		"Mycelium cannot use its list of clients. Try again; its log names the cause.",
	}
}

func writeRefusal(w http.ResponseWriter, r *refusal) { writeJSON(w, r.status, r) }

// deny refuses a request in the REST API's envelope, and ends the connection so that no slow body can hold it.
func deny(w http.ResponseWriter, r *http.Request, status int, message string) {
	if r.ContentLength != 0 {
		w.Header().Set("Connection", "close")
	}
	writeJSON(w, status, map[string]any{"ok": false, "error": message})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only when the client has gone
}
