package vault

import (
	"context"
	"fmt"
	"sync"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

// writing is read-locked by every use of a writing connection in this process.
var writing sync.RWMutex

// PauseWrites waits for the writes that are under way in this process, and holds
// back others until resume is called. A process that is suspended in between
// keeps no other from writing.
func PauseWrites() (resume func()) {
	writing.Lock()
	return writing.Unlock
}

// stallTime is how long a write waits for its turn before it counts as stalled.
const stallTime = time.Second

// Write calls fn as the vault's only writer. When it returns nil the changes
// are on disk; otherwise there are none.
func (v *Vault) Write(ctx context.Context, viewer memory.Viewer, fn func(*Writer) error) error {
	if viewer.Grant.ReadOnly || viewer.Audience == memory.AudiencePublic {
		return memory.Errorf(memory.Forbidden, "this client may only read, so nothing was changed")
	}
	defer v.Attend(ctx)()
	stalled, began := time.AfterFunc(stallTime, func() { memory.ReportStall(ctx) }), false
	defer stalled.Stop()
	err := v.writer.transact(ctx, "BEGIN IMMEDIATE", func(t *tx) error {
		began = true
		stalled.Stop()
		v.file.NoteWriter(v.command)
		if err := v.checkState(t); err != nil {
			return err
		}
		return fn(v.writerOn(t, viewer))
	})
	if memory.CodeOf(err) == memory.Busy && !began {
		return v.heldBy()
	} else if err == nil {
		v.boundLog(ctx)
	}
	return err
}

// heldBy names the process that keeps this one from writing.
func (v *Vault) heldBy() error {
	w := v.file.LastWriter()
	holder, remedy := fmt.Sprintf("process %d (mycelium %s)", w.PID, w.Command),
		"try again shortly, or end that process"
	if w.PID == 0 {
		holder = "another process"
	} else if w.Suspended {
		remedy = fmt.Sprintf("it is suspended, so resume it with `kill -CONT %d`, or end it", w.PID)
	}
	return memory.Errorf(memory.Busy, "the vault is busy: %s has been holding it, and nothing was changed; %s",
		holder, remedy)
}

// TryWrite fails as [Vault.Write] would if no write can begin within patience.
func (v *Vault) TryWrite(ctx context.Context, patience time.Duration) error {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := v.writer.transact(waiting, "BEGIN IMMEDIATE", func(*tx) error { return nil })
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return v.heldBy()
	}
	return err
}

const (
	// logLimit is the size from which a writer stops to empty the write-ahead log.
	// SQLite's own checkpoints never wait, so busy readers can starve them.
	logLimit = 32 << 20
	logWait  = time.Second
)

// boundLog empties a log that has outgrown its limit. While a long reader, such
// as a backup, prevents that, it tries again only as the log grows by half.
func (v *Vault) boundLog(ctx context.Context) {
	size := v.file.LogSize()
	if size < logLimit {
		v.logRetry.Store(0)
	}
	if size < max(logLimit, v.logRetry.Load()) {
		return
	}
	v.logRetry.Store(size + size/2)
	// The write has committed, so a failure here must not look like its own.
	_ = v.writer.with(context.WithoutCancel(ctx), func(c *conn) error {
		_, err := sealedfs.EmptyLog(c.Conn, logWait)
		return err
	})
}

// FreeBytes returns how much of the file holds nothing. New items use it first.
func (r *Reader) FreeBytes() int64 {
	return int64(r.int("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"))
}

// Compact rewrites the vault without its free space, and reports whether the
// file has shrunk. If a long reader is in the way, it shrinks when that has ended.
func (v *Vault) Compact(ctx context.Context) (done bool, err error) {
	err = v.Write(ctx, memory.Owner, func(w *Writer) error {
		w.exec("UPDATE vault SET forgets = forgets + 1") // so that the log is emptied even if this process dies
		return nil
	})
	if err == nil {
		err = v.writer.with(ctx, func(c *conn) error {
			defer c.SetInterrupt(c.SetInterrupt(ctx))
			c.bloated = true
			return c.Exec("VACUUM; UPDATE vault SET forgets = forgets + 1")
		})
	}
	return err == nil && v.scrub(ctx, scrubPatience), err
}
