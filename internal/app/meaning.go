package app

import (
	"context"
	"slices"
	"sync"

	"mycelium/internal/jobs"
)

func (a *App) runner(list ...[]jobs.Job) *jobs.Runner {
	return &jobs.Runner{Vault: a.Vault, Log: a.Log, Jobs: slices.Concat(list...)}
}

// startBackground does the vault's background work until stop is called.
func (a *App) startBackground(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { a.runner(a.mappingJobs(), a.backupJobs()).Background(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// Enrich embeds what is waiting and maps the mindscape, in the foreground.
func (a *App) Enrich(ctx context.Context, progress jobs.Progress) error {
	return a.runner(a.mappingJobs()).Foreground(ctx, progress)
}

// Enrichment returns the listener for scripts that drive embedding.
func (a *App) Enrichment() (Service, error) { return Service{}, errNotBuilt }
