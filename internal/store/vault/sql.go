package vault

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
)

// largeValue is the size from which a value marks its connection as bloated.
const largeValue = 2 << 20

// tx runs statements in a transaction. After the first failure it runs no more,
// queries find nothing, and the transaction ends with that failure.
type tx struct {
	conn *conn
	err  error
}

// fail records err if it is the first failure.
func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// prepare returns a bound statement, or nil after a failure. Hand it to finish.
func (t *tx) prepare(sql string, args []any) *sqlite3.Stmt {
	if t.err != nil {
		return nil
	}
	// A statement leaves the cache while it runs, so that queries may nest.
	s := t.conn.statements[sql]
	if s != nil {
		t.conn.statements[sql] = nil
	} else if s, _, t.err = t.conn.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT); t.err != nil {
		return nil
	}
	for i, arg := range args {
		t.fail(t.bind(s, i+1, arg))
	}
	if t.err != nil {
		t.finish(sql, s)
		return nil
	}
	return s
}

func (t *tx) finish(sql string, s *sqlite3.Stmt) {
	t.fail(s.Reset())
	if t.conn.statements[sql] != nil {
		t.fail(s.Close())
		return
	}
	t.conn.statements[sql] = s
}

func (t *tx) bind(s *sqlite3.Stmt, i int, arg any) error {
	switch v := arg.(type) {
	case nil:
		return s.BindNull(i)
	case string:
		t.conn.bloated = t.conn.bloated || len(v) > largeValue
		return s.BindText(i, v)
	case []byte:
		t.conn.bloated = t.conn.bloated || len(v) > largeValue
		return s.BindBlob(i, v)
	case memory.Kind:
		return s.BindText(i, string(v))
	case bool:
		return s.BindBool(i, v)
	case int:
		return s.BindInt(i, v)
	case int64:
		return s.BindInt64(i, v)
	case uint32:
		return s.BindInt64(i, int64(v))
	case float64:
		return s.BindFloat(i, v)
	case time.Time:
		if v.IsZero() {
			return s.BindNull(i)
		}
		return s.BindInt64(i, v.UnixMilli())
	}
	return fmt.Errorf("vault: cannot bind argument %d", i)
}

// exec runs a statement, and reports whether it changed a row.
func (t *tx) exec(sql string, args ...any) bool {
	s := t.prepare(sql, args)
	if s == nil {
		return false
	}
	defer t.finish(sql, s)
	t.fail(s.Exec())
	return t.err == nil && t.conn.Changes() > 0
}

// insert runs an INSERT, and returns the new row's number.
func (t *tx) insert(sql string, args ...any) uint32 {
	if !t.exec(sql, args...) {
		return 0
	}
	return uint32(t.conn.LastInsertRowID())
}

// rows yields the rows of a query. Each is valid until the next.
func (t *tx) rows(sql string, args ...any) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		s := t.prepare(sql, args)
		if s == nil {
			return
		}
		defer t.finish(sql, s)
		r := row{stmt: s, conn: t.conn}
		for t.err == nil && s.Step() {
			if r.column = 0; !yield(&r) {
				break
			}
		}
		t.fail(s.Err())
	}
}

// int returns the first value of a query, or 0 if there is none.
func (t *tx) int(sql string, args ...any) int {
	n, _ := first(scanned(t.rows(sql, args...), (*row).int))
	return n
}

// num is [tx.int] for a row number.
func (t *tx) num(sql string, args ...any) uint32 { return uint32(t.int(sql, args...)) }

// scanned yields what scan makes of each row.
func scanned[T any](rows iter.Seq[*row], scan func(*row) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for r := range rows {
			if !yield(scan(r)) {
				return
			}
		}
	}
}

// first returns the first value of seq, if there is one.
func first[T any](seq iter.Seq[T]) (value T, ok bool) {
	for value := range seq {
		return value, true
	}
	return value, false
}

// row reads a result's columns from left to right.
type row struct {
	stmt   *sqlite3.Stmt
	conn   *conn
	column int
}

func (r *row) next() int { r.column++; return r.column - 1 }

func (r *row) int() int { return r.stmt.ColumnInt(r.next()) }

func (r *row) num() uint32 { return uint32(r.stmt.ColumnInt64(r.next())) }

func (r *row) bool() bool { return r.stmt.ColumnBool(r.next()) }

func (r *row) float() float64 { return r.stmt.ColumnFloat(r.next()) }

func (r *row) bytes() []byte {
	data := r.stmt.ColumnBlob(r.next(), nil)
	r.conn.bloated = r.conn.bloated || len(data) > largeValue
	return data
}

func (r *row) text() string {
	text := r.stmt.ColumnText(r.next())
	r.conn.bloated = r.conn.bloated || len(text) > largeValue
	return text
}

// time reads Unix milliseconds, with NULL as the zero time.
func (r *row) time(zone *time.Location) time.Time {
	column := r.next()
	if r.stmt.ColumnType(column) == sqlite3.NULL {
		return time.Time{}
	}
	return time.UnixMilli(r.stmt.ColumnInt64(column)).In(zone)
}

// must returns the first value of seq. Having none means that the vault is damaged.
func must[T any](r *Reader, seq iter.Seq[T]) T {
	value, ok := first(seq)
	if !ok {
		r.fail(errMissingRow)
	}
	return value
}

// jsonSet returns a set of numbers as json_each takes it, or NULL for a nil set.
func jsonSet(set map[uint32]bool) any {
	if set == nil {
		return nil
	}
	text, _ := json.Marshal(slices.AppendSeq([]uint32{}, maps.Keys(set))) // numbers always encode
	return string(text)
}
