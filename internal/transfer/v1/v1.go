// Package v1 reads the data folder of V1, the earlier Node implementation of
// Mycelium, and never writes to it. docs/v1.md says what comes over.
package v1

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
)

// The files that mark a V1 data folder.
const (
	Database = "mycelium.db"
	KeyCheck = "kcv.json"
)

const keyCheckText = "mycelium-kcv-v1"

// Options say how to read a V1 vault.
type Options struct {
	// AgentRoot is where the mind folder is, if it is not in the data folder.
	AgentRoot string
	// Zone is that of deadlines written without one.
	Zone *time.Location
	// Key returns a recovery key that fits.
	Key func(fits func(keys.Key) bool) (keys.Key, error)
	// Progress is told how many rows have been read.
	Progress func(done, total int64)
}

type reader struct {
	Options
	ctx  context.Context
	dir  string
	db   *sealedfs.PlainCopy
	ring *keyring
	sink memory.RecordSink
	// modified stands in for the times that a row lacks.
	modified    time.Time
	done, total int64

	uploads   []*upload
	uploadsOf map[string][]*upload      // by "id:" and their own id, or "message:" and its id
	refs      map[memory.Ref]memory.Ref // what V1's ids of documents and facts became
	entities  map[string]memory.Entity  // by id
	forgotten []*memory.Tombstone
}

// Read hands sink the records of the V1 vault in dir, whose database must be plain
// SQLite. What is damaged is reported, and the rest read.
func Read(ctx context.Context, dir string, sink memory.RecordSink, opts Options) (err error) {
	r := &reader{
		Options: opts, ctx: ctx, dir: dir, sink: sink,
		uploadsOf: map[string][]*upload{}, refs: map[memory.Ref]memory.Ref{}, entities: map[string]memory.Entity{},
	}
	if err := r.open(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.db.Close()) }()
	key, err := opts.Key(r.keyCheck())
	if err != nil {
		return err
	}
	r.ring = newKeyring(key)
	for _, step := range []func() error{
		r.listUploads, r.messages, r.documents, r.facts, r.readEntities, r.links, r.tasks,
		r.mindFiles, r.attachments, r.health, r.tombstones,
	} {
		if err := cmp.Or(step(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// open opens a sealed copy of the database, since even reading may write beside one.
func (r *reader) open() error {
	source := filepath.Join(r.dir, Database)
	info, err := os.Stat(source)
	if err == nil {
		r.db, err = sealedfs.OpenPlainCopy(source)
	}
	if err != nil {
		return memory.Errorf(memory.Unavailable, "cannot make a working copy of the V1 database (%v): "+
			"check its permissions, or set TMPDIR to a folder with room for it", err)
	}
	r.modified = info.ModTime().Truncate(time.Millisecond)
	r.db.SetInterrupt(r.ctx)
	r.db.Limit(sqlite3.LIMIT_LENGTH, maxRow)
	// With writable_schema, a file that is cut short gives the pages that it has.
	err = r.db.Exec("PRAGMA trusted_schema = OFF; PRAGMA writable_schema = ON; SELECT count(*) FROM sqlite_schema")
	if err != nil {
		err = r.unreadable(err)
	} else if !r.hasTable("messages") {
		err = memory.Errorf(memory.Unsupported, "%s has no table of messages, so it is not a V1 vault", source)
	}
	if err != nil {
		return errors.Join(err, r.db.Close())
	}
	for _, table := range []string{
		"attachments", "messages", "documents", "facts", "entities", "entity_links", "tasks", "health_daily",
	} {
		if r.hasTable(table) {
			r.total += r.number("SELECT count(*) FROM " + table)
		}
	}
	return nil
}

func (r *reader) unreadable(err error) error {
	return cmp.Or(r.ctx.Err(), memory.Errorf(memory.Damaged, "the V1 database %s cannot be read (%v): "+
		"quit V1 if it is running, or use another copy", filepath.Join(r.dir, Database), err))
}

// keyCheck returns a test of keys: against kcv.json, or if that is lost, against
// a few of the encrypted values.
func (r *reader) keyCheck() func(keys.Key) bool {
	var check struct{ User string }
	text, _ := readFile(os.DirFS(r.dir), KeyCheck, 1<<20)
	if json.Unmarshal(text, &check) == nil {
		if e, _ := parseEnvelope([]byte(check.User)); e != nil {
			return func(key keys.Key) bool {
				plain, _ := newKeyring(key).open([]byte(check.User))
				return string(plain) == keyCheckText
			}
		}
	}
	var samples []string
	for table, column := range map[string]string{"messages": "content", "documents": "content", "facts": "value",
		"entities": "name", "tasks": "title"} {
		if r.hasTable(table) { // a failure is reported when the table is read
			_ = r.query(fmt.Sprintf("SELECT %s FROM %s WHERE %[1]s GLOB '%[3]s*' LIMIT 5", column, table,
				envelopeStart), func(s *sqlite3.Stmt) error {
				if e, _ := parseEnvelope(s.ColumnRawText(0)); e != nil {
					samples = append(samples, s.ColumnText(0))
				}
				return nil
			})
		}
	}
	return func(key keys.Key) bool {
		for _, sample := range samples {
			if _, err := newKeyring(key).open([]byte(sample)); err == nil {
				return true
			}
		}
		return len(samples) == 0
	}
}

// forget notes a tombstone, to be given last.
func (r *reader) forget(item memory.Ref, row *row) error {
	r.forgotten = append(r.forgotten, &memory.Tombstone{Kind: item.Kind, ID: item.ID, Time: row.time("forgotten_at")})
	return nil
}

func (r *reader) tombstones() error {
	for _, f := range r.forgotten {
		if err := r.sink.Put("a forgotten "+string(f.Kind), f); err != nil {
			return err
		}
	}
	return nil
}
