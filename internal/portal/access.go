package portal

import (
	"context"
	"net/url"
	"slices"

	"mycelium/internal/oauth"
	"mycelium/internal/vault"
)

const callersShown = 12

type accessView struct {
	Grants []oauth.Grant
	// Problem says why the grants could not be read.
	Problem string
	// Callers total each client's calls, the latest caller first.
	Callers []vault.Access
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
	entries, err := p.Access.Accesses(ctx, vault.AccessFilter{})
	slices.Reverse(entries)
	places := map[string]int{}
	for _, e := range entries {
		if i, seen := places[e.Client]; seen {
			v.Callers[i].Calls += e.Calls
		} else if len(v.Callers) < callersShown {
			places[e.Client], v.Callers = len(v.Callers), append(v.Callers, e)
		}
	}
	// The owner's own browsing would bury the rest, so it shows only when asked for.
	entries = slices.DeleteFunc(entries, func(e vault.Access) bool {
		return v.Client == "" && e.Client == caller || v.Client != "" && e.Client != v.Client
	})
	v.Entries, v.Pager = paged(entries, q, pageSize/2)
	return v, err
}
