package v1

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
)

// maxRow bounds one value, so that it fits in SQLite's memory.
const maxRow = 64 << 20

func (r *reader) query(sql string, use func(*sqlite3.Stmt) error) error {
	s, _, err := r.db.Prepare(sql)
	if err != nil {
		return err
	}
	for err == nil && s.Step() {
		err = use(s)
	}
	return cmp.Or(err, s.Close())
}

// number returns the one value of a query, or 0 if it fails.
func (r *reader) number(sql string) (n int64) {
	_ = r.query(sql, func(s *sqlite3.Stmt) error {
		n = s.ColumnInt64(0)
		return nil
	})
	return n
}

// hasTable is false for a view, whose rows might never end.
func (r *reader) hasTable(name string) bool {
	return r.number("SELECT count(*) FROM pragma_table_list WHERE type = 'table' AND name = '"+name+"'") > 0
}

// each hands use the rows of a table that may be missing, and returns only use's errors.
func (r *reader) each(table string, use func(*row) error) (failure error) {
	if !r.hasTable(table) {
		return nil
	}
	current := row{reader: r, table: table, columns: map[string]int{}}
	err := r.query("SELECT * FROM "+table, func(s *sqlite3.Stmt) error {
		if current.number++; current.number == 1 {
			for i := range s.ColumnCount() {
				current.columns[strings.ToLower(s.ColumnName(i))] = i
			}
		}
		current.stmt, current.fault = s, nil
		r.done++
		r.Progress(r.done, max(r.done, r.total))
		failure = use(&current)
		return failure
	})
	if failure == nil && err != nil && r.ctx.Err() == nil {
		r.sink.Lose(table, fmt.Sprintf("cannot be read past row %d: %v", current.number, err))
	}
	return failure
}

// row is one row of a table. A column that the table lacks reads as empty.
type row struct {
	reader  *reader
	table   string
	number  int
	columns map[string]int
	stmt    *sqlite3.Stmt
	fault   error // of the first value that would not decrypt
}

func (r *row) place() string { return fmt.Sprintf("%s row %d", r.table, r.number) }

// text returns a value, decrypted. One that will not decrypt reads as empty.
func (r *row) text(column string) string {
	i, ok := r.columns[column]
	if !ok {
		return ""
	}
	plain, err := r.reader.ring.open(r.stmt.ColumnRawText(i))
	if err != nil {
		r.fault = cmp.Or(r.fault, fmt.Errorf("has a %s that %w", column, err))
		return ""
	}
	return strings.ToValidUTF8(string(plain), "\ufffd")
}

func (r *row) name(column string) string { return asName(r.text(column)) }

func (r *row) word(column string) string { return strings.ToLower(r.name(column)) }

func (r *row) flag(column string) bool {
	word := r.word(column)
	return word != "" && word != "0" && word != "0.0" && word != "false"
}

func (r *row) marks(pinned string) memory.Marks {
	return memory.Marks{Pinned: r.flag(pinned), Sensitive: r.flag("sensitive")}
}

// time returns the first of these columns that holds a time, or else when the
// database was last written.
func (r *row) time(columns ...string) time.Time {
	for _, column := range columns {
		if m, err := parseMoment(r.text(column), time.UTC); err == nil {
			return m.Start
		}
	}
	return r.reader.modified
}

// sound reports any damage in the values read so far, and returns whether there was none.
func (r *row) sound() bool {
	if r.fault != nil {
		r.reader.sink.Lose(r.place(), r.fault.Error())
	}
	return r.fault == nil
}

// put hands on what the row became. Damage to a lesser column costs only that column.
func (r *row) put(record memory.Record) error {
	if !r.sound() && record.Check() != nil {
		return nil
	}
	return r.reader.sink.Put(r.place(), record)
}

// parseMoment refuses words such as "tomorrow", which meant another day then.
func parseMoment(text string, zone *time.Location) (memory.Moment, error) {
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return memory.Moment{}, errors.New("not a time")
	}
	m, err := memory.ParseMoment("", text, time.Now().In(zone))
	m.Start = m.Start.Truncate(time.Millisecond)
	return m, err
}

// asName fits text to the vault's rules for ids and names. A long one ends in a
// hash of the whole, so that two stay two.
func asName(text string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if memory.IsControl(r) {
			return ' '
		}
		return r
	}, text))
	if utf8.RuneCountInString(text) <= memory.MaxName {
		return text
	}
	mark := "~" + shortHash(text)
	return string([]rune(text)[:memory.MaxName-len(mark)]) + mark
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

// asPath fits text to the vault's rules for paths. One that had to change ends in
// a hash of what it was, so that it takes no other's place.
func asPath(text string) string {
	if text == "" || memory.CheckPath("", text) == nil {
		return text
	}
	var segments []string
	for segment := range strings.SplitSeq(text, "/") {
		if segment = asName(segment); segment != "" && segment != "." && segment != ".." {
			segments = append(segments, segment)
		}
	}
	return asName(strings.Join(segments, "/") + "~" + shortHash(text))
}
