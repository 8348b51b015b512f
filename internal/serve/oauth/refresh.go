package oauth

import (
	"cmp"
	"encoding/base32"
	"net/http"
	"time"
)

// replayWindow is how long a spent refresh token still works. Clients refresh
// from several processes at once, and lose replies.
const replayWindow = 30 * time.Minute

// familyLength is how much of a refresh token its successors keep. That prefix
// identifies a token that is too old to be stored any more.
const familyLength = len(secretPrefix) + 26

// refresh rotates a refresh token. A grant has one chain of them: a token that is
// used again gets the chain's newest, never a branch. So if a thief and the client
// both hold the chain, one of them comes late, and that revokes the grant.
func (s *Server) refresh(c *conn, r *http.Request) (any, *refusal) {
	text := r.PostForm.Get("refresh_token")
	old, live := s.find(c, text, refreshKind)
	sender, refused := s.authenticate(c, r, old.grant.ClientID)
	scope := old.scope & cmp.Or(knownScopes(r.PostForm.Get("scope")), Write)
	family := s.store.hash("family", text[:min(len(text), familyLength)])
	switch {
	case refused != nil:
		return nil, refused
	case live && sender != old.grant.ClientID:
		return nil, invalidGrant("The refresh token was issued to another client.")
	case !live:
		revoke(c, "family = ? AND NOT EXISTS (SELECT 1 FROM tokens WHERE hash = ?)",
			family, s.store.hash("token", text))
		return nil, invalidGrant("The refresh token is unknown, expired or revoked.")
	case !old.spent.IsZero() && s.store.now().Sub(old.spent) > replayWindow:
		revoke(c, "id = ?", old.grant.ID)
		s.options.Log.Warn("an old refresh token was used again, so its client is signed out", "name", old.grant.Name)
		return nil, invalidGrant("The refresh token was replaced earlier, so its grant is revoked.")
	case scope == 0:
		return nil, badRequest("invalid_scope", "The owner granted only the scope "+old.scope.String()+".")
	}
	for {
		text = s.store.successor(text)
		next, stored := s.find(c, text, refreshKind)
		if stored && !next.spent.IsZero() {
			continue
		}
		if !stored {
			c.exec("UPDATE tokens SET spent = ? WHERE grant_id = ? AND kind = ? AND spent = 0",
				s.store.now().Unix(), old.grant.ID, refreshKind)
			c.exec("UPDATE grants SET family = ? WHERE id = ?", family, old.grant.ID)
			s.store.addToken(c, text, old.grant.ID, refreshKind, old.grant.Scope)
		}
		return s.issue(c, old.grant, scope, text), nil
	}
}

// successor returns the refresh token that replaces text. It is derived under the
// store's key, so it can be handed out again although only its hash is kept.
func (s *Store) successor(text string) string {
	return text[:familyLength] + base32.StdEncoding.EncodeToString(s.mac("successor", text))[:26]
}
