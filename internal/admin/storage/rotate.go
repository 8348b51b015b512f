package storage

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

// Rotation reports what [Manager.Rotate] did.
type Rotation struct {
	// Result is the new key. Unless Stored, it is yet to be put in its place.
	keys.Result
	Stored bool
	// Replaced is the id by which [Manager.ReplacedKey] finds the old key, if Stored.
	Replaced string
	// Waiting says that [Manager.NewKey] gives the new key, until it has opened the vault.
	Waiting bool
}

// AskKey gets a new key from the owner, for a place that Mycelium cannot write.
// typed says that a person entered it, and so has it.
type AskKey func(where string) (key keys.Key, typed bool, err error)

// Rotate reseals the vault and the auth store under a new recovery key. Where
// the key's source cannot be written, ask supplies it.
//
// One rename, of the vault, decides the outcome. Before it the new key is stored
// and both files are ready, so that after it [Manager.Key] can finish the rest.
func (m Manager) Rotate(ctx context.Context, ask AskKey, progress vault.Progress) (Rotation, error) {
	old, err := m.Key(ctx)
	if err = cmp.Or(err, m.fits(old.Key)); err != nil {
		return Rotation{}, err
	}
	if err := m.checkKeyReplaceable(old); err != nil {
		return Rotation{}, err
	}
	files, err := m.claim()
	if err != nil {
		return Rotation{}, err
	}
	defer files.release()
	r := Rotation{Result: old, Stored: m.keyOptions().Writable(old)}
	if r.Key = keys.Generate(); !r.Stored {
		var typed bool
		if r.Key, typed, err = ask(old.Where); err != nil {
			return Rotation{}, err
		}
		r.Waiting = !typed
	}
	if r.Key == old.Key {
		return Rotation{}, memory.Errorf(memory.Invalid,
			"the new key is the current one, so nothing was changed: make another with `openssl rand -hex 32`")
	}
	if r.Stored {
		progress("Storing the new key", 0, 1)
		if err := keys.Stage(ctx, m.keyOptions(), old, r.Key); err != nil {
			return Rotation{}, err
		}
	}

	progress("Resealing the auth store", 0, 1)
	authCopy := sealedfs.CopyOptions{Keys: new(authKeys(r.Key)), Verify: checkTags}
	err = reseal(ctx, files.auth, authKeys(old.Key), authCopy)
	hasAuth := memory.CodeOf(err) != memory.NotFound
	if hasAuth && err != nil {
		return Rotation{}, m.authFailed(err)
	}
	verified := vault.VerifiedCopy(ctx, new(vaultKeys(r.Key)), progress)
	if err := reseal(ctx, files.vault, vaultKeys(old.Key), verified); err != nil {
		return Rotation{}, err
	}

	if r.Waiting {
		if err := m.keepPipedKey(old.Key, r.Key); err != nil {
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
		r.Result, r.Replaced, err = keys.Promote(context.WithoutCancel(ctx), m.keyOptions(), old.Source, r.Key)
		m.warn(r.Warnings)
	}
	if err != nil {
		files.unfinished = true
		return Rotation{}, memory.Errorf(memory.CodeOf(err),
			"the vault is now sealed under the new key, but the rotation is unfinished: %v. "+
				"The next command that opens the vault finishes it; keep both keys until then", err)
	}
	m.remember(r.Result)
	return r, nil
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

func (m Manager) authFailed(err error) error {
	switch code := memory.CodeOf(err); code {
	case memory.BadKey, memory.Damaged, memory.Unsupported:
		return memory.Errorf(code, "the auth store %s is damaged or belongs to another key, so nothing was rotated: "+
			"check %s, or move the file away and let clients sign in again",
			m.Config.Remote.AuthDB, config.AuthDB)
	}
	return err
}
