package vault

import (
	"context"
	"time"

	"mycelium/internal/store/sealedfs"
)

const (
	// scrubPatience is how long a forget waits for readers before it reports
	// that its last step will come later.
	scrubPatience = 3 * time.Second
	// scrubRetry is the pause between later attempts, and scrubAttempt how long
	// each may keep this process's writes waiting.
	scrubRetry   = 500 * time.Millisecond
	scrubAttempt = 50 * time.Millisecond
)

// scrub destroys the old pages that forgets have left in the write-ahead log,
// and reports whether none remain. The debt is recorded in the vault, so that
// if this process cannot pay it, or dies, the next one to use the vault does.
func (v *Vault) scrub(ctx context.Context, patience time.Duration) (done bool) {
	err := v.writer.with(ctx, func(c *conn) (err error) {
		t := &tx{conn: c}
		due := t.int("SELECT forgets FROM vault WHERE forgets > scrubbed")
		if t.err != nil || due == 0 {
			done = t.err == nil
			return t.err
		}
		waiting, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if done, err = sealedfs.Scrub(waiting, c.Conn); done && err == nil {
			// A forget that committed meanwhile keeps its debt. If this write
			// fails, the scrub is merely repeated.
			t.exec("UPDATE vault SET scrubbed = max(scrubbed, ?)", due)
		}
		return err
	})
	if err != nil || !done {
		v.scrubLater()
		return false
	}
	return true
}

func (v *Vault) scrubLater() {
	select {
	case v.scrubWanted <- struct{}{}:
	default:
	}
}

// scrubWhenWanted retries unfinished scrubs until ctx ends, and then once more.
func (v *Vault) scrubWhenWanted(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-v.scrubWanted:
			select {
			case <-time.After(scrubRetry):
			case <-ctx.Done():
			}
		case <-ctx.Done():
			if len(v.scrubWanted) == 0 {
				return
			}
		}
		v.scrub(context.WithoutCancel(ctx), scrubAttempt)
	}
}
