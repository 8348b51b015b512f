package app

import (
	"context"
	"fmt"
	"time"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// examineMeaning loads the models as a search would. It downloads nothing.
func (a *App) examineMeaning(ctx context.Context, r *vault.Reader) []Finding {
	m := a.Searcher.Models
	if m == nil {
		return []Finding{{
			Notice, "Search is by keyword only.", "To search by meaning too, unset " + config.DisableEmbed + ".",
		}}
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	const fetch = "Run `mycelium enrich`."
	state := r.Embedding()
	e, err := m.Embedder(ctx, true)
	switch {
	case memory.CodeOf(err) == memory.NotFound && m.Absent() != nil:
		return []Finding{{
			Notice, "The embedding model is not in " + a.Config.ModelFolder() + " yet, so search is by keyword only.",
			fetch,
		}}
	case ctx.Err() != nil:
		return []Finding{{
			Problem, "The embedder does not answer, so search is by keyword only.", "Check " + config.EmbedURL + ".",
		}}
	case err != nil:
		return failed("The embedder cannot be used, so search is by keyword only.", err)
	case state.Items > 0 && !e.Fills(state.Space):
		return []Finding{{
			Notice, "The vault was embedded by " + state.Model + ", not by " + e.ID + ", so search is by keyword only.",
			fetch,
		}}
	}
	findings := []Finding{{
		Fine, fmt.Sprintf("The embedder %s works. Items embedded: %d. Waiting: %d.", e.ID, state.Items, state.Waiting),
		"",
	}}
	if _, err := m.Reranker(ctx, true); m.LacksReranker() {
		findings = append(findings, Finding{Notice, "Search does not rerank: " + err.Error() + ".", ""})
	}
	return findings
}
