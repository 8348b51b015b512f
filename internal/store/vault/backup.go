package vault

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

// Backup describes a verified backup.
type Backup struct {
	Time  time.Time `json:"time"`
	Path  string    `json:"path"`
	Bytes int64     `json:"bytes"`
	Daily bool      `json:"daily"`
}

// Progress is told each stage of long work, and how far it is.
type Progress func(stage string, done, total int)

// Backup writes a sealed copy of the vault to a new file at path, while others
// go on using it. The file takes its name only once it has been read back.
func (v *Vault) Backup(ctx context.Context, path string, daily bool, progress Progress) (Backup, error) {
	b := Backup{Time: v.Now(), Path: path, Daily: daily}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		// Making it would put the backup on this disk whenever the intended one is not mounted.
		return b, memory.Errorf(memory.NotFound,
			"there is no folder %s, so no backup was made: mount its disk, or create the folder", filepath.Dir(path))
	}
	var num uint32
	err := v.Write(ctx, memory.Owner, func(w *Writer) error {
		num = w.insert("INSERT INTO backups (time, daily, bytes, path) VALUES (?, ?, NULL, ?)", b.Time, daily, path)
		return nil
	})
	if err != nil {
		return b, err
	}
	copyErr := v.file.Copy(ctx, path, VerifiedCopy(ctx, nil, progress))
	if info, err := os.Stat(path); err == nil {
		b.Bytes = info.Size()
	}
	return b, cmp.Or(copyErr, v.Write(context.WithoutCancel(ctx), memory.Owner, func(w *Writer) error {
		if copyErr != nil {
			w.exec("DELETE FROM backups WHERE num = ?", num)
			return nil
		}
		w.exec("UPDATE backups SET bytes = ? WHERE num = ?", b.Bytes, num)
		// Only the latest is ever read, and the latest daily ones, which may be in several folders.
		w.exec("DELETE FROM backups WHERE num < ? AND bytes IS NOT NULL AND (NOT daily OR ? AND time < ?)",
			num, daily, b.Time.AddDate(0, 0, -2))
		return nil
	}))
}

// VerifiedCopy returns the options for copying a vault under keys, or its own if
// nil, such that a copy whose pages or structure are unsound is refused. The
// search index is not compared with the content: a fault there must not stand
// between the owner and a backup.
func VerifiedCopy(ctx context.Context, keys *sealedfs.Keys, progress Progress) sealedfs.CopyOptions {
	var pages int
	return sealedfs.CopyOptions{
		Keys: keys,
		Progress: func(done, total int) {
			pages = total
			progress("Copying", done, total)
		},
		Verify: func(file *sealedfs.File) error {
			read := 0
			err := file.Pages(func(p sealedfs.Page) error {
				if read++; read%1024 == 1 {
					progress("Verifying", read, pages)
				}
				return cmp.Or(p.Err, ctx.Err())
			})
			if err != nil {
				return err
			}
			readers := newPool(file, 1, readerCacheKiB)
			return errors.Join(readers.transact(ctx, "BEGIN", checkCopy), readers.close())
		},
	}
}

func checkCopy(t *tx) error {
	switch format := storedFormat(t); {
	case format == 0:
		return memory.Errorf(memory.Unsupported,
			"the file is sealed but holds no vault: give a file that `mycelium backup` wrote")
	case format > Format:
		return newerFormat(format)
	}
	var found Findings
	if found.checkStructure(&Reader{tx: t}); len(found.Problems) > 0 {
		return memory.Errorf(memory.Damaged, "the copy failed its check (%s) and was not kept: "+
			"run `mycelium check`; `mycelium export` saves what can be read", found.Problems[0])
	}
	return nil
}

// NoteRestored records, in a vault made from a backup, where that backup is, and
// starts a new series of daily backups. It returns when the backup was taken, or
// zero if it was some other copy.
func (w *Writer) NoteRestored(path string, bytes int64) (taken time.Time) {
	// The original may live on, or have left later backups: none are this vault's to delete.
	w.exec("UPDATE backup_series SET id = lower(hex(randomblob(4)))")
	for row := range w.rows("SELECT time, bytes IS NULL FROM backups ORDER BY num DESC LIMIT 1") {
		if at := row.time(w.vault.zone); row.bool() {
			taken = at
		}
	}
	if taken.IsZero() {
		w.exec("INSERT INTO backups (time, daily, bytes, path) VALUES (?, 0, NULL, ?)", w.Now, path)
	} else {
		w.exec("UPDATE backups SET path = ?, bytes = ? WHERE num = (SELECT max(num) FROM backups)", path, bytes)
	}
	return taken
}

// Backups yields the latest verified backups, newest first.
func (r *Reader) Backups() iter.Seq[Backup] {
	const query = "SELECT time, path, bytes, daily FROM backups WHERE bytes IS NOT NULL ORDER BY num DESC"
	return scanned(r.rows(query), func(row *row) Backup {
		return Backup{Time: row.time(r.vault.zone), Path: row.text(), Bytes: int64(row.int()), Daily: row.bool()}
	})
}

// LastBackup returns the latest verified backup.
func (r *Reader) LastBackup() (Backup, bool) { return first(r.Backups()) }

// BackedUp reports whether a backup of the vault was ever made or begun.
func (r *Reader) BackedUp() bool { return r.int("SELECT 1 FROM backups LIMIT 1") != 0 }

// BackupSeries returns the id in the names of this vault's daily backups.
func (r *Reader) BackupSeries() string {
	id, _ := first(scanned(r.rows("SELECT id FROM backup_series"), (*row).text))
	return id
}
