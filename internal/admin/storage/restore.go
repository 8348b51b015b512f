package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
)

// Restoration reports what [Manager.Restore] did.
type Restoration struct {
	Taken     time.Time // when the backup was; zero if it is some other copy of a vault
	Aside     string    // where the earlier vault is now; "" if there was none
	AuthAside string    // where the auth store is now, if the key did not open it
	vault.CarriedOver
	// Unread is set if some or all of the earlier vault could not be read, so that
	// what was taken back there may be back.
	Unread bool
}

// Restore replaces the vault with the backup at path, which it only reads, and
// keeps a copy of the vault that was there. The result is sealed under the
// current key; if that does not open the backup, ask supplies the one that does.
//
// What was forgotten, marked sensitive or withdrawn in the vault stays so, except
// that withForgotten brings back what was forgotten.
func (m Manager) Restore(
	ctx context.Context, path string, withForgotten bool, ask func() (keys.Key, error), progress vault.Progress,
) (r Restoration, err error) {
	backup, err := m.checkBackup(path)
	if err != nil {
		return r, err
	}
	found, backupKey, err := m.keysToRestore(ctx, path, ask)
	if err != nil {
		return r, err
	}
	current := found.Key
	files, err := m.claim()
	if err != nil {
		return r, err
	}
	defer files.release()
	verified := vault.VerifiedCopy(ctx, new(vaultKeys(current)), progress)
	err = files.vault.Fetch(ctx, path, vaultKeys(backupKey), verified)
	if memory.CodeOf(err) == memory.Damaged {
		return r, damagedBackup(path)
	} else if err != nil {
		return r, err
	}
	restored, err := vault.Open(ctx, files.vault.Next(), m.VaultOptions(current))
	if err != nil {
		return r, err
	}
	if taken := m.retractions(ctx, files.vault, current); taken != nil {
		r.Unread = taken.Partial
		r.CarriedOver, err = restored.CarryOver(ctx, taken, withForgotten)
	}
	err = errors.Join(err, restored.Write(ctx, memory.Owner, func(w *vault.Writer) error {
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
	m.remember(found)
	if auth := m.Config.Remote.AuthDB; memory.CodeOf(sealedfs.Fits(auth, authKeys(current))) == memory.BadKey {
		if r.AuthAside, err = files.auth.SetAside(suffix); err == nil {
			err = files.auth.Remove()
		}
	}
	return r, err
}

// retractions reads what was taken back in the claimed vault, from a working copy
// so that its own files stay as they are. It is nil if there is no vault.
func (m Manager) retractions(ctx context.Context, c *sealedfs.Claimed, key keys.Key) *vault.Retractions {
	if state, _ := sealedfs.Probe(m.Config.DB); state == sealedfs.Missing {
		return nil
	}
	path, lost, err := c.CopyForRepair(vaultKeys(key))
	if err != nil {
		return &vault.Retractions{Partial: true}
	}
	defer func() { _ = os.Remove(path) }() // the end of the claim removes it otherwise
	file, err := sealedfs.Open(path, vaultKeys(key), false)
	if err != nil {
		return &vault.Retractions{Partial: true}
	}
	defer func() { _ = file.Close() }()
	found := vault.ReadRetractions(ctx, file)
	found.Partial = found.Partial || lost > 0
	return found
}

const asideMark = ".before-"

// asideSuffix ends the name of a file that is kept from before an action.
func asideSuffix(action string) string {
	return asideMark + action + "-" + time.Now().UTC().Format("20060102-150405") + "-" + memory.NewID()[:4]
}

// SetAside names the files that restores and repairs have left beside the vault.
func (m Manager) SetAside() (names []string) {
	path, err := filepath.EvalSymlinks(m.Config.DB)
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
func (m Manager) checkBackup(path string) (os.FileInfo, error) {
	switch state, err := sealedfs.Probe(path); {
	case err != nil:
		return nil, err
	case state == sealedfs.Missing:
		return nil, memory.Errorf(memory.NotFound, "there is no file at %s: check the path", path)
	case state != sealedfs.Sealed:
		return nil, memory.Errorf(memory.Unsupported,
			"%s is not a file that `mycelium backup` wrote: for an export or a V1 vault, use `mycelium import`", path)
	}
	if sink.IsV1(m.Config.DB) {
		_, err := m.HasVault()
		return nil, err
	}
	backup, err := os.Stat(path)
	if live, liveErr := os.Stat(m.Config.DB); err == nil && liveErr == nil && os.SameFile(backup, live) {
		err = memory.Errorf(memory.Invalid, "%s is the vault itself: give a file that `mycelium backup` wrote", path)
	}
	return backup, err
}

// keysToRestore returns the current key and the backup's. The vault may be missing,
// ruined or under another key. The current key must then open the backup, or be
// known to have opened a vault before: a mistyped one must not seal the result.
func (m Manager) keysToRestore(
	ctx context.Context, path string, ask func() (keys.Key, error),
) (current keys.Result, backup keys.Key, err error) {
	current, vaultErr := m.Key(ctx)
	switch memory.CodeOf(vaultErr) {
	case "":
	case memory.BadKey, memory.Damaged, memory.Unsupported:
		if current, err = keys.Load(ctx, m.keyOptions()); err != nil {
			return current, backup, err
		}
	default:
		return current, backup, vaultErr
	}
	backup = current.Key
	err = sealedfs.Fits(path, vaultKeys(backup))
	if memory.CodeOf(err) == memory.BadKey {
		if memory.CodeOf(vaultErr) == memory.BadKey {
			return current, backup, vaultErr
		}
		if !m.isProven(current.Key) {
			return current, backup, memory.Errorf(memory.BadKey,
				"wrong key: the one in %s opens neither %s nor any vault known here, so it may be mistyped, "+
					"and nothing was changed. Make the backup's own key the current one, "+
					"with `mycelium key restore` or %s, and try again", current.Where, path, config.UserMasterKey)
		}
		if backup, err = ask(); err == nil {
			err = sealedfs.Fits(path, vaultKeys(backup))
		}
	}
	switch memory.CodeOf(err) {
	case memory.BadKey:
		err = memory.Errorf(memory.BadKey,
			"wrong key: neither the current one nor any on stdin opens %s, so nothing was changed. "+
				"Give the recovery key that was in use when the backup was taken, on stdin", path)
	case memory.Damaged:
		err = damagedBackup(path)
	}
	return current, backup, err
}

// isProven reports whether key opens the vault or the auth store, or once opened a vault.
func (m Manager) isProven(key keys.Key) bool {
	return m.fits(key) == nil || sealedfs.Fits(m.Config.Remote.AuthDB, authKeys(key)) == nil ||
		slices.ContainsFunc(m.known(), func(v knownVault) bool { return v.KeyID == key.ID() })
}

func damagedBackup(path string) error {
	return memory.Errorf(memory.Damaged, "the backup %s is damaged or cut short, so nothing was changed: "+
		"try another copy of it, or an earlier backup", path)
}
