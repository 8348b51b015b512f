package oauth

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
)

type tokenReply struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

// token is the token endpoint.
func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	s.answerForm(w, r, func(c *conn) (any, *refusal) {
		if refused := s.checkResources(r, r.PostForm); refused != nil {
			return nil, refused
		}
		switch r.PostForm.Get("grant_type") {
		case "authorization_code":
			return s.redeem(c, r)
		case "refresh_token":
			return s.refresh(c, r)
		case "":
			return nil, badRequest("invalid_request",
				"grant_type is missing. Send the parameters as application/x-www-form-urlencoded.")
		}
		return nil, badRequest("unsupported_grant_type", "Use authorization_code or refresh_token.")
	})
}

// answerForm answers a form in one transaction, which commits even if the form
// is refused: some refusals revoke.
func (s *Server) answerForm(w http.ResponseWriter, r *http.Request, answer func(*conn) (any, *refusal)) {
	var reply any
	var refused *refusal
	if r.ParseForm() != nil {
		refused = badRequest("invalid_request",
			"Send the parameters as application/x-www-form-urlencoded, in up to 64 KiB.")
	} else if refused = checkRepeats(r.PostForm); refused == nil {
		if err := s.revoking(func(c *conn) { reply, refused = answer(c) }); err != nil {
			refused = s.failure(err)
		}
	}
	if refused == nil {
		writeJSON(w, http.StatusOK, reply)
		return
	}
	if refused.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="mycelium"`)
	}
	writeRefusal(w, refused)
}

// authenticate returns the id of the client that sent r. If r names no client, the
// presumed one is used, and r must still show that client's secret.
func (s *Server) authenticate(c *conn, r *http.Request, presumed string) (string, *refusal) {
	basicID, basicSecret, _ := r.BasicAuth()
	basicID, _ = url.QueryUnescape(basicID) // a malformed id counts as none; secrets need no escaping
	id := cmp.Or(basicID, r.PostForm.Get("client_id"), presumed)
	secret := cmp.Or(basicSecret, r.PostForm.Get("client_secret"))
	if id == "" {
		return "", nil
	}
	sender, known := s.store.client(c, id)
	if !known || sender.secret != "" && !equal(sender.secret, s.store.hash("client", secret)) {
		// This status makes clients register again.
		return "", &refusal{
			http.StatusUnauthorized, "invalid_client", "The client is unknown, or its secret is wrong. Register again.",
		}
	}
	return id, nil
}

func invalidGrant(reason string) *refusal {
	return badRequest("invalid_grant", reason+" Sign in again.")
}

// redeem exchanges a code, which any attempt by a registered client uses up.
func (s *Server) redeem(c *conn, r *http.Request) (any, *refusal) {
	code, live := s.find(c, r.PostForm.Get("code"), codeKind)
	sender, refused := s.authenticate(c, r, code.grant.ClientID)
	if refused != nil {
		return nil, refused
	}
	if !live {
		return nil, invalidGrant("The code is unknown or has expired.")
	}
	c.exec("UPDATE tokens SET spent = ? WHERE hash = ? AND spent = 0", s.store.now().Unix(), code.hash)
	verifier := r.PostForm.Get("code_verifier")
	digest := sha256.Sum256([]byte(verifier))
	switch g := code.grant; {
	case sender != g.ClientID:
		return nil, invalidGrant("The code was issued to another client.")
	case verifier == "" || !equal(base64.RawURLEncoding.EncodeToString(digest[:]), g.challenge):
		return nil, invalidGrant("code_verifier does not match the code's challenge.")
	case cmp.Or(r.PostForm.Get("redirect_uri"), g.redirect) != g.redirect:
		return nil, invalidGrant("redirect_uri is not the one that the code was sent to.")
	case !code.spent.IsZero():
		// Checked last, or whoever saw a code in a URL could revoke its grant.
		revoke(c, "id = ?", g.ID)
		return nil, invalidGrant("The code was used before, so its tokens are revoked.")
	}
	return s.issue(c, code.grant, code.scope, s.store.mint(c, code.grant.ID, refreshKind, code.grant.Scope)), nil
}

func (s *Server) issue(c *conn, g Grant, scope Scope, refresh string) tokenReply {
	return tokenReply{
		Access: s.store.mint(c, g.ID, accessKind, scope), Type: "Bearer", Refresh: refresh,
		ExpiresIn: int(lifetimes[accessKind].Seconds()), Scope: scope.spelledOut(),
	}
}

// revoke is RFC 7009's endpoint. An access token goes alone, and any other takes
// its grant with it.
func (s *Server) revoke(w http.ResponseWriter, r *http.Request) {
	s.answerForm(w, r, func(c *conn) (any, *refusal) {
		t, live := s.find(c, r.PostForm.Get("token"), accessKind, refreshKind, scriptKind)
		sender, refused := s.authenticate(c, r, t.grant.ClientID)
		switch {
		case refused != nil:
			return nil, refused
		case r.PostForm.Get("token") == "":
			return nil, badRequest("invalid_request", "token is missing. Send it as application/x-www-form-urlencoded.")
		case !live || sender != t.grant.ClientID:
		case t.kind == accessKind:
			c.exec("DELETE FROM tokens WHERE hash = ?", t.hash)
		default:
			revoke(c, "id = ?", t.grant.ID)
		}
		return struct{}{}, nil
	})
}
