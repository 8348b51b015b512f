package vault

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"mycelium/internal/memory"
)

// table says where the items of one kind live.
type table struct {
	name   string
	key    string // the column that callers know an item by
	time   string // the column that search dates it by
	corpus byte   // of its search index; 0 if it is not searched, marked or linked
	finder string // the tool that shows its refs
}

var tables = map[memory.Kind]table{
	memory.KindMessage:    {"messages", "id", "time", 'm', "searchMindscape"},
	memory.KindDocument:   {"documents", "path", "updated", 'd', "listDocuments"},
	memory.KindFact:       {"facts", "folded", "since", 'f', `searchMindscape with scope "facts"`},
	memory.KindEntity:     {"entities", "id", "created", 'e', `searchMindscape with scope "entities"`},
	memory.KindTask:       {"tasks", "id", "", 0, "listTasks"},
	memory.KindMindFile:   {"mind_files", "name", "", 0, "readMindFile"},
	memory.KindAttachment: {"attachments", "id", "", 0, "searchMindscape, if it was uploaded as a message"},
}

// Handle points at one stored item. It is valid only in the transaction that
// gave it.
type Handle struct {
	Kind memory.Kind
	Num  uint32
}

// Find returns the item that a caller means by ref: in either spelling of its
// id, or an entity by its name or alias.
func (r *Reader) Find(ref memory.Ref) (Handle, error) {
	for _, key := range keysOf(ref) {
		if h, ok := r.lookup(ref.Kind, key); ok {
			return h, nil
		}
	}
	if ref.Kind == memory.KindEntity {
		for _, name := range ref.Spellings() {
			if h, err := r.EntityNamed(name, ""); memory.CodeOf(err) != memory.NotFound {
				return h, err
			}
		}
	}
	return Handle{}, notFound(ref.Kind)
}

// lookup returns the item with exactly this key.
func (r *Reader) lookup(kind memory.Kind, key string) (Handle, bool) {
	t := tables[kind]
	num := r.num("SELECT num FROM "+t.name+" WHERE "+t.key+" = ?", key)
	return Handle{kind, num}, num != 0
}

func notFound(kind memory.Kind) error {
	what := "id"
	switch kind {
	case memory.KindDocument:
		what = "path"
	case memory.KindFact:
		what = "id (CATEGORY/KEY)"
	case memory.KindEntity:
		what = "id, name or alias"
	}
	return memory.Errorf(memory.NotFound, "%s not found: none has that %s; look it up with %s", kind, what, tables[kind].finder)
}

// keysOf returns the values of the key column that ref may mean.
func keysOf(ref memory.Ref) []string {
	if ref.Kind != memory.KindFact {
		return ref.Spellings()
	}
	var keys []string
	for _, pair := range ref.FactSpellings() {
		keys = append(keys, factKey(pair[0], pair[1]))
	}
	return keys
}

// fold gives the spelling under which names that differ only in case are equal.
func fold(name string) string {
	return cases.Fold().String(norm.NFC.String(strings.TrimSpace(name)))
}

// Ref returns the ref of an item.
func (r *Reader) Ref(h Handle) memory.Ref {
	if h.Kind == memory.KindFact {
		f := r.Fact(h)
		return f.Ref()
	}
	return memory.Ref{Kind: h.Kind, ID: r.keyOf(h)}
}

func (r *Reader) keyOf(h Handle) string {
	t := tables[h.Kind]
	key, _ := first(scanned(r.rows("SELECT "+t.key+" FROM "+t.name+" WHERE num = ?", h.Num), (*row).text))
	return key
}

// Marks returns the marks of a message, document, fact or entity.
func (r *Reader) Marks(h Handle) memory.Marks {
	marks, _ := first(scanned(r.rows("SELECT pinned, sensitive FROM "+tables[h.Kind].name+" WHERE num = ?", h.Num), (*row).marks))
	return marks
}

// MarkChange sets the marks that are not nil, and leaves the others.
type MarkChange struct{ Pinned, Sensitive *bool }

// Mark changes the marks of a message, document, fact or entity, and returns
// them. A document that becomes sensitive is withdrawn from the public server.
func (w *Writer) Mark(h Handle, change MarkChange) memory.Marks {
	old := w.Marks(h)
	marks := old
	if change.Pinned != nil {
		marks.Pinned = *change.Pinned
	}
	if change.Sensitive != nil {
		marks.Sensitive = *change.Sensitive
	}
	if marks != old {
		w.exec("UPDATE "+tables[h.Kind].name+" SET pinned = ?, sensitive = ? WHERE num = ?", marks.Pinned, marks.Sensitive, h.Num)
	}
	if marks.Sensitive != old.Sensitive {
		w.fail(w.vault.indexes[h.Kind].SetSensitive(w.store(), []uint32{h.Num}, marks.Sensitive))
	}
	if old.Sensitive && !marks.Sensitive { // it may have been kept from an outside embedder
		w.Requeue(h)
	}
	if h.Kind == memory.KindMessage && marks.Sensitive && !old.Sensitive {
		w.hideFromMap(h)
	}
	if h.Kind == memory.KindDocument && marks.Sensitive {
		w.Withdraw(h)
	}
	return marks
}

// Count returns how many items of a kind the vault holds.
func (r *Reader) Count(kind memory.Kind) int {
	switch kind {
	case memory.KindMessage:
		return r.int("SELECT sum(messages) FROM speakers")
	case memory.KindMindFile:
		return r.int("SELECT count(*) FROM mind_files WHERE snapshot_of = ''")
	case memory.KindAttachment:
		return r.int("SELECT count(size) FROM attachments")
	}
	return r.int("SELECT count(*) FROM " + tables[kind].name)
}

// must returns the first value of seq. A handle that leads nowhere means that
// the index or a link disagrees with the content.
func must[T any](r *Reader, seq func(func(T) bool)) T {
	value, ok := first(seq)
	if !ok {
		r.fail(memory.Errorf(memory.Damaged, "the vault is damaged: its index or a link names an item that is not there; run `mycelium check`"))
	}
	return value
}
