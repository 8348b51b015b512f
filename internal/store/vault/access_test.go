package vault

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"mycelium/internal/memory"
)

func accesses(t *testing.T, v *Vault, path string) []Access {
	t.Helper()
	entries, err := v.Accesses(t.Context(), path, AccessFilter{})
	ok(t, err)
	return entries
}

// openAtSecond returns a vault whose clock stands at a Unix time that the test moves.
func openAtSecond(t *testing.T, path string) (*Vault, *atomic.Int64) {
	t.Helper()
	second, options := new(atomic.Int64), testOptions
	second.Store(1_800_000_000)
	options.Now = func() time.Time { return time.Unix(second.Load(), 0) }
	v, err := Open(t.Context(), path, options)
	ok(t, err)
	t.Cleanup(func() { ok(t, v.Close()) })
	return v, second
}

func TestAccessLogDropsItsOldestEntries(t *testing.T) {
	path := newPath(t)
	v := open(t, path)
	write(t, v, func(w *Writer) {
		w.exec("INSERT INTO access_log VALUES (1, 1000, 'dropped', 't', 0, 1), (2, 2000, 'kept', 't', 0, 1), (?, "+
			"3000, 'latest', 't', 0, 1)", maxAccesses)
	})
	log := v.OpenAccessLog(path)
	log.Record("new", "t", false)
	ok(t, log.Close())
	if got := accesses(t, v, path); len(got) != 3 || got[0].Client != "kept" || got[2].Client != "new" {
		t.Errorf("the log holds %v", got)
	}
}

func TestAccessLogOutwaitsAWriterInBoundedMemory(t *testing.T) {
	path := newPath(t)
	v, other := open(t, path), open(t, path)
	log := v.OpenAccessLog(path)
	const calls = maxPending + 500
	write(t, other, func(*Writer) {
		for i := range calls {
			log.Record(fmt.Sprint("client ", i), "getContext", false)
		}
		if err := log.calls.flush(t.Context()); memory.CodeOf(err) != memory.Busy {
			t.Errorf("a batch beside a writer gives %v", err)
		}
	})
	ok(t, log.Close())
	entries, total := accesses(t, v, path), 0
	for _, e := range entries {
		total += e.Calls
	}
	if total != calls || len(entries) != maxPending+1 || entries[maxPending].Tool != lostCalls {
		t.Errorf("%d calls in %d entries", total, len(entries))
	}
}

func TestCallsThatEndBesideAWriterAreSpilled(t *testing.T) {
	path := newPath(t)
	v, other := open(t, path), open(t, path)
	logOne := func(client string) {
		log := v.OpenAccessLog(path)
		log.Record(client, "getContext", false)
		ok(t, log.Close())
	}
	spillFiles := func(want int) []string {
		t.Helper()
		files, err := filepath.Glob(path + "-calls-*")
		if err != nil || len(files) != want {
			t.Fatalf("the spills are %v (%v), want %d", files, err, want)
		}
		return files
	}
	write(t, other, func(*Writer) { logOne("spilled") })
	file := spillFiles(1)[0]
	sealed, err := os.ReadFile(file)
	ok(t, err)
	if got := accesses(t, v, path); len(got) != 1 || got[0].Client != "spilled" ||
		strings.Contains(string(sealed), "getContext") {
		t.Errorf("the log holds %v and the spill %q", got, sealed)
	}

	logOne("next")
	spillFiles(0)
	ok(t, os.WriteFile(file, sealed, 0o600)) // as after a crash before its removal
	logOne("last")
	if got := accesses(t, v, path); len(got) != 3 {
		t.Errorf("the log holds %v", got)
	}

	write(t, other, func(*Writer) { logOne("damaged") })
	ok(t, os.WriteFile(spillFiles(1)[0], sealed[1:], 0o600))
	if got := accesses(t, v, path); len(got) != 4 || got[3].Tool != lostCalls {
		t.Errorf("the log holds %v", got)
	}
}

func TestAccessLogLeavesOrdinaryWritesDurable(t *testing.T) {
	path := newPath(t)
	v := open(t, path)
	log := v.OpenAccessLog(path)
	log.Record("a", "t", false)
	ok(t, log.Close())
	write(t, v, func(w *Writer) {
		const full = 2
		if sync, wait := w.int("SELECT synchronous FROM pragma_synchronous"),
			w.int("SELECT timeout FROM pragma_busy_timeout"); sync != full || wait == 0 {
			t.Errorf("synchronous is %d and the busy timeout %d", sync, wait)
		}
	})
}

func TestAccessLogMergesCallsAndTamesNames(t *testing.T) {
	path := newPath(t)
	v, second := openAtSecond(t, path)
	log := v.OpenAccessLog(path)
	log.Record("a", "t", false)
	log.Record("a", "t", true)
	log.Record("a", "t", false)
	second.Add(1)
	log.Record("a", "t", false)
	log.Record("\x1b[2J\n\u202e"+strings.Repeat("é", 500)+" (id)", "t", false)
	ok(t, log.Close())
	got := accesses(t, v, path)
	if len(got) != 4 || got[0].Calls != 2 || !got[1].Failed || got[2].Calls != 1 {
		t.Fatalf("the log holds %v", got)
	}
	if name := got[3].Client; strings.ContainsAny(name, "\x1b\n\u202e") || utf8.RuneCountInString(name) != clientHead+
		clientTail || !strings.HasSuffix(name, " (id)") {
		t.Errorf("the name is %q", name)
	}
	if totals := AccessTotals(got); len(totals) != 3 || totals[1].Calls != 3 || !totals[1].Time.Equal(got[2].Time) {
		t.Errorf("the totals are %v", totals)
	}
}

// BenchmarkAccessLog alternates rounds of small reads with and without a log, and
// reports the ratio of their times. The logged rounds pay for every batch.
func BenchmarkAccessLog(b *testing.B) {
	path := filepath.Join(b.TempDir(), "mycelium.db")
	v, err := Open(b.Context(), path, testOptions)
	if err != nil {
		b.Fatal(err)
	}
	const reads = 20_000
	round := func(record func(client, tool string, failed bool)) {
		for range reads {
			err = errors.Join(err, v.Read(b.Context(), memory.Owner, func(r *Reader) error {
				r.Count(memory.KindFact)
				return nil
			}))
			record("stdio: client", "getContext", false)
		}
	}
	var bare, logged time.Duration
	for b.Loop() {
		start := time.Now()
		round(func(string, string, bool) {})
		bare, start = bare+time.Since(start), time.Now()
		log := v.OpenAccessLog(path)
		round(log.Record)
		err = errors.Join(err, log.Close())
		logged += time.Since(start)
	}
	if err = errors.Join(err, v.Close()); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(logged)/float64(bare), "logged/bare")
	b.ReportMetric(float64(bare.Nanoseconds())/float64(b.N*reads), "ns/read")
}
