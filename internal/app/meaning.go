package app

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"mycelium/internal/config"
	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/search/models"
	"mycelium/internal/serve/listener"
	"mycelium/internal/serve/rest"
	"mycelium/internal/store/vault"
)

func (a *App) newSearcher() *search.Searcher {
	s := &search.Searcher{Vault: a.Vault}
	if !a.Config.Meaning.Disabled {
		s.Models = models.New(a.Config.Meaning, a.Config.ModelFolder(), a.Log)
	}
	return s
}

func (a *App) newEmbedding() *jobs.Embedding {
	return &jobs.Embedding{Vault: a.Vault, Models: a.Searcher.Models}
}

// enriching returns the jobs that make search by meaning, and then the mindscape.
func (a *App) enriching(embedding *jobs.Embedding) []jobs.Job {
	if a.Searcher.Models == nil {
		return a.mappingJobs()
	}
	return slices.Concat([]jobs.Job{embedding, &jobs.RerankerDownload{Vault: a.Vault, Models: a.Searcher.Models}},
		a.mappingJobs())
}

func (a *App) runner(list ...jobs.Job) *jobs.Runner {
	return &jobs.Runner{Vault: a.Vault, Log: a.Log, Jobs: list}
}

// startBackground loads the models and does the vault's background work, until
// stop is called.
func (a *App) startBackground(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(a.Searcher.Warm(ctx))
	all := slices.Concat([]jobs.Job{jobs.Uploads{Vault: a.Vault}}, a.enriching(a.newEmbedding()), a.backupJobs())
	running.Go(func() { a.runner(all...).Background(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// Enrich fetches the models, embeds what is waiting and maps the mindscape, in
// the foreground.
func (a *App) Enrich(ctx context.Context, progress jobs.Progress) (jobs.EmbedTally, error) {
	embedding := a.newEmbedding()
	err := a.runner(a.enriching(embedding)...).Foreground(ctx, progress)
	return embedding.Tally, err
}

// EnrichmentStatus says how far search by meaning has got.
func (a *App) EnrichmentStatus(r *vault.Reader) jobs.Status {
	return jobs.StatusOf(r, a.Searcher.Models)
}

// listenerBatch is how many items one request to the enrichment listener embeds.
const listenerBatch = 256

// Enrichment returns the listener for scripts that drive embedding.
func (a *App) Enrichment() (Service, error) {
	enricher := rest.Enricher{Dim: a.embedderDim, Batch: func(ctx context.Context) (any, error) {
		if a.Searcher.Models == nil {
			return nil, memory.Errorf(memory.Unavailable, "%s is set; unset it and start Mycelium again",
				config.DisableEmbed)
		}
		embedding := a.newEmbedding()
		embedding.Limit = listenerBatch
		err := a.runner(embedding).Foreground(ctx, nil)
		return embedding.Tally, err
	}}
	return Service{
		Name: "Enrichment", Path: "/health",
		Listen:  listener.Config{Port: strconv.Itoa(a.Config.Meaning.EnrichPort), PortSetting: config.EnrichPort},
		Handler: rest.EnrichHandler(enricher, string(a.Config.RESTToken)),
	}, nil
}

func (a *App) embedderDim(ctx context.Context) int {
	if a.Searcher.Models != nil {
		if e, err := a.Searcher.Models.Embedder(ctx, true); err == nil {
			return e.Dim
		}
	}
	return 0
}
