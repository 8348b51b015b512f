// Package oauth is a one-person OAuth 2.1 authorization server, and the guard
// of the routes that its tokens open. Its store is a sealed file of its own,
// which holds no vault text and no usable token.
package oauth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
)

// Each script takes a store from the format before it to its own.
var (
	//go:embed schema.sql
	schema1 string
	//go:embed schema2.sql
	schema2 string

	migrations = []string{schema1, schema2}
)

// SealKeys returns the keys that seal the store under a system key. Nothing in
// the store depends on them, so resealing the file is all that a rotation needs.
func SealKeys(system keys.Key) sealedfs.Keys {
	return sealedfs.Keys{Master: system, System: system}
}

// Store holds clients, grants and the hashes of tokens. It is safe for
// concurrent use, and caches nothing that another process could change.
type Store struct {
	// OnRevoke, if set, is given the ids of revoked grants, however they were revoked.
	// It is given them again later until it returns nil. Set it before using the store.
	OnRevoke func(ids []string) error

	path string
	file *sealedfs.File
	// Checking a token never waits for a commit to reach the disk.
	reader, writer conn
	hashKey        []byte
	now            func() time.Time
}

// OpenStore opens the store at path, creating it if need be.
func OpenStore(path string, system keys.Key) (*Store, error) {
	s := &Store{path: path, now: time.Now}
	var err error
	if s.file, err = sealedfs.Open(path, SealKeys(system), true); err != nil {
		return nil, s.explain(err)
	}
	for _, c := range []*conn{&s.reader, &s.writer} {
		if c.db, err = s.file.Connect(); err == nil {
			err = c.db.Exec("PRAGMA foreign_keys = ON")
		}
		if err != nil {
			return nil, errors.Join(s.explain(err), s.Close())
		}
	}
	if err := s.prepare(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// prepare brings the store to the current format, and reads the hash key.
func (s *Store) prepare() error {
	var found int
	err := s.write(func(c *conn) {
		c.each(func(row *sqlite3.Stmt) { found = row.ColumnInt(0) }, "PRAGMA user_version")
		if found > len(migrations) {
			return
		}
		for _, script := range migrations[found:] {
			if c.err == nil {
				c.err = c.db.Exec(script)
			}
		}
		if found == 0 {
			key := keys.Generate()
			c.exec("INSERT INTO store VALUES (?, '')", key[:])
		}
		c.each(func(row *sqlite3.Stmt) { s.hashKey = row.ColumnBlob(0, nil) }, "SELECT hash_key FROM store")
	})
	if err == nil && found > len(migrations) {
		return memory.Errorf(memory.Unsupported,
			"%s is from a newer Mycelium, and was left untouched; upgrade Mycelium", s.path)
	}
	return err
}

// Close closes the store. Nothing may be using it.
func (s *Store) Close() error {
	return errors.Join(s.reader.db.Close(), s.writer.db.Close(), s.file.Close())
}

func (s *Store) read(fn func(*conn)) error { return s.explain(s.reader.transact("BEGIN", fn)) }

func (s *Store) write(fn func(*conn)) error {
	return s.explain(s.writer.transact("BEGIN IMMEDIATE", fn))
}

// explain words a failure for this file: sealedfs would blame the vault.
func (s *Store) explain(err error) error {
	err = sealedfs.Explain(err)
	switch code := memory.CodeOf(err); code {
	case "":
		return nil
	case memory.BadKey, memory.Damaged, memory.Unsupported:
		return memory.Errorf(code,
			"the list of connected clients, %s, is damaged or was not sealed with this vault's key. "+
				"It holds no memories: move it and its -wal file away, or set MYCELIUM_AUTH_DB to a new file, "+
				"and connect each client again", s.path)
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

// hash returns a keyed hash of parts, of which the first names its purpose.
func (s *Store) hash(parts ...string) string {
	return base64.RawURLEncoding.EncodeToString(s.mac(parts...))
}

func (s *Store) mac(parts ...string) []byte {
	mac := hmac.New(sha256.New, s.hashKey)
	for _, part := range parts {
		mac.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	return mac.Sum(nil)
}

// equal compares two hashes in constant time.
func equal(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// secretPrefix lets secret scanners find a token.
const secretPrefix = "myc_"

// newSecret returns 256 random bits as text.
func newSecret() string { return secretPrefix + rand.Text() + rand.Text() }
