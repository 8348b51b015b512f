package oauth

import (
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
)

// Revoke ends a grant and all its tokens from the next request on, along with any
// approval of the same client whose code is still unused.
func (s *Store) Revoke(id string) error {
	var found int64
	err := s.revoking(func(c *conn) {
		revoke(c, `id != ?1 AND client = (SELECT client FROM grants WHERE id = ?1)
			AND id IN (SELECT grant_id FROM tokens WHERE kind = ?2 AND spent = 0)`, id, codeKind)
		found = revoke(c, "id = ?", id)
	})
	if err == nil && found == 0 {
		return memory.Errorf(memory.NotFound, "no client or token has that id; `mycelium clients list` shows them")
	}
	return err
}

// RevokeAll ends every grant, also those whose code is still unused, and returns them.
func (s *Store) RevokeAll() (revoked []Grant, err error) {
	err = s.revoking(func(c *conn) {
		revoked = grantsWhere(c, "true")
		revoke(c, "true")
	})
	return revoked, err
}

// revoke deletes the grants that meet an SQL condition, and returns how many there
// were. Call it inside [Store.revoking].
func revoke(c *conn, condition string, args ...any) int64 {
	c.exec("INSERT OR IGNORE INTO revoked SELECT id FROM grants WHERE "+condition, args...)
	return c.exec("DELETE FROM grants WHERE "+condition, args...)
}

// revokeWider ends the client's earlier grants that may allow something that approved does not.
func revokeWider(c *conn, q request, approved Grant) {
	for _, g := range earlierGrants(c, q) {
		if g.mayExceed(approved) {
			revoke(c, "id = ?", g.ID)
		}
	}
}

// revoking runs a transaction that may revoke grants, and then reports them to OnRevoke.
func (s *Store) revoking(fn func(*conn)) error {
	if err := s.write(fn); err != nil {
		return err
	}
	if err := s.reportRevoked(); err != nil {
		return fmt.Errorf("access is revoked, but what the client shared is not withdrawn yet: %w", err)
	}
	return nil
}

// revoking is [Store.revoking] for a request, which must not fail with OnRevoke.
func (s *Server) revoking(fn func(*conn)) error {
	if err := s.store.write(fn); err != nil {
		return err
	}
	if err := s.store.reportRevoked(); err != nil {
		s.options.Log.Warn("what a revoked client shared is not withdrawn yet; this is tried again", "error", err)
	}
	return nil
}

// reportRevoked passes the waiting ids to OnRevoke, and drops them once it succeeds.
func (s *Store) reportRevoked() error {
	var ids []string
	err := s.read(func(c *conn) {
		c.each(func(row *sqlite3.Stmt) { ids = append(ids, row.ColumnText(0)) }, "SELECT id FROM revoked")
	})
	if err != nil || ids == nil || s.OnRevoke == nil {
		return err
	}
	if err := s.OnRevoke(ids); err != nil {
		return err
	}
	return s.write(func(c *conn) {
		for _, id := range ids {
			c.exec("DELETE FROM revoked WHERE id = ?", id)
		}
	})
}

// revokeOutdated records the secret and password that the server runs with. It
// revokes every grant made under another secret, and every client approved under
// another password. Scripts' tokens never depended on the password.
func (s *Server) revokeOutdated() (revoked int64, err error) {
	err = s.revoking(func(c *conn) {
		c.exec("UPDATE store SET era = ?", s.secretHash)
		c.exec("UPDATE grants SET era = ? WHERE era = ''", s.secretHash)
		c.exec("UPDATE grants SET password = ? WHERE password = '' AND client != ''", s.passwordHash)
		revoked = revoke(c, "era != ? OR password NOT IN ('', ?)", s.secretHash, s.passwordHash)
	})
	return revoked, err
}
