package app

import (
	"context"

	"mycelium/internal/jobs"
)

// mappingJobs keep the mindscape up to date. They run after embedding.
func (a *App) mappingJobs() []jobs.Job {
	return []jobs.Job{&jobs.Mapping{Vault: a.Vault, NoEmbedder: a.Config.Meaning.Disabled}}
}

// Map draws the mindscape once, in the foreground, and needs no model: it uses
// the stored vectors if nearly all messages have them, and otherwise word counts.
// progress may be nil.
func (a *App) Map(ctx context.Context, progress jobs.Progress) error {
	runner := jobs.Runner{Vault: a.Vault, Log: a.Log, Jobs: []jobs.Job{&jobs.Mapping{Vault: a.Vault, NoEmbedder: true}}}
	return runner.Foreground(ctx, progress)
}
