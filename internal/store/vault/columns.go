package vault

import (
	"encoding"
	"fmt"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// column ties a column of an item's row to a field of its record. A name in
// parentheses is a query, which is read but never written.
type column struct {
	name  string
	field any // a pointer
}

// withMarks adds the two columns that every kind has.
func withMarks(m *memory.Marks, columns ...column) []column {
	return append(columns, column{"pinned", &m.Pinned}, column{"sensitive", &m.Sensitive})
}

// lines is a list of names, stored one a line.
type lines []string

// load reads an item's row into the fields of columns.
func (r *Reader) load(h Handle, columns []column) {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	for row := range r.rows("SELECT "+strings.Join(names, ", ")+" FROM "+h.kind().table+" t WHERE num = ?", h.Num) {
		for _, c := range columns {
			r.fail(r.scan(row, c.field))
		}
		return
	}
	r.fail(errMissingRow)
}

var errMissingRow = memory.Errorf(memory.Damaged,
	"the vault is damaged: its index or a link names an item that is not there; run `mycelium check`")

func (r *Reader) scan(row *row, field any) (err error) {
	switch f := field.(type) {
	case *string:
		*f = row.text()
	case *[]byte:
		*f = row.bytes()
	case *memory.Status:
		*f = memory.Status(row.text())
	case *bool:
		*f = row.bool()
	case *int:
		*f = row.int()
	case *int64:
		*f = int64(row.int())
	case *uint32:
		*f = row.num()
	case *time.Time:
		*f = row.time(r.vault.zone)
	case *lines:
		*f = strings.FieldsFunc(row.text(), func(r rune) bool { return r == '\n' })
	case *memory.Moment:
		if text := row.text(); text != "" {
			*f, err = memory.ParseMoment("a stored date", text, r.Now)
		}
	case encoding.TextUnmarshaler:
		err = f.UnmarshalText([]byte(row.text()))
	default:
		err = fmt.Errorf("vault: cannot read a %T", field)
	}
	return err
}

// valueOf returns what a field holds, as [tx.bind] takes it.
func valueOf(field any) any {
	switch f := field.(type) {
	case *string:
		return *f
	case *[]byte:
		if *f == nil {
			return nil
		}
		return *f
	case *memory.Status:
		return string(*f)
	case *bool:
		return *f
	case *int:
		return *f
	case *int64:
		return *f
	case *uint32:
		return *f
	case *time.Time:
		return *f
	case *lines:
		return strings.Join(*f, "\n")
	case *memory.Moment:
		return f.Text()
	case *memory.Repeat:
		return f.String()
	}
	return field
}

// written appends the names and values of the columns that are stored.
func written(columns []column, names []string, values []any) ([]string, []any) {
	for _, c := range columns {
		if c.name[0] != '(' {
			names, values = append(names, c.name), append(values, valueOf(c.field))
		}
	}
	return names, values
}

// insertRow adds an item's row. Its number is 0 if its key is taken.
func (w *Writer) insertRow(kind memory.Kind, columns []column) Handle {
	names, values := written(columns, make([]string, 0, 16), w.lastInsert.values[:0])
	if !slices.Equal(names, w.lastInsert.names) || kind != w.lastInsert.kind {
		// Without OR FAIL, SQLite journals each statement so that it can undo it
		// alone. Here any failure undoes the whole transaction.
		w.lastInsert = insertion{kind, slices.Clone(names), values, "INSERT OR FAIL INTO " + KindOf(kind).table + " (" +
			strings.Join(names, ", ") + ") VALUES (?" + strings.Repeat(", ?", len(names)-1) +
			") ON CONFLICT DO NOTHING"}
	}
	h := Handle{kind, w.insert(w.lastInsert.sql, values...)}
	w.noteAdded(h)
	return h
}

// insertion is a statement of [Writer.insertRow], which an import repeats for every item.
type insertion struct {
	kind   memory.Kind
	names  []string
	values []any // only its memory is kept
	sql    string
}

// add stores and indexes a new item. It is sensitive if a twin of it is.
func (w *Writer) add(kind memory.Kind, columns []column) Handle {
	h := w.insertRow(kind, columns)
	w.checkPlace(h)
	w.index(h)
	w.matchTwins(h)
	w.inheritFromCarrier(h)
	return h
}

func (w *Writer) updateRow(h Handle, columns []column) {
	w.noteEdited(h)
	names, values := written(columns, nil, nil)
	w.exec("UPDATE "+h.kind().table+" SET "+strings.Join(names, " = ?, ")+" = ? WHERE num = ?",
		append(values, h.Num)...)
}

// update rewrites an item and indexes it again. Only [Writer.Mark] changes its marks.
func (w *Writer) update(h Handle, columns []column) {
	w.unindex(h)
	w.updateRow(h, slices.DeleteFunc(columns, func(c column) bool {
		return c.name == "pinned" || c.name == "sensitive"
	}))
	w.checkPlace(h)
	w.index(h)
}
