package vault

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"mycelium/internal/memory"
)

// Handle points at one stored item that the viewer may see. It is valid only in
// the transaction that gave it.
type Handle struct {
	Kind memory.Kind
	Num  uint32
}

func (h Handle) kind() *Kind { return KindOf(h.Kind) }

// Find returns the item that a caller means by ref, in any spelling of its id.
// Naming a sensitive item is asking for it.
func (r *Reader) Find(ref memory.Ref) (Handle, error) {
	k := KindOf(ref.Kind)
	if k == nil {
		return Handle{}, memory.Errorf(memory.Invalid,
			"%.40q is not a kind of item; give the first half of a ref", ref.Kind)
	}
	for _, key := range k.keysOf(ref) {
		if h, ok := r.Lookup(ref.Kind, key); ok {
			return h, nil
		}
	}
	if k.byName != nil {
		for _, name := range ref.Spellings() {
			if h, err := k.byName(r, name); memory.CodeOf(err) != memory.NotFound {
				return h, err
			}
		}
	}
	// The limit cannot be checked first, since a ref's spelling is longer than its id.
	for part := range strings.SplitSeq(ref.ID, "/") {
		if err := memory.CheckName("id", part); err != nil {
			return Handle{}, err
		}
	}
	return Handle{}, k.notFound()
}

// Lookup is [Reader.Find] for exactly this key, such as a document's path.
func (r *Reader) Lookup(kind memory.Kind, key string) (Handle, bool) {
	h, stored := r.stored(kind, key)
	return h, stored && r.reaches(h)
}

// Exactly is [Reader.Find] for a ref that the vault gave, and no person typed.
func (r *Reader) Exactly(ref memory.Ref) (Handle, bool) { return r.Lookup(ref.Kind, exactKey(ref)) }

// stored returns the row with this key, whoever may see it.
func (r *Reader) stored(kind memory.Kind, key string) (Handle, bool) {
	k := KindOf(kind)
	num := r.num("SELECT num FROM "+k.table+" WHERE "+k.key+" = ?", key)
	return Handle{kind, num}, num != 0
}

// toChange is [Reader.Lookup] for a write, which must not mistake a hidden item for none.
func (w *Writer) toChange(kind memory.Kind, key string) (h Handle, exists bool, err error) {
	if h, exists = w.stored(kind, key); exists && !w.reaches(h) {
		err = errOutOfReach
	}
	return h, exists, err
}

func (k *Kind) notFound() error {
	return memory.Errorf(memory.NotFound, "%s not found: none has that %s", k.Name, k.lookupHint)
}

func (k *Kind) keysOf(ref memory.Ref) []string {
	if k.keys != nil {
		return k.keys(ref)
	}
	return ref.Spellings()
}

// exactKey returns the value of the key column for a ref that no person typed.
func exactKey(ref memory.Ref) string {
	if k := KindOf(ref.Kind); k != nil && k.keys != nil && len(k.keys(ref)) > 0 {
		return k.keys(ref)[0]
	}
	return ref.ID
}

func (r *Reader) keyOf(h Handle) (key string) {
	r.load(h, []column{{h.kind().key, &key}})
	return key
}

// fold gives the spelling under which names that differ only in case are equal.
func fold(name string) string {
	return cases.Fold().String(norm.NFC.String(strings.TrimSpace(name)))
}

// Ref returns the ref of an item.
func (r *Reader) Ref(h Handle) memory.Ref {
	if k := h.kind(); k.keys != nil { // its key is not spelled as its id is
		return k.show(r, h).Ref
	}
	return memory.Ref{Kind: h.Kind, ID: r.keyOf(h)}
}

// Stored returns how many items of a kind the vault holds, whoever may see them.
// It is for ranking and bookkeeping; a reply gives [Reader.Count].
func (r *Reader) Stored(kind memory.Kind) int {
	if kind == memory.KindMessage { // counting their rows would take long
		return r.int("SELECT sum(messages) FROM speakers")
	}
	return r.int("SELECT count(*) FROM " + KindOf(kind).table + " t WHERE " + KindOf(kind).where())
}

// Item returns an item as listings show it, with credentials masked.
func (r *Reader) Item(h Handle) memory.Item { return r.maskedItem(h, h.kind().show(r, h)) }

func (r *Reader) maskedItem(h Handle, item memory.Item) memory.Item {
	item.Title, item.Summary = r.masked(item.Title), r.masked(item.Summary)
	item.Text = r.maskedNamed(r.nameOfText(h), item.Text)
	for i, note := range item.Notes {
		item.Notes[i] = r.masked(note)
	}
	return item
}

// nameOfText returns what an item's text is the value of, if anything.
func (r *Reader) nameOfText(h Handle) (name string) {
	if k := h.kind(); k.valueOf != "" {
		r.load(h, []column{{k.valueOf, &name}})
	}
	return name
}

// Listing returns items as a listing.
func (r *Reader) Listing(items []Handle) memory.Listing { return memory.ListOf(items, r.Item) }

// DetailOptions choose what [Reader.Detail] shows.
type DetailOptions struct {
	Around   int // how many neighbours on each side of a message
	Revision int // of a document; 0 for the current one
}

// Detail returns an item in full. Text that a caller may edit and save back is
// given by [Reader.ForEditing]; a message's is masked.
func (r *Reader) Detail(h Handle, options DetailOptions) (d memory.Detail, err error) {
	k := h.kind()
	d = memory.Detail{Item: k.show(r, h), Entities: r.Listing(r.LinkedEntities(h))}
	if k.detail != nil {
		err = k.detail(r, h, options, &d)
	}
	if !r.mayEdit() {
		d.Item = r.maskedItem(h, d.Item)
	}
	for i, remark := range d.Remarks {
		d.Remarks[i] = r.ForEditing(remark)
	}
	return d, err
}

// Pinned returns the pinned items of a kind, newest first.
func (r *Reader) Pinned(kind memory.Kind) []Handle {
	return r.list(kind, "pinned AND "+cmp.Or(KindOf(kind).listed, "true")+" ORDER BY "+KindOf(kind).time+
		" DESC, num DESC")
}

// handles returns the items whose numbers a query selects, whoever may see them.
func (r *Reader) handles(kind memory.Kind, query string, args ...any) []Handle {
	return slices.Collect(scanned(r.rows(query, args...), func(row *row) Handle { return Handle{kind, row.num()} }))
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// labelled returns a value after its label, or nothing for an empty value.
func labelled(label, value string) string { return when(value != "", label+value) }
