package service

import (
	"context"
	"errors"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// ClientType says how a client reaches the vault.
type ClientType string

// The types of client.
const (
	LocalClient    ClientType = "local"    // it starts Mycelium on this machine
	OAuthClient    ClientType = "oauth"    // the owner signed it in
	TokenClient    ClientType = "token"    // it holds a script's token
	AnswererClient ClientType = "answerer" // it stands for whoever answers the bridge's questions
)

// Client is anything that the owner can hold to a grant.
type Client struct {
	ID string `json:"id"`
	// Name is an OAuth client's own claim, so show it only as text.
	Name string     `json:"name"`
	Type ClientType `json:"type"`
	// Scope is read, write or ingest. A grant can narrow it, but never widen it.
	Scope string       `json:"scope"`
	Grant memory.Grant `json:"grant"`
	// OAuthID and Origin, which says where the approval was sent, are set for an OAuth client.
	OAuthID  string    `json:"clientId,omitempty"`
	Origin   string    `json:"origin,omitempty"`
	Created  time.Time `json:"created,omitzero"`
	LastUsed time.Time `json:"lastUsed,omitzero"`
	// Recent holds its calls of the last week, latest first, with one entry for each tool and result.
	Recent []vault.Access `json:"recent,omitempty"`
}

// Remote reports whether the client comes over HTTP, and so can be revoked.
func (c Client) Remote() bool { return c.Type == OAuthClient || c.Type == TokenClient }

// May says in a word or two what the client may do.
func (c Client) May() string {
	switch {
	case c.Scope == "ingest" && c.Grant.ReadOnly:
		return "nothing"
	case c.Scope == "ingest":
		return "add"
	case c.Scope == "read" || c.Grant.ReadOnly:
		return "read"
	case c.Scope == "write":
		return "read, write"
	}
	return "read, add"
}

// Sees says in a few words what the client is shown.
func (c Client) Sees() string {
	if c.Scope == "ingest" {
		return "nothing"
	}
	return c.Grant.Sees()
}

// Unmatched returns the sources, projects and folders of a grant in which the vault
// holds nothing so far. Each may be a slip of the pen.
func Unmatched(ctx context.Context, v *vault.Vault, grant memory.Grant) (entries []string, err error) {
	var singles []memory.Scope
	for _, scope := range []memory.Scope{grant.Only, grant.Except} {
		for _, source := range scope.Sources {
			singles = append(singles, memory.Scope{Sources: []string{source}})
		}
		for _, project := range scope.Projects {
			singles = append(singles, memory.Scope{Projects: []string{project}})
		}
		for _, folder := range scope.Folders {
			singles = append(singles, memory.Scope{Folders: []string{folder}})
		}
	}
	for _, single := range singles {
		viewer := memory.Viewer{Audience: memory.AudienceOwner, Grant: memory.Grant{Only: single}}
		err = errors.Join(err, v.Read(ctx, viewer, func(r *vault.Reader) error {
			if IsEmpty(r) {
				entries = append(entries, single.String())
			}
			return nil
		}))
	}
	return entries, err
}

// GrantSet is the result of setting a client's grant.
type GrantSet struct {
	// MustRestart is set if an earlier release connected the client. Its config file has
	// now been changed, and the grant holds once it has been restarted.
	MustRestart bool
	// Unmatched is as [Unmatched] says.
	Unmatched []string
}
