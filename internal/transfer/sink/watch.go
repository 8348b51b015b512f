package sink

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

const (
	// A round begins once files have been still for settleTime, or have kept changing for longestWait.
	settleTime  = 300 * time.Millisecond
	longestWait = 3 * time.Second
	// retryPause is for a busy vault, a missing folder, and a system that gives no events.
	retryPause = 2 * time.Second
	// safetyPause is for changes that give no event, as on a network drive.
	safetyPause = 10 * time.Minute
	// After a round, rest this many times as long as it took, so that a large folder costs little.
	restFactor = 5
)

// fileState changes whenever a file does.
type fileState struct{ size, modified int64 }

// watcher follows some paths.
type watcher struct {
	paths  []string
	opts   Options
	store  Round
	events *fsnotify.Watcher // nil if the system gives none
	deaf   bool              // some folder gives no events
	done   map[string]fileState
}

// Round imports the followed paths once, with options that skip the files which have not changed.
// Once it has read them, changed reports whether any has appeared, changed or gone.
type Round func(opts Options, changed func() bool) (Report, error)

// Watch imports paths, and then each file under them that appears or changes, until
// ctx ends. The note of a deleted file leaves search and listings. It tells of the
// first round, and of each later one that had anything to do or could not be finished.
func Watch(ctx context.Context, v *vault.Vault, paths []string, opts Options, tell func(Report, error)) error {
	s := newSink(ctx, v, memory.ViaCommand, absolute(paths), opts)
	paths, err := s.readWholeVaults(paths) // those are not followed
	report, err := s.finish(err)
	if err != nil {
		return err
	} else if len(report.Files) > 0 {
		tell(report, nil)
	}
	if len(paths) == 0 {
		return nil
	}
	return Follow(ctx, paths, opts, tell, roundInto(ctx, v, paths))
}

func roundInto(ctx context.Context, v *vault.Vault, paths []string) Round {
	forgottenTexts := map[string]bool{}
	return func(opts Options, changed func() bool) (Report, error) {
		s := newSink(ctx, v, memory.ViaWatch, absolute(paths), opts)
		s.run.ForgottenTexts = forgottenTexts
		err := s.read(pathReader(ctx, paths))
		if err == nil && changed() {
			err = s.hideDeleted(paths)
		}
		return s.finish(err)
	}
}

// Follow is the loop of [Watch]. It calls round at once, and again whenever the system tells of a change.
func Follow(ctx context.Context, paths []string, opts Options, tell func(Report, error), round Round) (err error) {
	w := &watcher{paths: paths, opts: opts, store: round}
	if w.events, err = fsnotify.NewWatcher(); err == nil {
		defer func() { _ = w.events.Close() }() // nothing is lost if it fails
	}
	var failure string
	for first := true; ctx.Err() == nil; first = false {
		began := time.Now()
		report, changed, err := w.round()
		switch code := memory.CodeOf(err); {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			if failure = ""; changed || first {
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
		rest, pause := min(restFactor*time.Since(began), time.Minute), safetyPause
		if err == nil && (first || changed) { // that time went into importing, not into looking
			rest = min(rest, time.Second)
		}
		if w.opts.Progress = nil; w.deaf || err != nil {
			pause = max(retryPause, 4*rest)
		}
		w.await(ctx, rest, pause)
	}
	return nil
}

// round imports what has changed since the last one, and reports whether anything had.
func (w *watcher) round() (report Report, changed bool, err error) {
	seen, opts := map[string]fileState{}, w.opts
	opts.AllowNothing, opts.Enter, w.deaf = true, w.listen, false
	opts.Skip = func(path string, info fs.FileInfo) bool {
		seen[path] = fileState{info.Size(), info.ModTime().UnixNano()}
		if slices.Contains(w.paths, path) { // editors replace a file, so its folder is what to listen to
			w.listen(filepath.Dir(path))
		}
		old, known := w.done[path]
		changed = changed || !known || old != seen[path]
		return known && old == seen[path]
	}
	if report, err = w.store(opts, func() bool { return changed || len(seen) != len(w.done) }); err == nil {
		w.done = seen
	}
	return report, changed || report.Counts.Changed(), err
}

// listen asks for a folder's events. It is called before the folder is read, so that no change is missed.
func (w *watcher) listen(dir string) {
	if w.events == nil {
		w.deaf = true
	} else if err := w.events.Add(dir); err != nil && !errors.Is(err, fs.ErrPermission) {
		w.deaf = true
	}
}

// await returns when files have changed and settled, but not before rest, or else after pause.
func (w *watcher) await(ctx context.Context, rest, pause time.Duration) {
	var events <-chan fsnotify.Event
	var faults <-chan error // such as lost events, which the next round makes up for
	if w.events != nil {
		events, faults = w.events.Events, w.events.Errors
	}
	timer, earliest := time.NewTimer(pause), time.Now().Add(rest)
	defer timer.Stop()
	var latest time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			return
		case <-events:
		case <-faults:
		}
		if latest.IsZero() {
			latest = time.Now().Add(longestWait)
		}
		timer.Reset(max(time.Until(earliest), min(settleTime, time.Until(latest))))
	}
}

// hideDeleted hides the notes whose files have left the followed folders. A folder
// that has none of its notes left is more likely unmounted, or being synced, than emptied.
func (s *sink) hideDeleted(paths []string) error {
	err := cmp.Or(s.flush(), s.wait()) // a moved note must have found its new file
	for _, dir := range absolute(paths) {
		var files []string
		if resolved, failure := filepath.EvalSymlinks(dir); failure == nil && err == nil {
			err = s.vault.Read(s.ctx, memory.Owner, func(r *vault.Reader) error {
				files = r.NoteFiles(resolved)
				return nil
			})
		}
		all := len(files)
		if gone := slices.DeleteFunc(files, func(file string) bool { return !isGone(file, "") }); len(gone) < all {
			s.current.deleted = append(s.current.deleted, gone...)
			s.current.records += len(gone)
		}
	}
	return err
}
