package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// Restoration reports what [Host.Restore] did.
type Restoration struct {
	Taken     time.Time // when the backup was; zero if it is some other copy of a vault
	Aside     string    // where the earlier vault is now; "" if there was none
	AuthAside string    // where the auth store is now, if the key did not open it
}

// Restore replaces the vault with the backup at path, which it only reads, and
// keeps a copy of the vault that was there. The result is sealed under the
// current key; if that does not open the backup, ask supplies the one that does.
func (h *Host) Restore(ctx context.Context, path string, ask func() (keys.Key, error), progress vault.Progress) (r Restoration, err error) {
	backup, err := h.checkBackup(path)
	if err != nil {
		return r, err
	}
	current, backupKey, err := h.keysToRestore(ctx, path, ask)
	if err != nil {
		return r, err
	}
	files, err := h.claim()
	if err != nil {
		return r, err
	}
	defer files.release()
	err = files.vault.Fetch(ctx, path, vaultKeys(backupKey), vault.VerifiedCopy(ctx, new(vaultKeys(current)), progress))
	if memory.CodeOf(err) == memory.Damaged {
		return r, damagedBackup(path)
	} else if err != nil {
		return r, err
	}
	restored, err := vault.Open(ctx, files.vault.Next(), h.vaultOptions(current))
	if err != nil {
		return r, err
	}
	err = errors.Join(restored.Write(ctx, func(w *vault.Writer) error {
		r.Taken = w.NoteRestored(path, backup.Size())
		return nil
	}), restored.Close())
	if err != nil {
		return r, err
	}

	progress("Setting the current vault aside", 0, 1)
	suffix := asideSuffix("restore")
	if r.Aside, err = files.vault.SetAside(suffix); err != nil {
		return r, err
	}
	progress("Replacing the vault", 0, 1)
	if _, err := files.vault.Install(); err != nil {
		return r, err
	}
	if auth := h.Config.Remote.AuthDB; memory.CodeOf(sealedfs.Fits(auth, authKeys(current))) == memory.BadKey {
		if r.AuthAside, err = files.auth.SetAside(suffix); err == nil {
			err = files.auth.Remove()
		}
	}
	return r, err
}

const asideMark = ".before-"

// asideSuffix ends the name of a file that is kept from before an action.
func asideSuffix(action string) string {
	return asideMark + action + "-" + time.Now().UTC().Format("20060102-150405") + "-" + memory.NewID()[:4]
}

// setAside names the files that restores and repairs have left beside the vault.
func (h *Host) setAside() (names []string) {
	path, err := filepath.EvalSymlinks(h.Config.DB)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // as many as can be read
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(path)+asideMark) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// checkBackup refuses a restore that makes no sense, whatever the key.
func (h *Host) checkBackup(path string) (os.FileInfo, error) {
	switch state, err := sealedfs.Probe(path); {
	case err != nil:
		return nil, err
	case state == sealedfs.Missing:
		return nil, memory.Errorf(memory.NotFound, "there is no file at %s: check the path", path)
	case state != sealedfs.Sealed:
		return nil, memory.Errorf(memory.Unsupported, "%s is not a file that `mycelium backup` wrote: for an export or a V1 vault, use `mycelium import`", path)
	}
	if jobs.IsV1(h.Config.DB) {
		_, err := h.HasVault()
		return nil, err
	}
	backup, err := os.Stat(path)
	if live, liveErr := os.Stat(h.Config.DB); err == nil && liveErr == nil && os.SameFile(backup, live) {
		err = memory.Errorf(memory.Invalid, "%s is the vault itself: give a file that `mycelium backup` wrote", path)
	}
	return backup, err
}

// keysToRestore returns the current key and the backup's. The vault may be
// missing, ruined or under another key, so long as one file vouches for the
// current key: a mistyped one must not come to seal the only copy.
func (h *Host) keysToRestore(ctx context.Context, path string, ask func() (keys.Key, error)) (current, backup keys.Key, err error) {
	found, vaultErr := h.Key(ctx)
	switch memory.CodeOf(vaultErr) {
	case "":
	case memory.BadKey, memory.Damaged, memory.Unsupported:
		if found, err = keys.Load(ctx, h.keyOptions()); err != nil {
			return current, backup, err
		}
	default:
		return current, backup, vaultErr
	}
	current, backup = found.Key, found.Key
	err = sealedfs.Fits(path, vaultKeys(backup))
	if memory.CodeOf(err) == memory.BadKey {
		if memory.CodeOf(vaultErr) == memory.BadKey {
			return current, backup, vaultErr
		}
		if backup, err = ask(); err == nil {
			err = sealedfs.Fits(path, vaultKeys(backup))
		}
	}
	switch memory.CodeOf(err) {
	case memory.BadKey:
		err = memory.Errorf(memory.BadKey,
			"wrong key: neither the current one nor any on stdin opens %s, so nothing was changed. Give the recovery key that was in use when the backup was taken, on stdin", path)
	case memory.Damaged:
		err = damagedBackup(path)
	}
	return current, backup, err
}

func damagedBackup(path string) error {
	return memory.Errorf(memory.Damaged, "the backup %s is damaged or cut short, so nothing was changed: try another copy of it, or an earlier backup", path)
}
