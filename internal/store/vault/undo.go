package vault

import (
	"context"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// undoParts take back what an import stored outside the items, given its number.
var undoParts = []func(w *Writer, imp uint32){(*Writer).undoHealth}

// Undoing says what the undo of an import does.
type Undoing struct {
	Import memory.Import
	// Removed counts the items that the import alone brought, and the facts that rest on those alone.
	Removed map[memory.Kind]int
	// Kept counts its items that stay: another import also brought them, they
	// were there before, or they have been edited since.
	Kept int
	// Restored counts the items that become what they were before the import.
	Restored int
	// Scrubbed is as in [Forgetting].
	Scrubbed bool

	family   []uint32
	going    []Handle
	restores []change
	// passes holds the changes that take over an earlier state from one that is undone.
	passes []change
}

// change is a row of import_changes.
type change struct {
	num, imp              uint32
	item                  Handle
	aspect, before, after string
}

// PlanUndo says what [Vault.Undo] would do.
func (r *Reader) PlanUndo(id string) (Undoing, error) {
	if r.viewer.Audience != memory.AudienceOwner {
		return Undoing{}, errOwnersImports
	}
	num := r.importNamed(strings.ToLower(strings.TrimSpace(id)))
	if num == 0 {
		return Undoing{}, memory.Errorf(memory.NotFound, "no import has that id; `mycelium imports` lists them")
	}
	u := Undoing{Import: *r.importRecord(num), Removed: map[memory.Kind]int{}, family: r.importFamily(num)}
	for _, k := range kinds {
		masks := map[uint32]uint32{}
		for row := range r.rows(`SELECT block, mask FROM import_items
			WHERE kind = ? AND import IN (SELECT value FROM json_each(?))`, k.Name, toJSON(u.family)) {
			block := row.num()
			masks[block] |= row.num()
		}
		for block, mask := range masks {
			others := r.claimsOn(k.Name, block, u.family)
			u.Kept += len(handlesIn(k.Name, block, mask&others))
			if alone := handlesIn(k.Name, block, mask&^others); len(alone) > 0 {
				u.going, u.Removed[k.Name] = append(u.going, alone...), u.Removed[k.Name]+len(alone)
			}
		}
	}
	for _, fact := range r.FactsRestingOn(u.going) {
		u.going, u.Removed[fact.Kind] = append(u.going, fact), u.Removed[fact.Kind]+1
	}
	r.planRestores(&u)
	return u, nil
}

// planRestores walks each chain of changes in which the import has a link.
func (r *Reader) planRestores(u *Undoing) {
	going, restored := map[Handle]bool{}, map[Handle]bool{}
	for _, h := range u.going {
		going[h] = true
	}
	var undone *change // the link before this one, if it is the import's
	end := func() {
		if c := undone; c != nil && c.before != c.after && !going[c.item] &&
			r.aspect(c.item, c.aspect).get() == c.after {
			u.restores, restored[c.item] = append(u.restores, *c), true
		}
		undone = nil
	}
	for row := range r.rows(`SELECT num, import, kind, item, aspect, before, after FROM import_changes
		WHERE (kind, item, aspect) IN (SELECT kind, item, aspect FROM import_changes
			WHERE import IN (SELECT value FROM json_each(?))) ORDER BY kind, item, aspect, num`, toJSON(u.family)) {
		c := change{
			row.num(), row.num(), Handle{memory.Kind(row.text()), row.num()}, row.text(), row.text(), row.text(),
		}
		if undone != nil && (undone.item != c.item || undone.aspect != c.aspect) {
			end()
		}
		if undone != nil && undone.after == c.before {
			c.before = undone.before
			u.passes = append(u.passes, c)
		}
		if undone = nil; slices.Contains(u.family, c.imp) {
			undone = &c
		}
	}
	end()
	for h := range restored {
		if h != theVault {
			u.Restored++
		}
	}
}

// Undo removes what an import alone brought, restores what it changed, and deletes
// its record. Later edits, marks and forgets stand. It leaves no tombstone.
func (v *Vault) Undo(ctx context.Context, viewer memory.Viewer, id string) (u Undoing, err error) {
	err = v.Write(ctx, viewer, func(w *Writer) (err error) {
		if u, err = w.PlanUndo(id); err != nil {
			return err
		}
		w.beginImporting(&ImportRun{}, 0)
		for _, c := range u.passes {
			w.exec("UPDATE import_changes SET before = ? WHERE num = ?", c.before, c.num)
		}
		for _, h := range u.going {
			w.keepOutItem(h)
			w.holdMarks(h)
		}
		w.keepTracesOfChats(u.going)
		w.restore(u.restores)
		w.destroy(u.going)
		for _, num := range u.family {
			for _, undo := range undoParts {
				undo(w, num)
			}
			w.deleteImport(num)
		}
		w.exec("UPDATE vault SET forgets = forgets + 1") // old pages hold what was replaced
		return nil
	})
	if err != nil {
		return Undoing{}, err
	}
	u.Scrubbed = v.scrub(context.WithoutCancel(ctx), scrubPatience)
	return u, nil
}

func (w *Writer) restore(changes []change) {
	var rewritten []Handle
	for _, c := range changes {
		if c.item != theVault && w.aspect(c.item, c.aspect).indexed {
			rewritten = append(rewritten, c.item)
			if c.item.Kind != memory.KindMessage { // it stays, and is held back by aspect
				w.keepOutItem(c.item)
			}
		}
	}
	set := func(indexed bool) {
		for _, c := range changes {
			if a := w.aspect(c.item, c.aspect); a.indexed == indexed {
				if a.set(w, c.before); indexed {
					w.keepOut(w.changeKey(c.item, c.aspect))
				}
			}
		}
	}
	w.reindexing(rewritten, func() { set(true) })
	set(false)
	w.inheritFromSources(rewritten)
}

// changeKey stands, among what was undone, for any change to an aspect.
func (r *Reader) changeKey(h Handle, aspect string) string {
	return "change:" + string(h.Kind) + ":" + r.keyOf(h) + ":" + aspect
}

// keepOutItem keeps automatic imports from bringing an item again as it is now.
func (w *Writer) keepOutItem(h Handle) {
	if k := h.kind(); k.undoneKeys != nil {
		for _, key := range k.undoneKeys(&w.Reader, h) {
			w.keepOut(key)
		}
	}
}

// keepOut records that the undo under way removed what key stands for.
func (w *Writer) keepOut(key string) { w.saveUndone(key, memory.Marks{}) }

func (w *Writer) saveUndone(key string, marks memory.Marks) {
	w.exec("INSERT OR REPLACE INTO undone (hash, pinned, sensitive) VALUES (?, ?, ?)",
		w.undoneHash(key), marks.Pinned, marks.Sensitive)
}

// The table undone holds the first bytes of hashes that are made as tombstones of this kind are.
const (
	kindUndone     = "undone"
	undoneHashSize = 16
)

func (w *Writer) undoneHash(key string) []byte { return w.importing.undoneHash(key)[:undoneHashSize] }

// keptOut reports whether the import under way must leave out what key stands for. An
// import that was asked for may bring it, and so ends the undo's hold on it.
func (w *Writer) keptOut(key string) bool {
	if w.importNum() == 0 || !w.importing.hasUndone {
		return false
	}
	if w.importing.Via.Automatic() {
		return w.int("SELECT 1 FROM undone WHERE hash = ?", w.undoneHash(key)) != 0
	}
	w.release(key)
	return false
}

// release ends an undo's hold on what keys stand for.
func (w *Writer) release(keys ...string) {
	for _, key := range keys {
		w.exec("DELETE FROM undone WHERE hash = ?", w.undoneHash(key))
	}
}

// undoneMessage stands, after an undo, for the message of an id or a [Fingerprint].
func undoneMessage(key string) string { return "message:" + key }

// keepTracesOfChats leaves what recognises, under another name, the chats of messages that an undo removes.
func (w *Writer) keepTracesOfChats(going []Handle) {
	var messages []uint32
	for _, h := range going {
		if h.Kind == memory.KindMessage {
			messages = append(messages, h.Num)
		}
	}
	for _, num := range w.conversationsOf(messages) {
		for _, key := range w.chatKeys(Handle{memory.KindConversation, num}) {
			w.keepOut(undoneMessage(key))
		}
	}
}

// UndoneMessages returns a test for the id of a message that an undo removed, or the [Fingerprint],
// without a conversation, of one at either end of its chat. It returns nil if nothing was undone.
func (r *Reader) UndoneMessages() func(key string) bool {
	if r.int("SELECT 1 FROM undone LIMIT 1") == 0 {
		return nil
	}
	hash := r.tombstoneHash(kindUndone)
	return func(key string) bool {
		return r.int("SELECT 1 FROM undone WHERE hash = ?", hash(undoneMessage(key))[:undoneHashSize]) != 0
	}
}

func marksKey(kind memory.Kind, key string) string { return "marks:" + string(kind) + ":" + key }

// marksKeys returns the keys under which an undo holds an item's marks.
func (r *Reader) marksKeys(h Handle) []string {
	key := r.keyOf(h)
	keys := []string{marksKey(h.Kind, key)}
	if h.Kind == memory.KindMessage && strings.HasPrefix(key, memory.SourceWhatsApp+"-") { // a rename changes its id
		m := r.messageRow(h)
		keys = append(keys, marksKey(h.Kind, Fingerprint("", m.Time, m.Content)))
	}
	return keys
}

// holdMarks keeps the marks of an item that an undo removes, for the day it is imported again.
func (w *Writer) holdMarks(h Handle) {
	marks := w.Marks(h)
	if marks.Sensitive = marks.Sensitive && w.sensitivity(h)&ownMark != 0; marks != (memory.Marks{}) {
		for _, key := range w.marksKeys(h) {
			w.saveUndone(key, marks)
		}
	}
}

func (r *Reader) holdsMarks() bool {
	return r.int("SELECT 1 FROM undone WHERE pinned OR sensitive LIMIT 1") != 0
}

func (w *Writer) restoreUndoneMarks(added []Handle) {
	if w.holdsMarks() {
		for _, h := range added {
			w.takeHeldMarks(h, w.marksKeys(h))
		}
	}
}

// restoreFormerMarks gives a new message the marks that it had when it was read in another way.
func (w *Writer) restoreFormerMarks(m *memory.Message) {
	var keys []string
	for _, id := range m.Former.IDs() {
		keys = append(keys, marksKey(memory.KindMessage, id))
	}
	for _, at := range m.Former.UndoneTimes {
		keys = append(keys, marksKey(memory.KindMessage, Fingerprint("", at, m.Content)))
	}
	if h, exists := w.stored(memory.KindMessage, m.ID); exists {
		w.takeHeldMarks(h, keys)
	}
}

func (w *Writer) takeHeldMarks(h Handle, keys []string) {
	const take = "DELETE FROM undone WHERE hash = ? RETURNING pinned, sensitive"
	for _, key := range keys {
		for _, marks := range slices.Collect(scanned(w.rows(take, w.undoneHash(key)), func(row *row) memory.Marks {
			return memory.Marks{Pinned: row.bool(), Sensitive: row.bool()}
		})) {
			w.addMarks(h, marks)
		}
	}
}
