package vault

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// The names of aspects. Those that end in a colon go on to say which one.
const (
	aspectColumns    = "columns:" // of the item's row, parted by commas
	aspectRow        = "row"      // the item's row, with those that it owns
	aspectPinned     = "pinned"
	aspectSensitive  = "sensitive"
	aspectRole       = "role"
	aspectText       = "text"  // a document's revision
	aspectLink       = "link:" // to the entity of this id
	aspectTombstone  = "tombstone:"
	aspectHashKey    = "key:"
	aspectRemembered = "remembered:" // a kind, a colon and a name
	aspectOrigin     = "origin"
	aspectDeleted    = "deleted"
	aspectTwin       = "twin"
	aspectReading    = "reading"

	aspectName     = aspectColumns + "path,title"
	aspectTitle    = aspectColumns + "title"
	aspectTime     = aspectColumns + "time,position"
	aspectMetadata = aspectColumns + "metadata"
)

// theVault stands for an item in a change that belongs to none.
var theVault Handle

type aspect struct {
	get func() string
	set func(w *Writer, value string)
	// indexed says that set leaves it to its caller to index the item again.
	indexed bool
}

func (r *Reader) text(query string, args ...any) string {
	text, _ := first(scanned(r.rows(query, args...), (*row).text))
	return text
}

func (r *Reader) aspect(h Handle, name string) aspect {
	name, which, found := strings.Cut(name, ":")
	switch name + when(found, ":") {
	case aspectColumns:
		return r.columnsAspect(h, strings.Split(which, ","))
	case aspectRow:
		return r.rowAspect(h)
	case aspectText:
		return r.textAspect(h)
	case aspectPinned:
		return aspect{
			get: func() string { return when(r.Marks(h).Pinned, "on") },
			set: func(w *Writer, value string) { w.Mark(MarkChange{Pinned: new(value != "")}, h) },
		}
	case aspectSensitive:
		return aspect{
			get: func() string { return when(r.sensitivity(h)&ownMark != 0, "on") },
			set: func(w *Writer, value string) { w.Mark(MarkChange{Sensitive: new(value != "")}, h) },
		}
	case aspectRole:
		return r.roleAspect(h)
	case aspectReading:
		return r.readingAspect(h)
	case aspectOrigin:
		return r.originAspect(h)
	case aspectDeleted:
		return aspect{
			get: func() string { return when(r.origin(h).Deleted, "on") },
			set: func(w *Writer, value string) {
				w.exec("UPDATE document_origins SET deleted = ? WHERE document = ?", value != "", h.Num)
			},
			indexed: true,
		}
	case aspectTwin:
		return aspect{
			get: func() string { return r.text("SELECT twin FROM captured WHERE message = ?", h.Num) },
			set: func(w *Writer, id string) { w.exec("UPDATE captured SET twin = ? WHERE message = ?", id, h.Num) },
		}
	case aspectRemembered:
		kind, name, _ := strings.Cut(which, ":")
		a := r.addedRow("remembered WHERE kind = ? AND name = ?", "'=' || value", kind, name)
		remove := a.set
		a.set = func(w *Writer, value string) {
			if remove(w, ""); value != "" {
				w.exec("INSERT INTO remembered (kind, name, value) VALUES (?, ?, ?)", kind, name, value[1:])
			}
		}
		return a
	case aspectLink:
		entity, _ := r.stored(memory.KindEntity, which)
		return r.addedRow("links WHERE (kind, item, entity) = (?, ?, ?)", "created", h.Kind, h.Num, entity.Num)
	case aspectTombstone:
		hash, _ := hex.DecodeString(which) // it was encoded here
		return r.addedRow("tombstones WHERE hash = ?", "time", hash)
	case aspectHashKey:
		key, _ := hex.DecodeString(which) // likewise
		return r.addedRow("tombstone_keys WHERE key = ?", "'on'", key)
	}
	r.fail(fmt.Errorf("vault: no aspect is called %q", name))
	return aspect{get: func() string { return "" }, set: func(*Writer, string) {}}
}

// addedRow is the aspect of a row that an import may add, but never changes.
func (r *Reader) addedRow(rows, column string, args ...any) aspect {
	return aspect{
		get: func() string { return r.text("SELECT "+column+" FROM "+rows, args...) },
		set: func(w *Writer, value string) {
			if value == "" {
				w.exec("DELETE FROM "+rows, args...)
			}
		},
	}
}

// fromJSON returns SQL for the first n elements of a JSON array.
func fromJSON(array string, n int) string {
	elements := make([]string, n)
	for i := range elements {
		elements[i] = fmt.Sprintf("%s ->> %d", array, i)
	}
	return strings.Join(elements, ", ")
}

func (r *Reader) columnsAspect(h Handle, columns []string) aspect {
	table, list := h.kind().table, strings.Join(columns, ", ")
	return aspect{
		get: func() string { return r.text("SELECT json_array("+list+") FROM "+table+" WHERE num = ?", h.Num) },
		set: func(w *Writer, value string) { // a key that has been taken meanwhile stays with its new holder
			w.exec("UPDATE OR IGNORE "+table+" SET ("+list+") = ("+fromJSON("?1", len(columns))+") WHERE num = ?2",
				value, h.Num)
		},
		indexed: true,
	}
}

func (r *Reader) columnsOf(table string, but ...string) []string {
	names := slices.Collect(scanned(r.rows("SELECT name FROM pragma_table_info(?)", table), (*row).text))
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(but, name) })
}

// rowAspect is an item with its history and names, but without its marks and links.
func (r *Reader) rowAspect(h Handle) aspect {
	own := r.columnsAspect(h, r.columnsOf(h.kind().table, "num", "pinned", "sensitive", "touched"))
	owned := slices.DeleteFunc(slices.Clone(h.kind().owns), func(rows string) bool {
		return !strings.HasSuffix(rows, " = ?") || strings.HasPrefix(rows, "links ")
	})
	columnsIn := func(rows string) (table string, columns []string) {
		table, _, _ = strings.Cut(rows, " ")
		return table, r.columnsOf(table, "num")
	}
	return aspect{
		get: func() string {
			parts := []string{own.get()}
			for _, rows := range owned {
				_, columns := columnsIn(rows)
				parts = append(parts,
					r.text("SELECT json_group_array(json_array("+strings.Join(columns, ", ")+")) FROM "+rows, h.Num))
			}
			return strings.Join(parts, "\n") // JSON has no raw line break
		},
		set: func(w *Writer, value string) {
			parts := strings.Split(value, "\n")
			own.set(w, parts[0])
			for i, saved := range parts[1:min(len(parts), len(owned)+1)] {
				table, columns := columnsIn(owned[i])
				w.exec("DELETE FROM "+owned[i], h.Num)
				w.exec("INSERT INTO "+table+" ("+strings.Join(columns, ", ")+") SELECT "+
					fromJSON("value", len(columns))+" FROM json_each(?)", saved)
			}
		},
		indexed: true,
	}
}

// textAspect saves no text, since the document's revisions hold it. Setting it drops the later ones.
func (r *Reader) textAspect(h Handle) aspect {
	a := r.columnsAspect(h, []string{"revision", "updated", "summary", "folder", "canvas"})
	setColumns := a.set
	a.set = func(w *Writer, value string) {
		number := w.int("SELECT ? ->> 0", value)
		old, err := w.DocumentRevision(h, number)
		if err != nil { // a repair has lost it
			return
		}
		setColumns(w, value)
		w.exec("UPDATE documents SET content = ? WHERE num = ?", old.Content, h.Num)
		w.exec("DELETE FROM revisions WHERE document = ? AND revision >= ?", h.Num, number)
		if w.int("SELECT 1 FROM publications WHERE document = ? AND revision > ?", h.Num, number) != 0 {
			w.Withdraw(h)
			w.exec("UPDATE publications SET revision = ? WHERE document = ?", number, h.Num)
		}
	}
	return a
}

func (r *Reader) originAspect(h Handle) aspect {
	a := r.addedRow("document_origins WHERE document = ?", "json_array(file, hash, assumed)", h.Num)
	remove := a.set
	a.set = func(w *Writer, value string) {
		if value != "" {
			w.exec(`INSERT INTO document_origins (document, file, hash, assumed, deleted) VALUES (?2, `+
				fromJSON("?1", 3)+`, false)
				ON CONFLICT DO UPDATE SET (file, hash, assumed) = (excluded.file, excluded.hash, excluded.assumed)`,
				value, h.Num)
		} else if !w.origin(h).Deleted { // a hidden note must know the file that brings it back
			remove(w, "")
		}
	}
	return a
}

const outsideSuffix = " from outside"

func roleValue(who speaker) string { return who.role + when(who.outside, outsideSuffix) }

func (r *Reader) roleAspect(h Handle) aspect {
	speakerNum := func() uint32 { return r.num("SELECT speaker FROM messages WHERE num = ?", h.Num) }
	return aspect{
		get: func() string { return roleValue(r.speaker(speakerNum())) },
		set: func(w *Writer, value string) {
			old := speakerNum()
			who := w.speaker(old)
			who.role, who.outside = strings.CutSuffix(value, outsideSuffix)
			if num := w.speakerNum(who); num != old {
				w.exec("UPDATE messages SET speaker = ? WHERE num = ?", num, h.Num)
				w.countSpoken(map[uint32]int{old: -1, num: 1})
			}
		},
		indexed: true,
	}
}
