package vault

import (
	"context"
	"math"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// salvage copies the rows that can still be read from a damaged vault.
type salvage struct {
	ctx  context.Context
	from *pool
	to   *Writer
}

// spares are other ways to all of a table's rows. Every message depends on these
// small tables, and an index happens to hold all that format 1 knew of each.
var spares = map[string]string{
	"speakers": `SELECT num, source, role, author, agent, 0 AS messages FROM speakers
		INDEXED BY sqlite_autoindex_speakers_1 ORDER BY source, role, author, agent`,
	"conversations": "SELECT num, id FROM conversations INDEXED BY sqlite_autoindex_conversations_1 ORDER BY id",
}

// copySpares adds the rows of a table that only its spare still has, and reports whether they are whole.
func (s salvage) copySpares(name string) (complete bool) {
	complete = s.copy(name, spares[name], nil)
	if s.to.int("SELECT 1 FROM pragma_table_info(?) WHERE name IN ('outside', 'title')", name) == 0 {
		return complete
	}
	if name == "speakers" { // only the added rows count no messages, and any named one may be a stranger
		s.to.exec("UPDATE speakers SET outside = true WHERE messages = 0 AND role != 'user' AND author != ''")
	}
	return false
}

// table copies a table, and reports whether every row could be read.
func (s salvage) table(name string) (complete bool) {
	if s.to.int("SELECT wr FROM pragma_table_list WHERE name = ?", name) == 0 {
		complete = s.byRowid(name)
		if !complete && spares[name] != "" {
			complete = s.copySpares(name)
		}
		return complete
	}
	key := slices.Collect(scanned(s.to.rows("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", name),
		(*row).text))
	query := "SELECT * FROM " + name + " NOT INDEXED ORDER BY "
	if complete = s.copy(name, query+strings.Join(key, ", "), nil); !complete {
		s.copy(name, query+strings.Join(key, " DESC, ")+" DESC", nil)
	}
	return complete
}

// byRowid reads up to each damaged stretch, probes in growing steps for its far
// side, and reads back from there as well as on.
func (s salvage) byRowid(name string) (complete bool) {
	query := "SELECT *, rowid FROM " + name + " NOT INDEXED WHERE rowid BETWEEN ? AND ? ORDER BY rowid"
	unread := int64(0) // the least rowid that may be neither copied nor given up
	for from := unread; s.to.err == nil; {
		last := from - 1
		ended := s.copy(name, query, &last, from, int64(math.MaxInt64))
		if ended && from == 0 {
			return true
		}
		if ended || last >= from {
			s.copy(name, query+" DESC", new(int64), unread, from-1)
			unread = last + 1
		}
		step := 2 + (last-unread)/16
		if ended || last > math.MaxInt64-step {
			break
		}
		from = last + step
	}
	return false
}

// copy inserts those rows of a query that are not there yet, and reports whether it
// reached their end. If last is set, the final column is not inserted but left there.
func (s salvage) copy(table, query string, last *int64, args ...any) (ended bool) {
	err := s.from.transact(s.ctx, "BEGIN", func(t *tx) error {
		var insert string
		for row := range t.rows(query, args...) {
			values := make([]any, row.stmt.ColumnCount())
			if err := row.stmt.Columns(values...); err != nil {
				return err
			}
			for i, value := range values {
				if blob, ok := value.([]byte); ok && blob == nil {
					values[i] = []byte{} // or it would be bound as NULL
				}
			}
			if last != nil {
				*last, _ = values[len(values)-1].(int64)
				values = values[:len(values)-1]
			}
			if insert == "" {
				names := make([]string, len(values))
				for i := range names {
					names[i] = row.stmt.ColumnName(i)
				}
				insert = "INSERT OR IGNORE INTO " + table + " (" + strings.Join(names, ", ") +
					") VALUES (?" + strings.Repeat(", ?", len(values)-1) + ")"
			}
			if s.to.exec(insert, values...); s.to.err != nil {
				break
			}
		}
		return nil
	})
	if memory.CodeOf(err) != memory.Damaged {
		s.to.fail(err) // a disk that fails now may work later, so that is no loss to accept
	}
	return err == nil
}
