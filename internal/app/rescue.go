package app

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

// A key that is piped into a rotation may come straight from a generator, and be
// kept nowhere. So it waits beside the vault, sealed under the old key, until the
// owner has shown that they hold it by opening the vault.
func (h *Host) rescueFile() string { return h.Config.DB + "-new-key" }

func (h *Host) keepRescue(old, next keys.Key) error {
	if err := fsutil.WriteFile(h.rescueFile(), old.Wrap(next)); err != nil {
		return memory.Errorf(memory.Unavailable, "cannot write beside the vault, so nothing was changed (%v): free some space, and try again", err)
	}
	return nil
}

// dropRescue is for when the key at hand opens the vault, and no rotation runs.
func (h *Host) dropRescue() {
	if _, err := os.Lstat(h.rescueFile()); err != nil {
		return // a disk that cannot be written refuses even to remove what is not there
	}
	if err := os.Remove(h.rescueFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		h.Log.Warn("delete " + h.rescueFile() + ", from which the old recovery key can get the new one")
	}
}

// rescued returns the vault's key, if a rotation from old has left it waiting.
func (h *Host) rescued(old keys.Key) (next keys.Key, ok bool) {
	wrapped, err := os.ReadFile(h.rescueFile())
	if err != nil {
		return next, false
	}
	next, ok = old.Unwrap(wrapped)
	return next, ok && h.fits(next) == nil
}

// NewKey returns the key that was piped into the last rotation, to an owner whose
// key source still holds the old one.
func (h *Host) NewKey(ctx context.Context) (FoundKey, error) {
	old, err := keys.Load(ctx, h.keyOptions())
	if err != nil {
		return FoundKey{}, err
	}
	next, ok := h.rescued(old.Key)
	if !ok {
		return FoundKey{}, memory.Errorf(memory.NotFound,
			"no new key waits for the one in %s: a key piped into `key rotate` waits only until it has opened the vault. `mycelium key show` prints the current key", old.Where)
	}
	return FoundKey{Key: next, Where: h.rescueFile()}, nil
}
