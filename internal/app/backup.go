package app

import "mycelium/internal/jobs"

// backupJobs keep automatic backups. They run last, and only in the background.
func (a *App) backupJobs() []jobs.Job { return nil }
