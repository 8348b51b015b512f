package public

import (
	"context"
	"errors"
	"os"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const (
	lockSuffix, urlSuffix = ".lock", ".url"
	// probeTime outlasts another process's probe, which holds the lock for an instant.
	probeTime = 10 * time.Millisecond
	// standbyPause is how often a second server on one vault looks whether the
	// first has gone.
	standbyPause = 250 * time.Millisecond
)

// Announcement tells other processes that the server runs, and where. It is a file
// that holds the URL, and a lock that the system drops if the process dies.
type Announcement struct {
	path   string
	unlock func() // nil while another server holds the lock
}

// Announce starts an announcement whose files are named path and a suffix.
func Announce(path, url string) (*Announcement, error) {
	a := &Announcement{path: path}
	if err := a.claim(url); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// claim announces url, unless another server has the lock.
func (a *Announcement) claim(url string) (err error) {
	if a.unlock == nil {
		a.unlock, err = probe(a.path)
	}
	if a.unlock != nil {
		// Not synced, since it means nothing after a restart.
		err = os.WriteFile(a.path+urlSuffix, []byte(url), 0o600)
	}
	if err != nil {
		return memory.Errorf(memory.Unavailable, "cannot %v; check that the vault's folder is writable", err)
	}
	return nil
}

// Keep announces the server's final URL, as soon as no other server has the
// announcement or until ctx ends.
func (a *Announcement) Keep(ctx context.Context, url string) error {
	for {
		if err := a.claim(url); err != nil || a.unlock != nil {
			return err
		}
		select {
		case <-time.After(standbyPause):
		case <-ctx.Done():
			return nil
		}
	}
}

// Close ends the announcement. Call it once Keep has returned.
func (a *Announcement) Close() {
	if a.unlock != nil {
		_ = os.Remove(a.path + urlSuffix) // without the lock it means nothing
		a.unlock()
	}
}

// Locate reports whether any process has a announcement at path, and its URL. The URL
// may be empty while the server starts.
func Locate(path string) (url string, running bool) {
	text, err := os.ReadFile(path + urlSuffix)
	if err != nil {
		return "", false
	}
	unlock, err := probe(path)
	if unlock != nil {
		unlock()
	}
	if unlock != nil || err != nil {
		return "", false
	}
	return string(text), true
}

// probe takes the lock if it is free. If a server holds it, both results are nil.
func probe(path string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), probeTime)
	defer cancel()
	if unlock, err = fsutil.Lock(ctx, path+lockSuffix); errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	}
	return unlock, err
}
