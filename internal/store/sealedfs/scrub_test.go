package sealedfs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

func scrub(t *testing.T, c *sqlite3.Conn) {
	t.Helper()
	if done, err := Scrub(t.Context(), c); !done || err != nil {
		t.Fatalf("Scrub gave %v, %v", done, err)
	}
}

// churned returns a vault whose secrets were moved between pages before they
// were overwritten, and which has not been checkpointed since.
func churned(t *testing.T) (*File, *sqlite3.Conn) {
	t.Helper()
	f := open(t, newPath(t))
	c, rng := connect(t, f), rand.New(rand.NewPCG(13, 14))
	var sql strings.Builder
	sql.WriteString("BEGIN; CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT, n DEFAULT 0);")
	for _, id := range rng.Perm(2000) {
		fmt.Fprintf(&sql, "INSERT INTO t (id, v) VALUES (%d, printf('%s%%.*c', %d, 'x'));", id, marker, 1+rng.IntN(150))
	}
	sql.WriteString("UPDATE t SET v = printf('%.*c', length(v), '-'); COMMIT")
	check(t, c.Exec(sql.String()))
	if copiesOf(t, f, marker) == 0 {
		t.Fatal("SQLite left nothing behind, so this test shows nothing")
	}
	return f, c
}

func TestOldCellsDoNotReachTheDatabaseFile(t *testing.T) {
	f, c := churned(t)
	scrub(t, c)
	if n := copiesOf(t, f, marker); n != 0 {
		t.Errorf("%d overwritten values remain", n)
	}
	wantSound(t, f, c)
}

func TestScrubLeavesOnlyLiveValues(t *testing.T) {
	f := open(t, newPath(t))
	c, rng := connect(t, f), rand.New(rand.NewPCG(15, 16))
	check(t, c.Exec(`CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT); CREATE INDEX by_v ON t (v);
		CREATE TABLE k (v TEXT PRIMARY KEY, id) WITHOUT ROWID; CREATE INDEX by_id ON k (id)`))
	token := regexp.MustCompile(`<\d{6}>`)
	live := map[int]string{}
	for round := range 8 {
		var sql strings.Builder
		for range 600 {
			id := rng.IntN(900)
			fmt.Fprintf(&sql, "DELETE FROM k WHERE id = %d;", id)
			if rng.IntN(8) < round {
				delete(live, id)
				fmt.Fprintf(&sql, "DELETE FROM t WHERE id = %d;", id)
				continue
			}
			live[id] = fmt.Sprintf("<%06d>", rng.IntN(1e6))
			v := strings.Repeat(live[id], 1+rng.IntN(1<<rng.IntN(11))) // up to two pages
			fmt.Fprintf(&sql, `INSERT INTO t VALUES (%d, '%s') ON CONFLICT DO UPDATE SET v = excluded.v;
				INSERT INTO k SELECT v, id FROM t WHERE id = %[1]d;`, id, v)
		}
		check(t, c.Exec("BEGIN;"+sql.String()+"COMMIT"))
		scrub(t, c)
		allowed := map[string]bool{}
		for _, v := range live {
			allowed[v] = true
		}
		check(t, f.Pages(func(p Page) error {
			for _, found := range token.FindAll(p.Data, -1) {
				if !allowed[string(found)] {
					return fmt.Errorf("round %d: page %d still holds %s", round, p.Number, found)
				}
			}
			return p.Err
		}))
	}
}

func TestCachedPagesDoNotBringOldCellsBack(t *testing.T) {
	for _, writer := range []string{"the scrubber", "another connection"} {
		t.Run(writer, func(t *testing.T) {
			f, c := churned(t)
			if writer == "the scrubber" {
				scrub(t, c)
			} else {
				scrub(t, connect(t, f))
			}
			check(t, c.Exec("UPDATE t SET n = 1"))
			if n := copiesOf(t, f, marker); n != 0 {
				t.Errorf("%d overwritten values came back", n)
			}
		})
	}
}

func TestScrubKnowsWhenAReaderBlocksIt(t *testing.T) {
	f, c := withNotes(t, 20)
	reader := connect(t, f)
	check(t, reader.Exec("BEGIN; SELECT count(*) FROM notes"))
	check(t, c.Exec("DELETE FROM notes"))

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	c.SetInterrupt(ended)
	if done, err := Scrub(ended, c); done || err != nil {
		t.Fatalf("a blocked Scrub gave %v, %v", done, err)
	}
	if c.SetInterrupt(context.Background()) != ended || number(t, c, "PRAGMA busy_timeout") != 30_000 {
		t.Error("the connection's settings were not restored")
	}
	wantNotes(t, reader, 20)

	// The reader leaves only after an attempt has failed.
	scrubbed, err := Scrub(onDone{t.Context(), func() { check(t, reader.Close()) }}, c)
	if !scrubbed || err != nil {
		t.Fatalf("Scrub gave %v, %v", scrubbed, err)
	}
	if n := copiesOf(t, f, marker); n != 0 {
		t.Errorf("%d deleted rows remain", n)
	}
}

// onDone is a context that calls a function whenever it is waited on.
type onDone struct {
	context.Context
	call func()
}

func (c onDone) Done() <-chan struct{} {
	c.call()
	return c.Context.Done()
}

func TestScrubSurvivesPowerLoss(t *testing.T) {
	f, d := onDisk(t, newPath(t))
	c := connect(t, f)
	check(t, c.Exec(createNotes+addNotes(50)+"DELETE FROM notes"))
	scrub(t, c)
	for name, im := range d.images {
		if len(im.unsynced) != 0 {
			t.Errorf("%s has %d unsynced changes", name, len(im.unsynced))
		}
	}
	if n := len(d.images[f.Path()+"-wal"].synced); n != 0 {
		t.Errorf("%d bytes of the WAL would come back", n)
	}

	check(t, c.Exec(addNotes(1)))
	d.before = func(call diskCall) error {
		if call.op == "truncate" && call.flags&vfs.OPEN_WAL != 0 {
			return sqlite3.IOERR_TRUNCATE
		}
		return nil
	}
	if done, err := Scrub(t.Context(), c); done || err == nil {
		t.Errorf("a failed truncation gave %v, %v", done, err)
	}
}
