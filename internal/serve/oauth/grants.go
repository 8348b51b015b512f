package oauth

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
)

// Grant is one way into the vault: a client that the owner approved, or a
// script's token. Name is the client's own claim, so show it only as text.
type Grant struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Scope Scope  `json:"scope"`
	// Limits narrow what its scope allows.
	Limits memory.Grant `json:"limits"`
	// ClientID and Origin, which says where the approval was sent, are empty
	// for a script's token.
	ClientID string    `json:"clientId,omitempty"`
	Origin   string    `json:"origin,omitempty"`
	Created  time.Time `json:"created"`
	LastUsed time.Time `json:"lastUsed,omitzero"` // to the minute

	redirect  string
	challenge string
	audience  string // see [Server.audience]
	// A grant works only under the auth secret and the password that it was made under.
	secretHash, passwordHash string
}

const grantColumns = `g.id, g.name, g.scope, g.client, g.redirect, g.challenge, g.audience, g.era, g.password,
	g.created, g.used, g.limits`

func scanGrant(row *sqlite3.Stmt) Grant {
	g := Grant{
		ID: row.ColumnText(0), Name: row.ColumnText(1), Scope: Scope(row.ColumnInt(2)), ClientID: row.ColumnText(3),
		redirect: row.ColumnText(4), challenge: row.ColumnText(5), audience: row.ColumnText(6),
		secretHash: row.ColumnText(7), passwordHash: row.ColumnText(8),
		Created: moment(row.ColumnInt64(9)), LastUsed: moment(row.ColumnInt64(10)),
		Limits: decodeLimits(row.ColumnText(11)),
	}
	if g.redirect != "" {
		g.Origin = destinationOf(g.redirect).Name
	}
	return g
}

// moment reads a stored time, with 0 as the zero time.
func moment(seconds int64) time.Time {
	if seconds == 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0).UTC()
}

// addGrant stores g under a new id, which it returns.
func (s *Store) addGrant(c *conn, g Grant) string {
	id := strings.ToLower(rand.Text()[:10])
	c.exec(`INSERT INTO grants
		(id, name, scope, client, redirect, challenge, audience, era, password, created, limits)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		id, g.Name, g.Scope, g.ClientID, g.redirect, g.challenge, g.audience, g.secretHash,
		g.passwordHash, s.now().Unix(), encodeLimits(g.Limits))
	return id
}

// Grants lists the grants that have a live token, oldest first.
func (s *Store) Grants() (grants []Grant, err error) {
	err = s.read(func(c *conn) {
		grants = grantsWhere(c, "EXISTS (SELECT 1 FROM tokens WHERE grant_id = g.id AND kind != ? AND expires > ?)",
			codeKind, s.now().Unix())
	})
	return grants, err
}

func grantsWhere(c *conn, condition string, args ...any) (grants []Grant) {
	c.each(func(row *sqlite3.Stmt) { grants = append(grants, scanGrant(row)) },
		"SELECT "+grantColumns+" FROM grants g WHERE "+condition+" ORDER BY g.rowid", args...)
	return grants
}

// hashSecret returns what the column era holds for an auth secret.
func (s *Store) hashSecret(secret string) string { return s.hash("era", secret) }

// CreateToken returns a bearer token that lasts until it is revoked, or until
// the auth secret changes. It belongs to the secret given, or if that is empty
// to the one last served with; current is false if those two differ.
func (s *Store) CreateToken(name string, scope Scope, limits memory.Grant, secret string,
) (token string, current bool, err error) {
	if name = strings.TrimSpace(name); name == "" || name != displayName(name) {
		return "", false, memory.Errorf(memory.Invalid,
			"name the token in one line of up to %d characters, such as phone", maxNameLength)
	}
	err = s.write(func(c *conn) {
		g := Grant{Name: name, Scope: scope, Limits: limits}
		c.each(func(row *sqlite3.Stmt) { g.secretHash = row.ColumnText(0) }, "SELECT era FROM store")
		if current = secret == "" || g.secretHash == "" || g.secretHash == s.hashSecret(secret); secret != "" {
			g.secretHash = s.hashSecret(secret)
		}
		token = s.mint(c, s.addGrant(c, g), scriptKind, scope)
	})
	return token, current, err
}

// noteUse records that a grant was used, at most once a minute.
func (s *Store) noteUse(g Grant) error {
	now := s.now()
	if now.Sub(g.LastUsed) < time.Minute {
		return nil
	}
	return s.write(func(c *conn) {
		c.exec("UPDATE grants SET used = ?1 WHERE id = ?2 AND used <= ?1 - 60", now.Unix(), g.ID)
	})
}

// sweep deletes what has expired, and reports again the revocations that OnRevoke failed on.
func (s *Store) sweep() error {
	return s.revoking(func(c *conn) {
		c.exec("DELETE FROM tokens WHERE expires <= ?", s.now().Unix())
		c.exec("DELETE FROM grants WHERE id NOT IN (SELECT grant_id FROM tokens)")
		c.exec("DELETE FROM clients WHERE NOT approved AND created <= ?", s.now().Add(-unusedClientLife).Unix())
	})
}
