package storage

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
func (m Manager) pipedKeyFile() string { return m.Config.DB + "-new-key" }

func (m Manager) keepPipedKey(old, next keys.Key) error {
	if err := fsutil.WriteFile(m.pipedKeyFile(), old.Wrap(next)); err != nil {
		return memory.Errorf(memory.Unavailable,
			"cannot write beside the vault, so nothing was changed (%v): free some space, and try again", err)
	}
	return nil
}

// dropPipedKey deletes the waiting key. Call it when the key at hand opens the vault, and no rotation runs.
func (m Manager) dropPipedKey() {
	if _, err := os.Lstat(m.pipedKeyFile()); err != nil {
		return // a disk that cannot be written refuses even to remove what is not there
	}
	if err := os.Remove(m.pipedKeyFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		m.Log.Warn("delete " + m.pipedKeyFile() + ", from which the old recovery key can get the new one")
	}
}

// pipedKey returns the vault's key, if a rotation from old has left it waiting.
func (m Manager) pipedKey(old keys.Key) (next keys.Key, ok bool) {
	wrapped, err := os.ReadFile(m.pipedKeyFile())
	if err != nil {
		return next, false
	}
	next, ok = old.Unwrap(wrapped)
	return next, ok && m.fits(next) == nil
}

// NewKey returns the key that was piped into the last rotation, to an owner whose
// key source still holds the old one.
func (m Manager) NewKey(ctx context.Context) (keys.Result, error) {
	old, err := keys.Load(ctx, m.keyOptions())
	if err != nil {
		return keys.Result{}, err
	}
	next, ok := m.pipedKey(old.Key)
	if !ok {
		return keys.Result{}, memory.Errorf(memory.NotFound,
			"no new key waits for the one in %s: "+
				"a key piped into `key rotate` waits only until it has opened the vault. "+
				"`mycelium key show` prints the current key", old.Where)
	}
	return keys.Result{Key: next, Where: m.pipedKeyFile()}, nil
}
