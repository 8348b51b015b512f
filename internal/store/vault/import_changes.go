package vault

// What an import changes is recorded by aspect: a part of an item, or of the vault,
// that can be read and set as one text. The changes to an aspect form a chain. An
// undo takes its import's links out of it, and restores the aspect only if such a
// link was the last, and nothing else has changed the aspect since.

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// The names of aspects. Those that end in a colon go on to say which one.
const (
	aspectColumns   = "columns:" // of the item's row, parted by commas
	aspectRow       = "row"      // the item's row, with those that it owns
	aspectPinned    = "pinned"
	aspectSensitive = "sensitive"
	aspectRole      = "role"
	aspectText      = "text"  // a document's revision
	aspectLink      = "link:" // to the entity of this id
	aspectTombstone = "tombstone:"
	aspectHashKey   = "key:"

	aspectName = aspectColumns + "path,title"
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
			w.exec("UPDATE OR IGNORE "+table+" SET ("+list+") = ("+fromJSON("?1", len(columns))+") WHERE num = ?2", value, h.Num)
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
				parts = append(parts, r.text("SELECT json_group_array(json_array("+strings.Join(columns, ", ")+")) FROM "+rows, h.Num))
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

func (r *Reader) roleAspect(h Handle) aspect {
	speakerNum := func() uint32 { return r.num("SELECT speaker FROM messages WHERE num = ?", h.Num) }
	return aspect{
		get: func() string { return r.speaker(speakerNum()).role },
		set: func(w *Writer, role string) {
			old := speakerNum()
			if who := w.speaker(old); who.role != role {
				who.role = role
				num := w.speakerNum(who)
				w.exec("UPDATE messages SET speaker = ? WHERE num = ?", num, h.Num)
				w.countSpoken(map[uint32]int{old: -1, num: 1})
			}
		},
		indexed: true,
	}
}

// tracking runs change, which may be nil, and records what it does to some aspects of an item. An import
// that leaves an aspect as another import set it joins the chain, so the value stays until both are undone.
func (w *Writer) tracking(h Handle, aspects []string, change func()) {
	const chained = "SELECT 1 FROM import_changes WHERE kind = ? AND item = ? LIMIT 1"
	if w.importNum() == 0 || change == nil && (w.importing.Via.Automatic() || w.int(chained, h.Kind, h.Num) == 0) {
		aspects = nil
	}
	var before []string
	for _, name := range aspects {
		before = append(before, w.aspect(h, name).get())
	}
	if change != nil {
		change()
	}
	for i, name := range aspects {
		w.recordChange(h, name, before[i], w.aspect(h, name).get())
	}
}

func (w *Writer) recordChange(h Handle, aspect, before, after string) {
	var last, by uint32
	var left string
	for row := range w.rows(`SELECT num, import, after FROM import_changes WHERE (kind, item, aspect) = (?, ?, ?)
		ORDER BY num DESC LIMIT 1`, h.Kind, h.Num, aspect) {
		last, by, left = row.num(), row.num(), row.text()
	}
	switch continues := last != 0 && left == before; {
	case continues && by == w.importNum():
		w.exec("UPDATE import_changes SET after = ? WHERE num = ?", after, last)
	case before != after || continues && !w.importing.Via.Automatic():
		w.exec("INSERT INTO import_changes (import, kind, item, aspect, before, after) VALUES (?, ?, ?, ?, ?, ?)",
			w.importNum(), h.Kind, h.Num, aspect, before, after)
	}
}

// noteMarked is told of each change of marks. One that no import made outlasts any undo.
func (w *Writer) noteMarked(change MarkChange, items []Handle) {
	if w.importing != nil || w.int("SELECT 1 FROM import_changes LIMIT 1") == 0 {
		return
	}
	for _, h := range items {
		w.exec("DELETE FROM import_changes WHERE kind = ? AND item = ? AND aspect IN (?, ?)", h.Kind, h.Num,
			when(change.Pinned != nil, aspectPinned), when(change.Sensitive != nil, aspectSensitive))
	}
}

// dropSavedTitles destroys the earlier titles and projects of a conversation that an undo would restore.
func (w *Writer) dropSavedTitles(h Handle) {
	w.exec("DELETE FROM import_changes WHERE kind = ? AND item = ? AND aspect LIKE ?", h.Kind, h.Num, aspectColumns+"%")
}

// mergedAspects returns the aspects of an item that merging a record into it may change.
func mergedAspects(kind memory.Kind) []string {
	changed := map[memory.Kind][]string{
		memory.KindMessage:      {},
		memory.KindConversation: {aspectColumns + "title", aspectColumns + "project"},
		memory.KindDocument:     {aspectText, aspectName},
		memory.KindEntity:       {aspectRow, aspectColumns + "touched"},
		memory.KindAttachment:   {aspectColumns + "message"},
	}
	aspects, listed := changed[kind]
	if !listed {
		aspects = []string{aspectRow}
	}
	return append(aspects, aspectPinned, aspectSensitive)
}

// reindexing runs change, which rewrites items' rows, and brings the index up to date for all at once.
// It must leave a message's words alone, since its vectors are kept.
func (w *Writer) reindexing(items []Handle, change func()) {
	for k, nums := range byKind(items) {
		if k.Name == memory.KindMessage {
			w.removeFromIndex(k, nums)
		} else {
			w.unindexAll(k, nums)
		}
	}
	change()
	var conversations []uint32
	for k, nums := range byKind(items) {
		if w.indexAll(k, nums, k.Name != memory.KindMessage); k.Name != memory.KindMessage {
			continue
		}
		for _, num := range nums {
			w.exec("DELETE FROM postdated WHERE message = ?", num)
			w.exec("INSERT INTO postdated SELECT num FROM messages WHERE num = ? AND time > ?", num, w.Now.Add(clockSkew))
		}
		conversations = w.conversationsOf(nums)
	}
	w.recountConversations(conversations)
}
