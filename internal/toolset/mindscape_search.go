package toolset

import "mycelium/internal/vault"

// clusterHits returns the sections of a search reply for the territories, themes
// and realms that are in scope and match, or "" if there are none.
func clusterHits(*vault.Reader, *searchArgs) string { return "" }

// clusterSearch answers a search whose scope is territories, themes or realms.
func clusterSearch(r *vault.Reader, args *searchArgs) string {
	return "There are no " + args.Scope + " yet. " + notReady(r) + clusterHits(r, args)
}
