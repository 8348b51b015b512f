package oauth

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// maxBody bounds what is read from a sender who has shown no token.
const maxBody = 64 << 10

// open guards an endpoint that any site may call, since it heeds no cookie.
func open(method string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		switch {
		case r.Method == http.MethodOptions:
			preflight(w, r, method)
		case r.Method == method, r.Method == http.MethodHead && method == http.MethodGet:
			r.Body = http.MaxBytesReader(w, r.Body, maxBody)
			next(w, r)
		default:
			w.Header().Set("Allow", method)
			writeRefusal(w, &refusal{http.StatusMethodNotAllowed, "invalid_request", "Use " + method + "."})
		}
	}
}

func preflight(w http.ResponseWriter, r *http.Request, methods string) {
	w.Header().Set("Access-Control-Allow-Methods", methods)
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}

// page guards what the owner sees: no other site may frame it, read it, or
// submit its forms.
func (s *Server) page(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", pagePolicy())
		h.Set("X-Frame-Options", "DENY")
		h.Set("Referrer-Policy", "same-origin") // no-referrer would blank the Origin of the forms
		origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
		foreignOrigin := origin != "" && origin != s.issuer(r) && origin != "http://"+r.Host
		foreignForm := r.Method == http.MethodPost && site != "" && site != "same-origin"
		switch r.Header.Get("Sec-Fetch-Dest") {
		case "iframe", "frame", "fencedframe", "embed", "object":
			s.showProblem(w, r, &refusal{
				status:      http.StatusForbidden,
				Description: "This page does not work inside another one. Open it in a tab of its own.",
			})
			return
		}
		if foreignOrigin || foreignForm {
			s.showProblem(w, r, &refusal{
				status:      http.StatusForbidden,
				Description: "Another site sent this request, so it was ignored. Start again from your assistant.",
			})
			return
		}
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		next(w, r)
	}
}

type grantKey struct{}

// GrantOf returns the grant whose token admitted a request to a [Resource].
// Its scope is the token's.
func GrantOf(ctx context.Context) Grant {
	g, _ := ctx.Value(grantKey{}).(Grant)
	return g
}

// protect guards a resource. It reads nothing of a body.
func (s *Server) protect(resource Resource) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" {
			if u, err := url.Parse(origin); err != nil || !s.isOurs(r, u) {
				deny(w, r, http.StatusForbidden,
					"The Origin header names another site; its pages may not call this server.")
				return
			}
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate")
			if r.Method == http.MethodOptions {
				preflight(w, r, "GET, POST, DELETE")
				return
			}
		}
		if g, ok := s.admit(w, r, resource.Needs); ok {
			resource.Handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), grantKey{}, g)))
		}
	}
}

// admit returns the grant of r's bearer token, or answers r with a challenge.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, needs Scope) (Grant, bool) {
	challenge := func(status int, details, message string) (Grant, bool) {
		w.Header().Set("WWW-Authenticate",
			fmt.Sprintf("Bearer %sresource_metadata=%q", details, s.issuer(r)+resourceMetadataPath+MCPPath))
		deny(w, r, status, message)
		return Grant{}, false
	}
	scheme, text, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return challenge(http.StatusUnauthorized, "",
			"Sign in with OAuth, or send a token from `mycelium token create` as Authorization: Bearer TOKEN.")
	}
	var t token
	var live bool
	err := s.store.read(func(c *conn) { t, live = s.find(c, strings.TrimSpace(text), accessKind, scriptKind) })
	switch {
	case err != nil:
		// A 401 would make the client throw a good token away.
		failed := s.failure(err)
		deny(w, r, failed.status, failed.Description)
		return Grant{}, false
	case !live:
		return challenge(http.StatusUnauthorized, `error="invalid_token", `,
			"The token is unknown, expired or revoked. Sign in again, or create another.")
	case !t.scope.Allows(needs):
		if s.options.OnRefusal != nil {
			s.options.OnRefusal(r.Context(), t.grant, needs)
		}
		return challenge(http.StatusForbidden, fmt.Sprintf(`error="insufficient_scope", scope=%q, `, needs),
			fmt.Sprintf("This token's scope is %s. Use one with the scope %s or write.", t.scope, needs))
	}
	if err := s.store.noteUse(t.grant); err != nil {
		s.options.Log.Debug("a token's use was not recorded", "error", err)
	}
	t.grant.Scope = t.scope
	return t.grant, true
}
