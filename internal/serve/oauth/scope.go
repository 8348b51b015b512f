package oauth

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// Scope is a set of permissions.
type Scope uint8

// The scopes. Their values are stored.
const (
	Read   Scope = 1                 // the read-only tools
	Ingest Scope = 2                 // the ingest routes
	Write  Scope = 4 | Read | Ingest // everything
)

var scopeNames = []string{"read", "write", "ingest"}

var scopes = map[string]Scope{"read": Read, "write": Write, "ingest": Ingest}

// ParseScope reads the name of one scope.
func ParseScope(name string) (Scope, error) {
	if scopes[name] == 0 {
		return 0, memory.Errorf(memory.Invalid, "%q is not a scope; use read, write or ingest", name)
	}
	return scopes[name], nil
}

// knownScopes reads a scope parameter. It drops other names, which real clients send.
func knownScopes(list string) (all Scope) {
	for _, name := range strings.FieldsFunc(list, func(r rune) bool { return r == ' ' || r == ',' }) {
		all |= scopes[name]
	}
	return all
}

// Allows reports whether s includes other.
func (s Scope) Allows(other Scope) bool { return s&other == other }

// String returns the fewest names that spell s.
func (s Scope) String() string {
	if s == Write {
		return "write"
	}
	return s.spelledOut()
}

// spelledOut names every scope that s includes, so that a client which asked
// for several finds each one granted.
func (s Scope) spelledOut() string {
	lacking := func(name string) bool { return !s.Allows(scopes[name]) }
	return strings.Join(slices.DeleteFunc(slices.Clone(scopeNames), lacking), " ")
}

// MarshalText implements [encoding.TextMarshaler].
func (s Scope) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
