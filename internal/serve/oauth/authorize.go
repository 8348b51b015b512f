package oauth

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// request is an authorization request whose client and redirect are known. It
// travels in the pages' forms, and is checked again at each step, so a stranger
// who starts one costs no memory and a restart loses none.
type request struct {
	params   url.Values
	client   client
	redirect string
}

// readRequest checks an authorization request, or answers r with what is wrong.
func (s *Server) readRequest(w http.ResponseWriter, r *http.Request, query string) (request, bool) {
	q, refused := s.identify(r, query)
	if refused != nil {
		s.showProblem(w, r, refused)
		return q, false
	}
	refused = cmp.Or(checkChallenge(q.params), s.checkResources(r, q.params))
	if refused == nil {
		return q, true
	}
	// Anyone can register an address, so only the owner is sent on to one:
	// otherwise this host would lend its name to any link.
	if s.session(r, q) == "" {
		s.showProblem(w, r, refused)
	} else {
		s.sendBack(w, r, q, url.Values{"error": {refused.Code}, "error_description": {refused.Description}})
	}
	return q, false
}

// identify finds a request's client and redirect.
func (s *Server) identify(r *http.Request, query string) (q request, refused *refusal) {
	var err error
	if q.params, err = url.ParseQuery(query); err != nil || q.params.Get("client_id") == "" {
		return q, badRequest("invalid_request", "This link is incomplete. Start again from your assistant.")
	}
	if refused := checkRepeats(q.params); refused != nil {
		return q, refused
	}
	id := q.params.Get("client_id")
	if host := documentHost(id); host != "" && s.session(r, q) == "" {
		// Until the owner signs in, nothing is fetched, and so no redirect is trusted.
		q.client = client{id: id, name: host}
		return q, nil
	} else if host != "" && r.Method == http.MethodGet {
		if refused := s.loadDocument(r.Context(), id); refused != nil {
			return q, refused
		}
	}
	var known bool
	if err := s.store.read(func(c *conn) { q.client, known = s.store.client(c, id) }); err != nil {
		return q, s.failure(err)
	}
	if !known {
		return q, badRequest("invalid_client", "This client is not registered here, or its registration has expired. "+
			"Remove Mycelium from your assistant and add it again.")
	}
	if q.redirect = q.params.Get("redirect_uri"); q.redirect == "" && len(q.client.redirects) == 1 {
		q.redirect = q.client.redirects[0]
	}
	if !q.client.redirectsTo(q.redirect) {
		return q, badRequest("invalid_request", "This link returns to an address that the client did not register. "+
			"Remove Mycelium from your assistant and add it again.")
	}
	return q, nil
}

func checkChallenge(params url.Values) *refusal {
	if params.Get("response_type") != "code" {
		return badRequest("unsupported_response_type",
			"The client must ask for response_type=code. Update it, and try again.")
	}
	digest, err := base64.RawURLEncoding.DecodeString(challengeOf(params))
	if err != nil || len(digest) != 32 || params.Get("code_challenge_method") != "S256" {
		return badRequest("invalid_request",
			"The client must use PKCE, with code_challenge_method=S256. Update it, and try again.")
	}
	return nil
}

func challengeOf(params url.Values) string {
	return strings.TrimRight(params.Get("code_challenge"), "=")
}

// choices returns the scopes that the owner may grant, widest first. None is
// wider than what the client asked for.
func (q request) choices() []Scope {
	switch asked := knownScopes(q.params.Get("scope")); asked {
	case 0:
		return []Scope{Write, Read, Ingest}
	case Write, Read | Ingest:
		return []Scope{asked, Read}
	default:
		return []Scope{asked}
	}
}

// authorize shows the sign-in page, or to the owner the consent page. It never
// skips consent, as a client's id is no secret.
func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	q, ok := s.readRequest(w, r, r.URL.RawQuery)
	if !ok {
		return
	}
	if s.session(r, q) == "" {
		s.showSignIn(w, r, q, http.StatusOK, "")
	} else if scope, form, err := s.lastAllowed(q); err != nil {
		s.showProblem(w, r, s.failure(err))
	} else {
		s.showConsent(w, r, q, scope, form, nil)
	}
}

// csrfToken ties a consent form to one sign-in and one request.
func (s *Server) csrfToken(session string, q request) string {
	return s.store.hash("consent", session, q.params.Encode())
}

// consent acts on the owner's decision.
func (s *Server) consent(w http.ResponseWriter, r *http.Request) {
	q, ok := s.readRequest(w, r, r.PostFormValue("request"))
	if !ok {
		return
	}
	session, choices := s.session(r, q), q.choices()
	scope := cmp.Or(knownScopes(r.PostFormValue("scope")), choices[0])
	limits, unreadable := limitsFormOf(r).parse()
	switch {
	case session == "":
		s.showSignIn(w, r, q, http.StatusForbidden, "Your sign-in has expired. Sign in again.")
	case !equal(r.PostFormValue("csrf"), s.csrfToken(session, q)), !slices.Contains(choices, scope):
		s.showProblem(w, r, &refusal{
			status:      http.StatusForbidden,
			Description: "This answer did not come from the current consent page. Start again from your assistant.",
		})
	case r.PostFormValue("decision") != "allow":
		s.sendBack(w, r, q, url.Values{"error": {"access_denied"}, "error_description": {"The owner declined."}})
	case unreadable != nil:
		s.showConsent(w, r, q, scope, limitsFormOf(r), unreadable)
	default:
		s.approve(w, r, q, scope, limits)
	}
}

func (s *Server) approve(w http.ResponseWriter, r *http.Request, q request, scope Scope, limits memory.Grant) {
	var code string
	g := Grant{
		Name: q.client.name, Scope: scope, ClientID: q.client.id, redirect: q.redirect, audience: s.audience(),
		challenge: challengeOf(q.params), secretHash: s.secretHash, passwordHash: s.passwordHash, Limits: limits,
	}
	err := s.revoking(func(c *conn) {
		c.exec("UPDATE clients SET approved = 1 WHERE id = ?", q.client.id)
		revokeWider(c, q, g)
		code = s.store.mint(c, s.store.addGrant(c, g), codeKind, scope)
	})
	if err != nil {
		s.showProblem(w, r, s.failure(err))
		return
	}
	s.options.Log.Info("approved a client", "name", q.client.name, "origin",
		destinationOf(q.redirect).Name, "scope", scope)
	s.sendBack(w, r, q, url.Values{"code": {code}})
}

// sendBack returns the browser to the client, keeping the redirect's own query.
func (s *Server) sendBack(w http.ResponseWriter, r *http.Request, q request, answer url.Values) {
	answer.Set("iss", s.issuer(r))
	if q.params.Has("state") {
		answer.Set("state", q.params.Get("state"))
	}
	separator := "?"
	if strings.Contains(q.redirect, "?") {
		separator = "&"
	}
	s.signOutUnlessSecure(w)
	w.Header().Set("Location", q.redirect+separator+answer.Encode())
	w.WriteHeader(http.StatusSeeOther)
}
