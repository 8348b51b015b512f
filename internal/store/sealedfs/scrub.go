package sealedfs

import (
	"context"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// scrubWait is how long one checkpoint waits for readers. It keeps other
// writers out meanwhile, so it is short.
const scrubWait = 25 * time.Millisecond

// Scrub moves the WAL into the database file and durably empties it, after
// which no file holds anything that was deleted before the call. It tries once
// and then again until ctx ends; done is false if another connection still
// blocks it. c must have no transaction or statement under way. Its errors
// have been through [Explain].
func Scrub(ctx context.Context, c *sqlite3.Conn) (done bool, err error) {
	return scrubWaiting(ctx, c, scrubWait)
}

func scrubWaiting(ctx context.Context, c *sqlite3.Conn, wait time.Duration) (done bool, err error) {
	defer c.SetInterrupt(c.SetInterrupt(context.Background()))
	patience, err := queryInt(c, "PRAGMA busy_timeout")
	if err != nil {
		return false, Explain(err)
	}
	if err := c.BusyTimeout(wait); err != nil {
		return false, Explain(err)
	}
	done, err = emptyWAL(ctx, c)
	if restoreErr := c.BusyTimeout(time.Duration(patience) * time.Millisecond); err == nil {
		err = restoreErr
	}
	if err == nil {
		// A cached page may hold deleted cells in its gap, and would carry
		// them into the next WAL. Other connections drop their caches when
		// they see that the WAL was reset.
		_, err = c.FileControl("main", sqlite3.FCNTL_RESET_CACHE)
	}
	return done && err == nil, Explain(err)
}

func emptyWAL(ctx context.Context, c *sqlite3.Conn) (done bool, err error) {
	for {
		// A blocked checkpoint is not an error: only its first column tells.
		busy, err := queryInt(c, "PRAGMA main.wal_checkpoint(TRUNCATE)")
		switch {
		case err == nil && busy == 0:
			return true, nil
		case err != nil && !contended(err):
			return false, err
		}
		select {
		case <-ctx.Done():
			return false, nil
		case <-time.After(retryPause):
		}
	}
}
