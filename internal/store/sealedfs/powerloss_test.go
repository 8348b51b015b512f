package sealedfs

import (
	"errors"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"mycelium/internal/memory"
	"mycelium/test/samples"
)

// batch is the number of rows in each of the workload's transactions.
const batch = 24

// touchNotes rewrites old pages and ends with the rows as they were. With a
// small cache, it makes SQLite overwrite frames within one transaction.
const touchNotes = `UPDATE notes SET body = upper(body); UPDATE notes SET body = lower(body);`

// workload commits four batches around both kinds of checkpoint, and counts
// the rows that were acknowledged.
func workload(t *testing.T, c *sqlite3.Conn, acked *int64) error {
	for round := range 4 {
		if err := c.Exec("PRAGMA cache_size = 3; BEGIN " +
			"IMMEDIATE;" + addNotes(batch) + touchNotes + "COMMIT"); err != nil {
			return err
		}
		*acked += batch
		var err error
		switch round {
		case 1:
			err = c.Exec("PRAGMA wal_checkpoint(PASSIVE)") // the next batch overwrites the log
		case 2:
			_, err = Scrub(t.Context(), c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// wantSurvived checks that the vault at path holds every acknowledged row, and
// the batch that was under way whole or not at all.
func wantSurvived(t *testing.T, path string, acked int64) {
	t.Helper()
	f := open(t, path)
	c := connect(t, f)
	n, err := countNotes(t, c)
	check(t, err)
	if n != acked && n != acked+batch {
		t.Fatalf("%d notes after %d were acknowledged", n, acked)
	}
	wantSound(t, f, c)
	check(t, c.Close())
}

func TestPowerLossKeepsAcknowledgedCommits(t *testing.T) {
	for _, mode := range []string{"WAL", "DELETE"} {
		t.Run(mode, func(t *testing.T) {
			f, d := onDisk(t, closedVault(t, batch))
			c := connect(t, f)
			rng, acked, cuts := rand.New(rand.NewPCG(1, 2)), int64(batch), 0
			d.before = func(call diskCall) error {
				if call.op == "sync" && (mode == "WAL" || rng.IntN(4) == 0) || call.op != "read" &&
					rng.IntN(samples.Size(20, 20, 1)) == 0 {
					path := newPath(t)
					d.cutPower(t, rng, f.Path(), path)
					wantSurvived(t, path, acked)
					cuts++
				}
				return nil
			}
			check(t, c.Exec("PRAGMA journal_mode = "+mode))
			check(t, workload(t, c, &acked))
			check(t, c.Close())
			if t.Logf("%d power cuts", cuts); cuts < 20 {
				t.Error("too few to mean anything")
			}
		})
	}
}

func TestFailingDiskKeepsAcknowledgedCommits(t *testing.T) {
	seed := read(t, closedVault(t, batch))
	rng, failures := rand.New(rand.NewPCG(3, 4)), 0
	for failAt := 1; ; failAt += 1 + rng.IntN(samples.Size(20, 20, 1)) {
		path := newPath(t)
		write(t, path, seed)
		f, d := onDisk(t, path)
		calls, lasting := 0, failAt%2 == 0
		d.before = func(diskCall) error {
			if calls++; calls == failAt || calls > failAt && lasting {
				return errors.New("the disk failed")
			}
			return nil
		}
		acked := int64(batch)
		c, err := f.Connect()
		if err == nil {
			err = workload(t, c, &acked)
		}
		if calls < failAt {
			check(t, errors.Join(err, c.Close()))
			break
		}
		if err == nil || memory.CodeOf(Explain(err)) == memory.Damaged {
			t.Fatalf("failing call %d gave: %v", failAt, err)
		}
		check(t, c.Close())
		wantSurvived(t, path, acked)
		failures++
	}
	if t.Logf("%d failures", failures); failures < 20 {
		t.Error("too few to mean anything")
	}
}

func TestReadErrorDoesNotEndTheWAL(t *testing.T) {
	live, _ := withNotes(t, 50)
	path := crashedCopy(t, live)
	f, d := onDisk(t, path)
	d.before = func(call diskCall) error {
		if call.op == "read" && call.flags&vfs.OPEN_WAL != 0 && call.off == frameOffset(4) {
			return errors.New("the disk failed")
		}
		return nil
	}
	if _, err := f.Connect(); err == nil {
		t.Fatal("recovery took a read error for the end of the log")
	}
	wantNotes(t, connect(t, open(t, path)), 50)
}

func TestFullDiskIsExplainedAndPasses(t *testing.T) {
	f, d := onDisk(t, closedVault(t, 10))
	c, failing := connect(t, f), ""
	d.before = func(call diskCall) error {
		if call.op == failing {
			return syscall.ENOSPC
		}
		return nil
	}
	for _, failing = range []string{"write", "sync"} {
		wantCode(t, Explain(c.Exec(addNotes(5))), memory.Unavailable)
		wantNotes(t, c, 10)
	}
	failing = ""
	check(t, c.Exec(addNotes(5)))
	wantNotes(t, c, 15)
	wantSound(t, f, c)
}
