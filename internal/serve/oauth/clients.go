package oauth

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/ncruces/go-sqlite3"
)

// Anyone may register, so what a stranger can store is bounded. A client is
// unused until the owner approves it.
const (
	maxUnusedClients = 1000
	unusedClientLife = 7 * day
	maxRedirects     = 10
	maxNameLength    = 80
)

// client is a registered client.
type client struct {
	id, name  string
	redirects []string
	secret    string // a hash; "" for a public client
}

func (s *Store) client(c *conn, id string) (found client, ok bool) {
	c.each(func(row *sqlite3.Stmt) {
		found, ok = client{id, row.ColumnText(0), strings.Fields(row.ColumnText(1)), row.ColumnText(2)}, true
	}, "SELECT name, redirects, secret FROM clients WHERE id = ? AND (approved OR created > ?)", id,
		s.now().Add(-unusedClientLife).Unix())
	return found, ok
}

// addClient stores or updates a client. It makes room by dropping the oldest
// unused one: refusing the new one would let one flood shut the owner out for days.
func (s *Store) addClient(added client) error {
	return s.write(func(c *conn) {
		c.exec(`INSERT INTO clients (id, name, redirects, secret, created) VALUES (?1, ?2, ?3, ?4, ?5)
			ON CONFLICT DO UPDATE SET name = ?2, redirects = ?3, created = ?5`,
			added.id, added.name, strings.Join(added.redirects, " "), added.secret, s.now().Unix())
		c.exec(`DELETE FROM clients WHERE rowid IN
			(SELECT rowid FROM clients WHERE NOT approved ORDER BY rowid DESC LIMIT -1 OFFSET ?)`, maxUnusedClients)
	})
}

// metadata is the part of a registration that this server heeds.
type metadata struct {
	Name       string   `json:"client_name"`
	Redirects  []string `json:"redirect_uris"`
	AuthMethod string   `json:"token_endpoint_auth_method"`
}

type registration struct {
	metadata
	ID            string   `json:"client_id"`
	IssuedAt      int64    `json:"client_id_issued_at"`
	Secret        string   `json:"client_secret,omitempty"`
	SecretExpires *int     `json:"client_secret_expires_at,omitempty"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
}

// register is RFC 7591's endpoint.
func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var m metadata
	if json.NewDecoder(r.Body).Decode(&m) != nil {
		writeRefusal(w, badRequest("invalid_client_metadata",
			"Send the client's metadata as a JSON object of up to 64 KiB, with redirect_uris as an array."))
		return
	}
	if refused := checkRedirects(m.Redirects); refused != nil {
		writeRefusal(w, refused)
		return
	}
	if wait := s.registrations.attempt(sourceOf(r), s.store.now(), true); wait > 0 {
		retryAfter(w, wait)
		writeRefusal(w, &refusal{
			http.StatusTooManyRequests, "temporarily_unavailable",
			"Too many clients have registered just now. Try again in " + inSeconds(wait) + ".",
		})
		return
	}
	if m.Name = displayName(m.Name); m.Name == "" {
		m.Name = "Unnamed client"
	}
	reply := registration{
		metadata: m, ID: rand.Text(), IssuedAt: s.store.now().Unix(), GrantTypes: grantTypes,
		ResponseTypes: responseTypes,
	}
	added := client{id: reply.ID, name: m.Name, redirects: m.Redirects}
	if m.AuthMethod == secretPost || m.AuthMethod == secretBasic {
		reply.Secret, reply.SecretExpires = newSecret(), new(0)
		added.secret = s.store.hash("client", reply.Secret)
	} else {
		reply.AuthMethod = noSecret
	}
	if err := s.store.addClient(added); err != nil {
		writeRefusal(w, s.failure(err))
		return
	}
	writeJSON(w, http.StatusCreated, reply)
}

func checkRedirects(redirects []string) *refusal {
	if len(redirects) == 0 || len(redirects) > maxRedirects {
		return badRequest("invalid_redirect_uri", fmt.Sprintf("Give from 1 to %d redirect_uris.", maxRedirects))
	}
	for i, redirect := range redirects {
		if _, ok := parseRedirect(redirect); !ok {
			return badRequest("invalid_redirect_uri", fmt.Sprintf(
				"redirect_uris[%d] is not allowed. Use https, http on loopback, or the app's own scheme, "+
					"in ASCII and with no fragment or password.", i))
		}
	}
	return nil
}

// displayName makes a name one short line, without the invisible characters
// that could reorder the text around it or drive a terminal.
func displayName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxNameLength, strings.Join(words, " ")))
}

// inSeconds describes a wait, rounded up.
func inSeconds(wait time.Duration) string {
	return fmt.Sprintf("%d seconds", max(2, wait/time.Second+1))
}
