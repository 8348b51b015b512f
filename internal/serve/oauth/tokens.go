package oauth

import (
	"cmp"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// kind says what a token may be exchanged for, or used as.
type kind string

const (
	codeKind    kind = "code"
	accessKind  kind = "access"
	refreshKind kind = "refresh"
	scriptKind  kind = "script"
)

const day = 24 * time.Hour

var lifetimes = map[kind]time.Duration{
	codeKind:    5 * time.Minute,
	accessKind:  day,
	refreshKind: 90 * day,
	scriptKind:  100 * 365 * day,
}

// maxTokens bounds the tokens of one kind in one grant. The oldest go first.
const maxTokens = 500

// token is what the store knows of a live token.
type token struct {
	hash  string
	kind  kind
	scope Scope
	spent time.Time
	grant Grant
}

// mint adds a token to a grant, and returns its text, which is not kept.
func (s *Store) mint(c *conn, grantID string, k kind, scope Scope) string {
	text := newSecret()
	s.addToken(c, text, grantID, k, scope)
	return text
}

func (s *Store) addToken(c *conn, text, grantID string, k kind, scope Scope) {
	c.exec("INSERT INTO tokens (hash, grant_id, kind, scope, expires) VALUES (?, ?, ?, ?, ?)",
		s.hash("token", text), grantID, k, scope, s.now().Add(lifetimes[k]).Unix())
	c.exec(`DELETE FROM tokens WHERE rowid IN
		(SELECT rowid FROM tokens WHERE grant_id = ? AND kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)`,
		grantID, k, maxTokens)
}

// find returns the token with that text, if it is of one of the kinds, has not
// expired, and was issued for this server.
func (s *Server) find(c *conn, text string, kinds ...kind) (t token, ok bool) {
	t.hash = s.store.hash("token", text)
	c.each(func(row *sqlite3.Stmt) {
		t.grant, t.kind, t.scope = scanGrant(row), kind(row.ColumnText(12)), Scope(row.ColumnInt(13))
		t.spent = moment(row.ColumnInt64(14))
	}, "SELECT "+grantColumns+`, t.kind, t.scope, t.spent FROM tokens t JOIN grants g ON g.id = t.grant_id
		WHERE t.hash = ? AND t.expires > ?`, t.hash, s.store.now().Unix())
	sameSecret := cmp.Or(t.grant.secretHash, s.secretHash) == s.secretHash
	samePassword := cmp.Or(t.grant.passwordHash, s.passwordHash) == s.passwordHash
	sameAudience := t.kind == scriptKind || t.grant.audience == s.audience()
	if c.err != nil || !slices.Contains(kinds, t.kind) || !sameSecret || !samePassword || !sameAudience {
		return token{}, false
	}
	return t, true
}
