package sink

import (
	"context"
	"io/fs"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/formats"
)

// Watching polls, which works alike on every system and on synced and network
// folders. A large folder is polled less often, to keep its cost down.
const (
	watchPause    = time.Second
	watchMaxPause = time.Minute
	watchRest     = 20 // times as long as a look that found nothing
)

// fileState changes whenever a file does.
type fileState struct{ size, modified int64 }

// Watch imports paths, and then each file under them that appears or changes,
// until ctx ends. It tells of the first round, and of each later one that had
// anything to read or could not be finished. Deleting a file deletes nothing.
func Watch(ctx context.Context, v *vault.Vault, paths []string, opts Options, tell func(report Report, err error)) error {
	s := newSink(ctx, v, memory.ViaCommand, absolute(paths), opts)
	paths, err := s.readWholeVaults(paths) // those are not followed
	report, err := s.finish(err)
	if err != nil {
		return err
	}
	if len(report.Files) > 0 {
		tell(report, nil)
	}
	if len(paths) == 0 {
		return nil
	}
	return Follow(ctx, opts, tell, func(opts Options) (Report, error) {
		s := newSink(ctx, v, memory.ViaWatch, absolute(paths), opts)
		return s.finish(s.addFiles(formats.All.Read(ctx, paths, s, s.readerOptions())))
	})
}

// Follow is the loop of [Watch]. It calls round with options that skip the files which have not changed.
func Follow(ctx context.Context, opts Options, tell func(Report, error), round func(Options) (Report, error)) error {
	opts.AllowNothing = true
	var done map[string]fileState
	var failure string
	for first := true; ; first = false {
		seen, changed, began := map[string]fileState{}, first, time.Now()
		opts.Skip = func(path string, info fs.FileInfo) bool {
			seen[path] = fileState{info.Size(), info.ModTime().UnixNano()}
			old, known := done[path]
			same := known && old == seen[path]
			changed = changed || !same
			return same
		}
		report, err := round(opts)
		switch code := memory.CodeOf(err); {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			if done, failure = seen, ""; changed {
				tell(report, nil)
			}
		// A folder may be on a disk that comes back, and the vault may be busy.
		case code == memory.Busy, code == memory.NotFound && !first:
			if failure != err.Error() {
				tell(report, err)
			}
			failure = err.Error()
		default:
			return err
		}
		pause := watchPause
		if !changed || err != nil {
			pause = min(max(pause, watchRest*time.Since(began)), watchMaxPause)
		}
		opts.Progress = nil
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}
