package vault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"mycelium/internal/memory"
)

const (
	// maxAccesses is how many entries the access log keeps.
	maxAccesses = 100_000
	// lostCalls stands in for the tool in an entry whose details were lost.
	lostCalls = "(details lost)"

	// accessDelay is how long a call waits in memory. Every write empties the
	// readers' page caches, so calls that come together are written together.
	accessDelay = 2 * time.Second
	// A longer client name loses its middle: transports put what they know for
	// certain at either end.
	clientHead, clientTail = 60, 40
)

// Access is one entry of the access log: the calls that a client made to a tool
// within one second, with one outcome.
type Access struct {
	Time   time.Time `json:"time"`
	Client string    `json:"client"`
	Tool   string    `json:"tool"`
	Failed bool      `json:"failed"`
	Calls  int       `json:"calls"`
}

// call is what makes calls alike.
type call struct {
	Second       int64
	Client, Tool string
	Failed       bool
}

// AccessLog records which client called which tool. It is safe for concurrent use.
type AccessLog struct {
	vault  *Vault
	spills spills
	calls  tally[call]
}

// OpenAccessLog returns the log of the vault at path. It touches no file until
// there is something to record. Close it before the vault.
func (v *Vault) OpenAccessLog(path string) *AccessLog {
	l := &AccessLog{vault: v, spills: spillsOf(path)}
	l.calls.write = l.write
	l.calls.overflow = func(last call) call { return call{Second: last.Second, Tool: lostCalls} }
	l.calls.start(accessDelay, 0)
	return l
}

// Record notes a call that has just ended, and returns at once.
func (l *AccessLog) Record(client, tool string, failed bool) {
	l.calls.add(call{l.vault.clock().Unix(), printable(client), tool, failed}, 1)
}

// printable makes a name that a client chose short, and safe for a terminal.
func printable(name string) string {
	if len(name) > clientHead+clientTail {
		if runes := []rune(name); len(runes) > clientHead+clientTail {
			name = string(runes[:clientHead-1]) + "…" + string(runes[len(runes)-clientTail:])
		}
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, name)
}

// write stores a batch, with whatever other processes have spilled.
func (l *AccessLog) write(ctx context.Context, batch []counted[call]) error {
	var taken []string
	err := l.vault.writeAside(ctx, func(w *Writer) {
		var spilled []counted[call]
		spilled, taken = l.spills.unwritten(&w.Reader)
		for _, c := range append(spilled, batch...) {
			w.exec("INSERT INTO access_log (time, client, tool, failed, calls) VALUES (?, ?, ?, ?, ?)",
				c.Key.Second*1000, c.Key.Client, c.Key.Tool, c.Key.Failed, c.N)
		}
		w.exec("DELETE FROM access_log WHERE num <= (SELECT max(num) FROM access_log) - ?", maxAccesses)
		w.exec("DELETE FROM access_spills")
		for _, name := range taken {
			w.exec("INSERT INTO access_spills (name) VALUES (?)", name)
		}
	})
	if err == nil {
		l.spills.remove(taken)
	}
	return err
}

// Close writes what is waiting. If another process is writing, it leaves it in
// a spill file instead of waiting.
func (l *AccessLog) Close() error {
	left, err := l.calls.close(closePatience)
	if len(left) == 0 {
		return nil
	}
	if spillErr := l.vault.Read(context.Background(), memory.Owner, func(r *Reader) error {
		return l.spills.add(r, left)
	}); spillErr != nil {
		return errors.Join(err, spillErr)
	}
	return nil
}

// AccessFilter narrows the access log. The zero value accepts everything.
type AccessFilter struct {
	From, To time.Time // a half-open range; a zero end is open
	Client   string    // a part of the name, in any case
	Tool     string    // the whole name, in any case
	Failed   bool      // only calls that failed
}

func (f AccessFilter) accepts(a Access) bool {
	return !a.Time.Before(f.From.Truncate(time.Second)) && (f.To.IsZero() || a.Time.Before(f.To)) &&
		(a.Failed || !f.Failed) && (f.Tool == "" || strings.EqualFold(a.Tool, f.Tool)) &&
		(f.Client == "" || strings.Contains(fold(a.Client), fold(f.Client)))
}

// Accesses returns what every process has logged in the vault at path, oldest first.
func (v *Vault) Accesses(ctx context.Context, path string, filter AccessFilter) ([]Access, error) {
	entries := []Access{}
	keep := func(a Access) {
		if filter.accepts(a) {
			entries = append(entries, a)
		}
	}
	err := v.Read(ctx, memory.Owner, func(r *Reader) error {
		spilled, _ := spillsOf(path).unwritten(r)
		for row := range r.rows("SELECT time, client, tool, failed, calls FROM access_log ORDER BY num") {
			keep(Access{row.time(v.zone), row.text(), row.text(), row.bool(), row.int()})
		}
		for _, c := range spilled {
			keep(Access{time.Unix(c.Key.Second, 0).In(v.zone), c.Key.Client, c.Key.Tool, c.Key.Failed, c.N})
		}
		return nil
	})
	slices.SortStableFunc(entries, func(a, b Access) int { return a.Time.Compare(b.Time) })
	return entries, err
}

// AccessesSince is [AccessTotals] of the whole log in the vault at path, but counts only the
// calls from a time on. An entry with no calls thus says when the last one was.
func (v *Vault) AccessesSince(ctx context.Context, path string, since time.Time) ([]Access, error) {
	var entries []Access
	err := v.Read(ctx, memory.Owner, func(r *Reader) error {
		// It steps through the index from one client, tool and result to the next, and so passes over old calls.
		const latest = "SELECT time, client, tool, failed FROM access_log %s " +
			"ORDER BY client DESC, tool DESC, failed DESC, time DESC LIMIT 1"
		scan := func(row *row) Access { return Access{row.time(v.zone), row.text(), row.text(), row.bool(), 0} }
		for next := slices.Collect(scanned(r.rows(fmt.Sprintf(latest, "")), scan)); len(next) > 0; {
			e := next[0]
			e.Calls = r.int("SELECT sum(calls) FROM access_log WHERE client = ? AND tool = ? AND failed = ? "+
				"AND time >= ?",
				e.Client, e.Tool, e.Failed, since)
			entries = append(entries, e)
			rest := r.rows(fmt.Sprintf(latest, "WHERE (client, tool, failed) < (?, ?, ?)"), e.Client, e.Tool, e.Failed)
			next = slices.Collect(scanned(rest, scan))
		}
		spilled, _ := spillsOf(path).unwritten(r)
		for _, c := range spilled {
			if c.Key.Second < since.Unix() {
				c.N = 0
			}
			entries = append(entries, Access{
				time.Unix(c.Key.Second, 0).In(v.zone), c.Key.Client, c.Key.Tool, c.Key.Failed, c.N,
			})
		}
		return nil
	})
	slices.SortStableFunc(entries, func(a, b Access) int { return a.Time.Compare(b.Time) })
	return AccessTotals(entries), err
}

// AccessTotals merges the entries that differ only in time, and keeps the latest time.
func AccessTotals(entries []Access) []Access {
	merged, places := []Access{}, map[Access]int{}
	for _, e := range slices.Backward(entries) {
		key := Access{Client: e.Client, Tool: e.Tool, Failed: e.Failed}
		if i, seen := places[key]; seen {
			merged[i].Calls += e.Calls
		} else {
			places[key], merged = len(merged), append(merged, e)
		}
	}
	slices.Reverse(merged)
	return merged
}
