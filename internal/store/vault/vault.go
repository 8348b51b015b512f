// Package vault keeps a person's records and their search index in one sealed
// SQLite file, which several processes may share.
//
// All access goes through [Vault.Read] and [Vault.Write]. A storage failure
// inside either is remembered and returned at its end, so the methods of
// [Reader] and [Writer] return only the errors that a caller can act on.
package vault

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/sealedfs"
)

// Options says how to open a vault.
type Options struct {
	Keys sealedfs.Keys
	// Zone cuts days, and is the zone of every time returned. UTC if nil.
	Zone *time.Location
	// Now is the clock. [time.Now] if nil.
	Now func() time.Time
	// Command is what this process is running, which others name if it holds them up.
	Command string
}

// Vault is an open vault. It is safe for concurrent use.
type Vault struct {
	file    *sealedfs.File
	zone    *time.Location
	clock   func() time.Time
	indexes map[memory.Kind]*index.Index
	lastMap atomic.Pointer[stampedMap]

	readers *pool
	writer  *pool
	command string
	// logRetry is the size of the log at which to try again to empty it.
	logRetry atomic.Int64
	activity activity
	codes    codeCache

	scrubWanted chan struct{}
	stop        context.CancelFunc
	background  sync.WaitGroup
}

// Connections, and the KiB of pages that each may cache. The writer's cache
// holds the upper levels of the b-trees through a bulk import.
const (
	readerCount    = 4
	readerCacheKiB = 4 << 10
	writerCacheKiB = 12 << 10
)

// Open opens the vault at path, creating or migrating it as needed. A wrong key
// or a newer format is refused, and leaves the vault as it was.
func Open(ctx context.Context, path string, opts Options) (*Vault, error) {
	return openFormat(ctx, path, opts, migrations())
}

// openFormat is [Open] for the format that steps lead to.
func openFormat(ctx context.Context, path string, opts Options, steps []string) (*Vault, error) {
	file, err := sealedfs.Open(path, opts.Keys, true)
	if err != nil {
		return nil, err
	}
	v := &Vault{
		file:        file,
		zone:        opts.Zone,
		clock:       opts.Now,
		indexes:     map[memory.Kind]*index.Index{},
		readers:     newPool(file, readerCount, readerCacheKiB),
		writer:      newPool(file, 1, writerCacheKiB),
		command:     opts.Command,
		scrubWanted: make(chan struct{}, 1),
	}
	v.writer.writes = true
	if v.zone == nil {
		v.zone = time.UTC
	}
	if v.clock == nil {
		v.clock = time.Now
	}
	for _, k := range kindsWith((*Kind).Searched) {
		v.indexes[k.Name] = index.New(k.corpus)
	}
	var background context.Context
	background, v.stop = context.WithCancel(context.WithoutCancel(ctx))
	if err := v.migrate(ctx, steps); err != nil {
		return nil, errors.Join(err, v.Close())
	}
	v.background.Go(func() { v.scrubWhenWanted(background) })
	return v, nil
}

// Close waits for running transactions and closes the vault.
func (v *Vault) Close() error {
	v.stop()
	v.background.Wait()
	return errors.Join(v.readers.close(), v.writer.close(), v.file.Close())
}

// Now returns the current time in the vault's zone, to the millisecond.
func (v *Vault) Now() time.Time { return v.clock().Truncate(time.Millisecond).In(v.zone) }

// Reader is one consistent view of the vault, as one viewer sees it.
type Reader struct {
	*tx
	sight
	vault *Vault
	// Now is when the transaction began, in the vault's zone.
	Now time.Time
}

// Writer is a [Reader] whose changes take effect together, or not at all.
type Writer struct {
	Reader
	importing  *importing // nil unless an import or an undo is writing
	lastInsert insertion
}

// Read calls fn with a view that holds every write acknowledged so far, by any
// process. It does not wait for writers.
func (v *Vault) Read(ctx context.Context, viewer memory.Viewer, fn func(*Reader) error) error {
	defer v.Attend(ctx)()
	return v.readers.transact(ctx, "BEGIN", func(t *tx) error {
		if err := v.checkState(t); err != nil {
			return err
		}
		return fn(&v.writerOn(t, viewer).Reader)
	})
}

func (v *Vault) writerOn(t *tx, viewer memory.Viewer) *Writer {
	return &Writer{Reader: Reader{t, newSight(viewer), v, v.Now()}}
}

// checkState notices what other processes have done: a newer release may have
// migrated the vault, and a forget may be waiting for its last step.
func (v *Vault) checkState(t *tx) error {
	for row := range t.rows("SELECT format, forgets > scrubbed FROM vault") {
		if format := row.int(); format > Format {
			return newerFormat(format)
		}
		if row.bool() {
			v.scrubLater()
		}
	}
	return t.err
}
