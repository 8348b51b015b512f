package oauth

import (
	"cmp"
	"encoding/json"
	"net/http"

	"mycelium/internal/memory"
)

func encodeLimits(limits memory.Grant) string {
	data, _ := json.Marshal(limits) // strings and booleans always encode
	return string(data)
}

// decodeLimits gives limits that show nothing if the stored ones cannot be read.
func decodeLimits(text string) (limits memory.Grant) {
	if json.Unmarshal([]byte(text), &limits) != nil {
		return memory.Grant{ReadOnly: true, NoSensitive: true, Only: memory.Scope{Kinds: []memory.Kind{"none"}}}
	}
	return limits
}

// SetLimits replaces a grant's limits, from its next request on.
func (s *Store) SetLimits(id string, limits memory.Grant) error {
	var found int64
	err := s.write(func(c *conn) {
		found = c.exec("UPDATE grants SET limits = ? WHERE id = ?", encodeLimits(limits), id)
	})
	if err == nil && found == 0 {
		return memory.Errorf(memory.NotFound, "no client or token has that id; `mycelium clients list` shows them")
	}
	return err
}

// earlierGrants returns those of the same client. Hosted clients register anew for each
// sign-in, so they are also known by their name and address. Every program on a device
// shares loopback, so there only the id counts.
func earlierGrants(c *conn, q request) []Grant {
	return grantsWhere(c, "client = ?1 OR name = ?2 AND redirect = ?3 AND redirect LIKE 'https:%'",
		q.client.id, q.client.name, q.redirect)
}

// mayExceed reports whether g may allow something that other does not.
func (g Grant) mayExceed(other Grant) bool {
	own, others := g.Limits, other.Limits
	return !other.Scope.Allows(g.Scope) || others.NoSensitive && !own.NoSensitive ||
		others.Scoped() && (own.Only.String() != others.Only.String() || own.Except.String() != others.Except.String())
}

// limitsForm is the part of the consent page that says what a client may see.
type limitsForm struct {
	Sensitive    bool
	Only, Except string
}

func limitsFormOf(r *http.Request) limitsForm {
	return limitsForm{r.PostFormValue("sensitive") == "yes", r.PostFormValue("only"), r.PostFormValue("except")}
}

func (f limitsForm) parse() (memory.Grant, error) {
	only, onlyErr := memory.ParseScope(f.Only)
	except, exceptErr := memory.ParseScope(f.Except)
	return memory.Grant{NoSensitive: !f.Sensitive, Only: only, Except: except}, cmp.Or(onlyErr, exceptErr)
}

// lastAllowed returns what the owner last allowed this client, so that signing in again
// does not widen it unnoticed. For a new client that is its first choice, and nothing sensitive.
func (s *Server) lastAllowed(q request) (scope Scope, form limitsForm, err error) {
	scope = q.choices()[0]
	err = s.store.read(func(c *conn) {
		for _, g := range earlierGrants(c, q) {
			// Sensitive items are never offered in advance.
			form = limitsForm{Only: g.Limits.Only.String(), Except: g.Limits.Except.String()}
			if scope = q.choices()[0]; g.Limits.ReadOnly && scope.Allows(Read) {
				scope = Read
			}
		}
	})
	return scope, form, err
}
