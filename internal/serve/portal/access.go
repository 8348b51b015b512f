package portal

import (
	"context"
	"net/url"
	"slices"

	"mycelium/internal/serve/oauth"
	"mycelium/internal/store/vault"
)

const (
	accessesShown = 3000
	callersShown  = 12
)

type accessView struct {
	Grants []oauth.Grant
	// Problem says why the grants could not be read.
	Problem string
	// Callers are the clients' names, the latest to call first.
	Callers []string
	Cut     bool
	Client  string
	Entries []vault.Access
	Pager   pager
}

func (p *Portal) access(ctx context.Context, q url.Values) (any, error) {
	v := accessView{Client: q.Get("client")}
	var err error
	if v.Grants, err = p.Access.Grants(); err != nil {
		v.Problem = sentence(p.Registry.Redact(ctx, "clients", err).Message)
	}
	err = p.Read(ctx, func(r *vault.Reader) error {
		// The owner's own browsing would bury the rest, so it shows only when asked for.
		entries := r.LatestAccesses(accessesShown, caller, true)
		for _, e := range entries {
			if e.Client != "" && len(v.Callers) < callersShown && !slices.Contains(v.Callers, e.Client) {
				v.Callers = append(v.Callers, e.Client)
			}
		}
		if v.Callers = append(v.Callers, caller); v.Client != "" {
			entries = r.LatestAccesses(accessesShown, v.Client, false)
		}
		v.Cut = len(entries) == accessesShown
		v.Entries, v.Pager = paged(entries, q, pageSize/2)
		return nil
	})
	return v, err
}

func (p *Portal) revoke(_ context.Context, args idArg) (outcome, error) {
	return outcome{}, p.Access.RevokeGrant(args.ID)
}
