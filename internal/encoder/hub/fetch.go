package hub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// Progress is the state of a download.
type Progress struct {
	Model, Revision string
	From            string // the hub's address, without any password
	File            string
	Done, Total     int64 // bytes, over all the model's files
	// Wait is how long the hub has asked us to pause, or 0 while the download runs.
	Wait time.Duration
}

// String says what is being fetched, and from where.
func (p Progress) String() string {
	return fmt.Sprintf("downloading %s (revision %.7s, %d MB) from %s", p.Model, p.Revision, (p.Total+999_999)/1e6,
		p.From)
}

// Fetch is [Locate], but downloads whatever is missing or damaged, from the hub
// at HF_ENDPOINT or else Hugging Face's. It goes on from where an interrupted
// download stopped, and waits for any other process fetching the same model.
// A model outside the catalog is pinned to the revision first seen.
//
// Unless progress is nil, it is called before each file is downloaded and as
// its bytes arrive. It is never called if there is nothing to download.
func Fetch(ctx context.Context, dir, name string, progress func(Progress)) (string, error) {
	folder, local, err := place(dir, name)
	if err != nil || local {
		return folder, err
	}
	if progress == nil {
		progress = func(Progress) {}
	}
	err = fetch(ctx, folder, name, progress)
	switch {
	case err == nil:
		return folder, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case memory.CodeOf(err) != memory.Internal:
		return "", err
	}
	return "", memory.Errorf(memory.Unavailable,
		"cannot store the model %s in %s (%v): free some space, or choose another folder", name, dir, err)
}

func fetch(ctx context.Context, folder, name string, progress func(Progress)) error {
	m, isPinned := pinned(folder, name)
	onDisk, err := ReadManifest(folder)
	if err == nil && onDisk.Revision == m.Revision && len(missingFiles(folder, m)) == 0 {
		return nil // without writing, since the folder may be read-only
	}
	hub, err := newClient(name)
	if err != nil {
		return err
	}
	state := Progress{Model: name, From: hub.shown}
	hub.waiting = func(wait time.Duration) {
		paused := state
		paused.Wait = wait
		progress(paused)
	}
	if !isPinned { // before anything is written, so that a mistyped name leaves nothing
		if m, err = hub.pin(ctx); err != nil {
			return err
		}
	}
	if err := fsutil.PrivateDir(folder); err != nil {
		return err
	}
	unlock, err := fsutil.Lock(ctx, filepath.Join(folder, ".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if earlier, ok := pinned(folder, name); ok {
		m = earlier
	}
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	if err := fsutil.WriteFile(filepath.Join(folder, manifestFile), data); err != nil {
		return err
	}

	missing := missingFiles(folder, m)
	state.Revision, state.Done, state.Total = m.Revision, m.Size(), m.Size()
	for _, file := range missing {
		state.Done -= m.Files[file].Size
		// A damaged file must not pass for a whole one while its repair is under way.
		if err := os.Remove(filepath.Join(folder, file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, file := range missing {
		before := state.Done
		err := hub.download(ctx, m, file, filepath.Join(folder, file), func(done int64) {
			state.File, state.Done = file, before+done
			progress(state)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// missingFiles lists the files that are absent or not as m says.
func missingFiles(folder string, m Manifest) (names []string) {
	for _, name := range files {
		if want, ok := m.Files[name]; ok && !want.matches(filepath.Join(folder, name)) {
			names = append(names, name)
		}
	}
	return names
}

func (f File) matches(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	found, err := measure(file)
	return err == nil && found == f
}

func measure(r io.Reader) (File, error) {
	hash := sha256.New()
	size, err := io.Copy(hash, r)
	return File{size, hex.EncodeToString(hash.Sum(nil))}, err
}
