package cli

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/jobs"
	"mycelium/internal/store/vault"
)

type backupStatus struct {
	LastBackup *vault.Backup `json:"lastBackup"`
	BackupDir  string        `json:"backupDir,omitempty"`
	// BackupFailure is why the latest daily backup failed, if it did.
	BackupFailure string `json:"backupFailure,omitempty"`
	keep          int
}

func (s *backupStatus) read(a *app.App, r *vault.Reader) {
	s.BackupDir, s.keep = a.Config.Backup.Dir, a.Config.Backup.Keep
	if last, ok := r.LastBackup(); ok {
		last.Time = last.Time.UTC().Truncate(time.Second)
		s.LastBackup = &last
	}
	for _, failure := range r.JobFailures() {
		if failure.Job == (jobs.DailyBackup{}).Name() && s.BackupDir != "" {
			s.BackupFailure = failure.Reason
		}
	}
}

func (s *backupStatus) describe(line statusLine, zone *time.Location) {
	switch b := s.LastBackup; {
	case b != nil:
		at := b.Time.In(zone).Format("2006-01-02 15:04")
		line("Last backup:", fmt.Sprintf("%s (%s), %s", at, humanize.Time(b.Time), b.Path))
	case s.BackupDir == "":
		line("Last backup:", "never; run `mycelium backup FILE`, or set "+config.BackupDir)
	default:
		line("Last backup:", "never")
	}
	if s.BackupDir != "" {
		line("", fmt.Sprintf("daily into %s while Mycelium is serving, keeping %d", s.BackupDir, s.keep))
	}
	if s.BackupFailure != "" {
		line("", "the latest daily backup failed: "+s.BackupFailure)
	}
}
