package app

import "mycelium/internal/jobs"

// backupJobs keep automatic backups. They run last, and only in the background.
func (a *App) backupJobs() []jobs.Job {
	c := a.Config.Backup
	if c.Dir == "" {
		return nil
	}
	return []jobs.Job{jobs.DailyBackup{Vault: a.Vault, Dir: c.Dir, Keep: c.Keep}}
}
