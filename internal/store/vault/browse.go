package vault

import (
	"slices"
	"time"

	"mycelium/internal/memory"
)

// MessagesPerDay counts the messages of each of so many days, from first's on.
// The counts are zero for a viewer who sees only some messages.
func (r *Reader) MessagesPerDay(first time.Time, days int) []int {
	counts := make([]int, days)
	for i := 0; i < days && r.seesAll(memory.KindMessage); i++ {
		counts[i] = r.int("SELECT count(*) FROM messages WHERE time >= ? AND time < ?", memory.AddDays(first, i),
			memory.AddDays(first, i+1))
	}
	return counts
}

// Folder is one segment of some documents' paths.
type Folder struct {
	Name      string
	Documents int
}

// FactsByName returns every fact, by category and key.
func (r *Reader) FactsByName() []Handle {
	return r.list(memory.KindFact, "true ORDER BY folded")
}

// EntitiesByName returns every entity, people first, by type and name.
func (r *Reader) EntitiesByName() []Handle {
	return r.list(memory.KindEntity, "true ORDER BY type != 'person', type DESC, name COLLATE NOCASE")
}

// CalledByAnyBut reports whether the access log names a client other than these two.
func (r *Reader) CalledByAnyBut(one, other string) bool {
	return r.int("SELECT 1 FROM access_log WHERE client NOT IN (?, ?) ORDER BY num DESC LIMIT 1", one, other) == 1
}

// LatestAccesses returns up to n entries of the access log, newest first: those of
// one client, or with others set, those of all the rest. Unlike [Vault.Accesses],
// it leaves out spill files, which the next entry brings in.
func (r *Reader) LatestAccesses(n int, client string, others bool) []Access {
	query := "SELECT time, client, tool, failed, calls FROM access_log WHERE client " + when(others, "!") +
		"= ? ORDER BY num DESC LIMIT ?"
	entries := slices.Collect(scanned(r.rows(query, client, n), func(row *row) Access {
		return Access{row.time(r.vault.zone), row.text(), row.text(), row.bool(), row.int()}
	}))
	slices.SortStableFunc(entries, func(a, b Access) int { return b.Time.Compare(a.Time) })
	return entries
}
