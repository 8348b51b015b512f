package app

import (
	"cmp"
	"context"
	"errors"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// Rotation reports what [Host.Rotate] did.
type Rotation struct {
	// FoundKey is the new key. Unless Stored, it is yet to be put in its place.
	FoundKey
	Stored bool
	// Replaced is the id by which [Host.ReplacedKey] finds the old key, if Stored.
	Replaced string
	// Waiting says that [Host.NewKey] gives the new key, until it has opened the vault.
	Waiting bool
}

// AskKey gets a new key from the owner, for a place that Mycelium cannot write.
// typed says that a person entered it, and so has it.
type AskKey func(where string) (key keys.Key, typed bool, err error)

// Rotate reseals the vault and the auth store under a new recovery key. Where
// the key's source cannot be written, ask supplies it.
//
// One rename, of the vault, decides the outcome. Before it the new key is stored
// and both files are ready, so that after it [Host.Key] can finish the rest.
func (h *Host) Rotate(ctx context.Context, ask AskKey, progress vault.Progress) (Rotation, error) {
	old, err := h.Key(ctx)
	if err = cmp.Or(err, h.fits(old.Key)); err != nil {
		return Rotation{}, err
	}
	files, err := h.claim()
	if err != nil {
		return Rotation{}, err
	}
	defer files.release()
	r := Rotation{FoundKey: old, Stored: h.keyOptions().Writable(old)}
	if r.Key = keys.Generate(); !r.Stored {
		var typed bool
		if r.Key, typed, err = ask(old.Where); err != nil {
			return Rotation{}, err
		}
		r.Waiting = !typed
	}
	if r.Key == old.Key {
		return Rotation{}, memory.Errorf(memory.Invalid, "the new key is the current one, so nothing was changed: make another with `openssl rand -hex 32`")
	}
	if r.Stored {
		progress("Storing the new key", 0, 1)
		if err := keys.Stage(ctx, h.keyOptions(), old, r.Key); err != nil {
			return Rotation{}, err
		}
	}

	progress("Resealing the auth store", 0, 1)
	err = reseal(ctx, files.auth, authKeys(old.Key), sealedfs.CopyOptions{Keys: new(authKeys(r.Key)), Verify: checkTags})
	hasAuth := memory.CodeOf(err) != memory.NotFound
	if hasAuth && err != nil {
		return Rotation{}, h.authFailed(err)
	}
	if err := reseal(ctx, files.vault, vaultKeys(old.Key), vault.VerifiedCopy(ctx, new(vaultKeys(r.Key)), progress)); err != nil {
		return Rotation{}, err
	}

	if r.Waiting {
		if err := h.keepRescue(old.Key, r.Key); err != nil {
			return Rotation{}, err
		}
	}
	progress("Replacing the vault", 0, 1)
	if err := ctx.Err(); err != nil {
		return Rotation{}, err
	}
	done, err := files.vault.Install()
	if !done {
		return Rotation{}, err
	}
	if hasAuth && err == nil {
		progress("Replacing the auth store", 0, 1)
		_, err = files.auth.Install()
	}
	if r.Stored && err == nil {
		progress("Retiring the old key", 0, 1)
		r.FoundKey, r.Replaced, err = keys.Promote(context.WithoutCancel(ctx), h.keyOptions(), old.Source, r.Key)
		h.warn(r.Warnings)
	}
	if err != nil {
		files.unfinished = true
		return Rotation{}, memory.Errorf(memory.CodeOf(err),
			"the vault is now sealed under the new key, but the rotation is unfinished: %v. The next command that opens the vault finishes it; keep both keys until then", err)
	}
	return r, nil
}

// claims is sole use of the vault and the auth store.
type claims struct {
	vault, auth *sealedfs.Claimed
	unfinished  bool // the auth store's replacement must outlast the claim
}

func (h *Host) claim() (*claims, error) {
	v, err := sealedfs.Claim(h.Config.DB)
	if err != nil {
		return nil, err
	}
	auth, err := sealedfs.Claim(h.Config.Remote.AuthDB)
	if err != nil {
		v.Release()
		return nil, err
	}
	return &claims{vault: v, auth: auth}, nil
}

func (c *claims) release() {
	if c.unfinished {
		c.auth.Abandon()
	} else {
		c.auth.Release()
	}
	c.vault.Release()
}

// reseal makes the replacement of a claimed file.
func reseal(ctx context.Context, c *sealedfs.Claimed, old sealedfs.Keys, opts sealedfs.CopyOptions) error {
	file, err := c.Open(old)
	if err != nil {
		return err
	}
	return errors.Join(file.Copy(ctx, c.Next(), opts), file.Close())
}

func checkTags(file *sealedfs.File) error {
	return file.Pages(func(p sealedfs.Page) error { return p.Err })
}

func (h *Host) authFailed(err error) error {
	switch code := memory.CodeOf(err); code {
	case memory.BadKey, memory.Damaged, memory.Unsupported:
		return memory.Errorf(code, "the auth store %s is damaged or belongs to another key, so nothing was rotated: check %s, or move the file away and let clients sign in again",
			h.Config.Remote.AuthDB, config.AuthDB)
	}
	return err
}

// settle checks a key against the vault. If it fits, what an interrupted
// rotation or restore left beside the vault and the auth store is dealt with.
func (h *Host) settle(found FoundKey) error {
	return h.whileOpen(found, func() {})
}

// whileOpen is settle, and then calls fn before any rotation can begin.
func (h *Host) whileOpen(found FoundKey, fn func()) error {
	file, err := sealedfs.Open(h.Config.DB, vaultKeys(found.Key), false)
	if memory.CodeOf(err) == memory.BadKey {
		return h.wrongKey(found)
	} else if err != nil {
		return err
	}
	err = errors.Join(sealedfs.Settle(h.Config.DB, vaultKeys(found.Key)), sealedfs.Settle(h.Config.Remote.AuthDB, authKeys(found.Key)))
	if err != nil { // the vault itself is sound
		h.Log.Warn("an interrupted key rotation or restore could not be cleared up: " + err.Error())
	}
	h.dropRescue()
	fn()
	return file.Close()
}

// finishRotation is for when the stored key failed with cause. If a rotation was
// cut off after it replaced the vault, the key that it staged opens that.
func (h *Host) finishRotation(ctx context.Context, stored FoundKey, cause error) (FoundKey, error) {
	o := h.keyOptions()
	found, err := keys.Staged(ctx, o)
	if errors.Is(err, keys.ErrNoKey) && stored.Source != keys.SourceEnv && stored.Source != keys.SourceOnePassword {
		// Another process may have promoted it just now.
		if found, err = keys.Load(ctx, o); err == nil && h.settle(found) == nil {
			return found, nil
		}
		return stored, cause
	}
	if err != nil || h.fits(found.Key) != nil {
		return stored, cause
	}
	err = h.whileOpen(found, func() {
		promoted, replaced, err := keys.Promote(ctx, o, found.Source, found.Key)
		if err != nil {
			h.Log.Warn("a key rotation is unfinished, so the vault's key is still in " + found.Where + ": " + err.Error())
			return
		}
		found = promoted
		h.warn(found.Warnings)
		h.Log.Warn("finished an interrupted key rotation: save the new recovery key, which `mycelium key show` prints")
		if replaced != "" {
			h.Log.Warn("older backups need the old key, which `mycelium key show --replaced " + replaced + "` prints")
		}
	})
	return found, err
}

// ReplacedKey returns a key that a rotation or `key restore` set aside.
func (h *Host) ReplacedKey(ctx context.Context, id string) (FoundKey, error) {
	return keys.Replaced(ctx, h.keyOptions(), id)
}
