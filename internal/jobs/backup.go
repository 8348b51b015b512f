package jobs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// DailyBackup is the job that backs the vault up into Dir on each local day,
// and keeps the latest Keep of those backups.
type DailyBackup struct {
	Vault *vault.Vault
	Dir   string
	Keep  int
}

// Name implements [Job].
func (DailyBackup) Name() string { return "backup" }

// Due implements [Job]. It does not look at the folder, whose disk may be asleep.
func (j DailyBackup) Due(ctx context.Context) (due bool, err error) {
	err = j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		// Another server may have another folder, and have had its turn since.
		due = !slices.ContainsFunc(j.madeHere(r), func(b vault.Backup) bool {
			return memory.AddDays(b.Time, 0).Equal(memory.AddDays(r.Now, 0))
		})
		return nil
	})
	return due, err
}

// madeHere returns the latest daily backups that went into Dir.
func (j DailyBackup) madeHere(r *vault.Reader) []vault.Backup {
	return slices.DeleteFunc(slices.Collect(r.Backups()), func(b vault.Backup) bool {
		return !b.Daily || filepath.Dir(b.Path) != filepath.Clean(j.Dir)
	})
}

// Run implements [Job]. Nothing is deleted until the new backup is verified.
func (j DailyBackup) Run(ctx context.Context, s *Shift) error {
	var prefix string
	var usedBefore bool
	err := j.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error {
		prefix = "mycelium-" + r.BackupSeries() + "-"
		usedBefore = len(j.madeHere(r)) > 0
		return nil
	})
	if err != nil {
		return err
	}
	// A disk that is not mounted leaves an empty folder in its place.
	if entries, err := os.ReadDir(j.Dir); err == nil && len(entries) == 0 && usedBefore {
		return memory.Errorf(memory.NotFound, "%s has lost its earlier backups, so its disk may not be mounted: "+
			"mount it, or run `mycelium backup` once into that folder to confirm it", j.Dir)
	}
	name := prefix + j.Vault.Now().UTC().Format("20060102-150405") + ".backup"
	if _, err := j.Vault.Backup(ctx, filepath.Join(j.Dir, name), true, s.Report); err != nil {
		return err
	}
	if err := j.prune(prefix, name); err != nil {
		return memory.Errorf(memory.Unavailable,
			"it was made, but older ones could not be removed (%v): check the folder's permissions", err)
	}
	return nil
}

// prune removes this vault's surplus daily backups, and drafts that kills left.
// The newest is spared by name, since a wrong clock may sort it first.
func (j DailyBackup) prune(prefix, newest string) error {
	daily := regexp.MustCompile(`^` + regexp.QuoteMeta(prefix) + `\d{8}-\d{6}\.backup$`)
	entries, err := os.ReadDir(j.Dir)
	kept := 1
	for _, entry := range slices.Backward(entries) {
		surplus := abandonedDraft(entry)
		if daily.MatchString(entry.Name()) && entry.Name() != newest {
			kept++
			surplus = kept > j.Keep
		}
		if surplus {
			err = errors.Join(err, os.Remove(filepath.Join(j.Dir, entry.Name())))
		}
	}
	return err
}

func abandonedDraft(entry os.DirEntry) bool {
	if draft, _ := filepath.Match(sealedfs.DraftPattern, entry.Name()); !draft {
		return false
	}
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > 12*time.Hour
}
