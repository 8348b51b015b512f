package vault

import (
	"context"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

// Retractions is what the owner of a vault has taken back: all that restoring
// an older backup must not undo.
type Retractions struct {
	// Partial is set if damage hid some of them.
	Partial bool

	keys       [][]byte
	tombstones []memory.Tombstone
	sensitive  []memory.Ref // with the values of key columns as ids
	inheriting []string     // the keys of the facts that are sensitive by a source
	// sensitiveTexts holds the hashes of sensitive notes, which may have had other paths.
	sensitiveTexts []string
	// heldMarks holds the hashes that stand for sensitive items which an undo has removed.
	heldMarks map[string]bool
	// entities holds the ids of all entities, and sensitiveNames the names and aliases of sensitive ones.
	// One that the backup has beside these may have been merged into one of them.
	entities, sensitiveNames map[string]bool
	pages                    map[string]memory.Publication
}

// ReadRetractions reads what it can from a vault of any format, however damaged.
func ReadRetractions(ctx context.Context, file *sealedfs.File) *Retractions {
	file.AllowCut()
	from := newPool(file, 1, readerCacheKiB)
	defer func() { _ = from.close() }() // it was only read, and may well fail to checkpoint
	found := &Retractions{
		heldMarks: map[string]bool{}, entities: map[string]bool{}, sensitiveNames: map[string]bool{},
		pages: map[string]memory.Publication{},
	}
	// read gives the rows of a query, if the vault's format has that column of that table.
	read := func(table, column, query string, use func(*row)) {
		found.Partial = from.transact(ctx, "BEGIN", func(t *tx) error {
			if t.int("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", table, column) != 0 {
				for row := range t.rows(query) {
					use(row)
				}
			}
			return nil
		}) != nil || found.Partial
	}
	read("tombstone_keys", "key", selectTombstoneKeys, func(row *row) { found.keys = append(found.keys, row.bytes()) })
	read("tombstones", "hash", "SELECT hash, kind, time FROM tombstones", func(row *row) {
		t := memory.Tombstone{Hash: row.bytes(), Kind: memory.Kind(row.text()), Time: row.time(time.UTC)}
		found.tombstones = append(found.tombstones, t)
	})
	for _, k := range kinds {
		read(k.table, "sensitive", "SELECT "+k.key+" FROM "+k.table+" WHERE sensitive AND sensitive & 1",
			func(row *row) {
				found.sensitive = append(found.sensitive, memory.Ref{Kind: k.Name, ID: row.text()})
			})
	}
	read("facts", "sensitive", "SELECT folded FROM facts WHERE sensitive = 2", func(row *row) {
		found.inheriting = append(found.inheriting, row.text())
	})
	read("document_origins", "hash", `SELECT hash FROM document_origins CROSS JOIN documents ON num = document
		WHERE sensitive AND sensitive & 1 AND content != ''`, func(row *row) {
		found.sensitiveTexts = append(found.sensitiveTexts, row.text())
	})
	into := func(set map[string]bool) func(*row) { return func(row *row) { set[string(row.bytes())] = true } }
	read("undone", "hash", "SELECT hash FROM undone WHERE sensitive", into(found.heldMarks))
	read("entities", "id", "SELECT id FROM entities", into(found.entities))
	read("entity_names", "folded", "SELECT folded FROM entity_names JOIN entities ON num = entity WHERE sensitive",
		into(found.sensitiveNames))
	const published = " FROM publications p JOIN documents d ON d.num = p.document"
	read("publications", "slug", "SELECT path, visibility, d.revision, token"+published+
		" LEFT JOIN share_links s ON s.document = p.document", func(row *row) {
		path := row.text()
		p := memory.Publication{Visibility: memory.Visibility(row.text()), Revision: row.int()}
		p.Links = append(found.pages[path].Links, memory.ShareLink{Token: row.text()})
		found.pages[path] = p
	})
	read("publications", "revision", "SELECT path, p.revision"+published, func(row *row) {
		path := row.text()
		if p, known := found.pages[path]; known {
			p.Revision = row.int()
			found.pages[path] = p
		}
	})
	return found
}

// CarriedOver counts what [Vault.CarryOver] changed.
type CarriedOver struct{ Forgotten, Marked, Withdrawn int }

// CarryOver repeats in a restored vault the retractions of the one that it
// replaces. withForgotten leaves out the forgets.
func (v *Vault) CarryOver(ctx context.Context, from *Retractions, withForgotten bool) (done CarriedOver, err error) {
	err = v.Write(ctx, memory.Owner, func(w *Writer) error {
		if withForgotten {
			done.Withdrawn = w.withdrawForgotten(from)
		} else {
			done.Forgotten = w.carryForgets(from)
		}
		done.Withdrawn += w.carryWithdrawals(from.pages)
		var unmarked []Handle
		for _, ref := range from.sensitive {
			if h, exists := w.stored(ref.Kind, exactKey(ref)); exists && w.sensitivity(h)&ownMark == 0 {
				unmarked = append(unmarked, h)
			}
		}
		for _, h := range w.sensitiveByOtherKeys(from) {
			if w.sensitivity(h)&ownMark == 0 && !slices.Contains(unmarked, h) {
				unmarked = append(unmarked, h)
			}
		}
		done.Marked = len(unmarked)
		w.Mark(MarkChange{Sensitive: new(true)}, unmarked...)
		for _, key := range from.inheriting { // the backup may be older than the source
			if h, exists := w.stored(memory.KindFact, key); exists && w.sensitivity(h) == 0 {
				w.Mark(MarkChange{Sensitive: new(true)}, h)
				done.Marked++
			}
		}
		return nil
	})
	return done, err
}

// sensitiveByOtherKeys returns the items that were sensitive in the other vault, but are no longer
// there under their own keys: notes that were renamed, entities that were merged, and what was undone.
func (r *Reader) sensitiveByOtherKeys(from *Retractions) []Handle {
	items := r.handles(memory.KindDocument, `SELECT document FROM document_origins
		WHERE hash IN (SELECT value FROM json_each(?))`, toJSON(from.sensitiveTexts))
	for _, h := range r.handles(memory.KindEntity, "SELECT num FROM entities") {
		if name, merged := r.mergedName(from, h); merged && from.sensitiveNames[name] {
			items = append(items, h)
		}
	}
	for i := 0; i < len(from.keys) && len(from.heldMarks) > 0; i++ {
		hash := keyedHash(from.keys[i], kindUndone)
		isHeld := func(key string) bool { return from.heldMarks[string(hash(key)[:undoneHashSize])] }
		for _, k := range kinds {
			for _, h := range r.handles(k.Name, "SELECT num FROM "+k.table) {
				if slices.ContainsFunc(r.marksKeys(h), isHeld) {
					items = append(items, h)
				}
			}
		}
	}
	return items
}

// mergedName returns the folded name of an entity that the other vault lacks. A merge left it there as an alias.
func (r *Reader) mergedName(from *Retractions, h Handle) (name string, merged bool) {
	if h.Kind != memory.KindEntity || from.entities[r.keyOf(h)] {
		return "", false
	}
	return fold(r.Entity(h).Name), true
}

// carryForgets destroys what the tombstones that this vault lacks stand for. One
// that it has already may stand for an item that was then saved again.
func (w *Writer) carryForgets(from *Retractions) (forgotten int) {
	later := map[memory.Kind]map[string]bool{}
	for _, t := range from.tombstones {
		if w.int("SELECT 1 FROM tombstones WHERE hash = ? AND time >= ?", []byte(t.Hash), t.Time) == 0 {
			if later[t.Kind] == nil {
				later[t.Kind] = map[string]bool{}
			}
			later[t.Kind][string(t.Hash)] = true
			w.exec("INSERT OR REPLACE"+insertTombstone, []byte(t.Hash), t.Kind, t.Time)
		}
	}
	var gone []Handle
	for _, key := range from.keys {
		if len(later) > 0 {
			w.exec(addTombstoneKey, key)
		}
		for _, k := range kindsWith(func(k *Kind) bool { return later[k.Name] != nil }) {
			hash := keyedHash(key, k.Name)
			wasForgotten := func(id string) bool { return later[k.Name][string(hash(id))] }
			for _, h := range w.handles(k.Name, "SELECT num FROM "+k.table) {
				name, merged := w.mergedName(from, h)
				if slices.ContainsFunc(w.ownKeys(h), wasForgotten) || merged && wasForgotten(name) {
					gone = append(gone, h)
				} else if k.Name == memory.KindConversation &&
					wasForgotten(titleKey(w.keyOf(h), w.conversationRow(h).Title)) {
					w.ForgetTitle(h)
				}
			}
		}
	}
	gone = append(gone, w.Companions(gone)...)
	gone = append(gone, w.FactsRestingOn(gone)...)
	w.destroy(gone)
	if later[memory.KindHealth] != nil {
		return len(gone) + w.dropForgottenHealth()
	}
	return len(gone)
}

// withdrawForgotten takes down the pages of documents that come back from being
// forgotten, since forgetting them had ended their pages too. It counts them.
func (w *Writer) withdrawForgotten(from *Retractions) (withdrawn int) {
	forgotten := map[string]bool{}
	for _, t := range from.tombstones {
		forgotten[string(t.Hash)] = t.Kind == memory.KindDocument
	}
	const open = "SELECT document FROM publications WHERE visibility != ?"
	for _, h := range w.handles(memory.KindDocument, open, string(memory.Private)) {
		path := w.keyOf(h)
		if _, savedAgain := from.pages[path]; !savedAgain && slices.ContainsFunc(from.keys, func(key []byte) bool {
			return forgotten[string(keyedHash(key, h.Kind)(path))]
		}) {
			w.Withdraw(h)
			withdrawn++
		}
	}
	return withdrawn
}

const addTombstoneKey = "INSERT OR IGNORE INTO tombstone_keys (key) SELECT ?1 FROM vault WHERE tombstone_key != ?1"

// ownKeys returns the keys that stand for this item and no other.
func (r *Reader) ownKeys(h Handle) []string {
	switch h.Kind {
	case memory.KindFact:
		f := r.Fact(h)
		return []string{factKey(f.Category, f.Key), factKeyAsSpelled(f.Category, f.Key)}
	case memory.KindDocument: // a note may have been renamed, and then forgotten
		return append(r.noteKeys(h), r.keyOf(h))
	default:
		return []string{r.keyOf(h)}
	}
}

// carryWithdrawals takes down each page and link that was not open in the other
// vault, or that showed another revision there. It counts their documents.
func (w *Writer) carryWithdrawals(pages map[string]memory.Publication) (withdrawn int) {
	for path, there := range pages {
		h, exists := w.stored(memory.KindDocument, path)
		here := w.Publication(h)
		if !exists || here.Visibility == memory.Private {
			continue
		}
		changed := there.Visibility == memory.Private || there.Revision != here.Revision
		if changed {
			w.Withdraw(h)
		} else if changed = here.Visibility == memory.Public && there.Visibility != memory.Public; changed {
			w.exec("UPDATE publications SET visibility = ? WHERE document = ?", string(memory.ByLink), h.Num)
		}
		for _, link := range here.Links {
			if !slices.ContainsFunc(there.Links, func(l memory.ShareLink) bool { return l.Token == link.Token }) {
				changed = w.EndShareLink(h, link.Token) || changed
			}
		}
		if changed {
			withdrawn++
		}
	}
	return withdrawn
}
