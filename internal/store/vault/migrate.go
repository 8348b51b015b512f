package vault

import (
	"context"
	"crypto/rand"
	"embed"
	"io/fs"

	"mycelium/internal/memory"
)

// Format is the version of the vault's contents that this release writes: the
// number of folders in migrations.
const Format = 2

//go:embed migrations/*/*.sql
var migrationFiles embed.FS

// migrations returns the SQL that takes each format to the next, from 0: the
// files of one folder, in the order of their names.
func migrations() []string {
	folders, _ := fs.Glob(migrationFiles, "migrations/*") // fails only on a bad pattern
	steps := make([]string, len(folders))
	for i, folder := range folders {
		names, _ := fs.Glob(migrationFiles, folder+"/*.sql")
		for _, name := range names {
			text, _ := migrationFiles.ReadFile(name) // it was just listed
			steps[i] += string(text)
		}
	}
	return steps
}

// migrate brings the vault up to date in one transaction, so a crash leaves the
// old format or the new, and racing processes do it once.
func (v *Vault) migrate(ctx context.Context, steps []string) error {
	var format int
	// A vault that is up to date opens without waiting for the write lock.
	err := v.readers.transact(ctx, "BEGIN", func(t *tx) error {
		format = storedFormat(t)
		return nil
	})
	if err == nil && format < len(steps) {
		err = v.writer.transact(ctx, "BEGIN IMMEDIATE", func(t *tx) error {
			v.file.NoteWriter(v.command)
			w := v.writerOn(t, memory.Owner)
			if format = storedFormat(t); format < len(steps) && w.runSteps(steps) && format > 0 {
				w.derive(false, func(string, int, int) {})
			}
			return nil
		})
	}
	if err == nil && format > len(steps) {
		return newerFormat(format)
	}
	return err
}

// runSteps runs the SQL that the vault's format lacks, and reports whether it worked.
func (w *Writer) runSteps(steps []string) bool {
	for format := storedFormat(w.tx); format < len(steps) && w.err == nil; format++ {
		w.fail(w.conn.Exec(steps[format]))
		if format == 0 {
			key := make([]byte, 32)
			rand.Read(key)
			w.exec("INSERT INTO vault (format, forgets, scrubbed, tombstone_key) VALUES (0, 0, 0, ?)", key)
		}
		w.exec("UPDATE vault SET format = ?", format+1)
	}
	return w.err == nil
}

func storedFormat(t *tx) int {
	if t.int("SELECT count(*) FROM sqlite_schema WHERE name = 'vault'") == 0 {
		return 0
	}
	return t.int("SELECT format FROM vault")
}

func newerFormat(format int) error {
	return memory.Errorf(memory.Unsupported,
		"the vault has format %d, from a newer Mycelium; this one reads up to format %d and has changed nothing. "+
			"Upgrade Mycelium and start it again", format, Format)
}
