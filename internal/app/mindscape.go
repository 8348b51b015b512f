package app

import "mycelium/internal/jobs"

// mappingJobs keep the mindscape up to date. They run after embedding.
func (a *App) mappingJobs() []jobs.Job { return nil }
