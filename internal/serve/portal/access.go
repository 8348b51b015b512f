package portal

import (
	"context"
	"net/url"
	"slices"

	"mycelium/internal/store/vault"
)

const (
	accessesShown = 3000
	callersShown  = 12
)

type accessView struct {
	Local, Remote []clientRow
	// Problem says why some clients could not be read.
	Problem string
	// Callers are the names in the log, the latest to call first.
	Callers []string
	Cut     bool
	Client  string
	Entries []vault.Access
	Pager   pager
}

func (p *Portal) access(ctx context.Context, q url.Values) (any, error) {
	v := accessView{Client: q.Get("client")}
	clients, err := p.Access.ListClients(ctx)
	if err != nil {
		v.Problem = forPage(p.Registry.Redact(ctx, "clients", err).Message)
	}
	for _, c := range clients {
		if c.Remote() {
			v.Remote = append(v.Remote, p.clientRow(c))
		} else {
			v.Local = append(v.Local, p.clientRow(c))
		}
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
