package vault

// What an import changes is recorded by aspect: a part of an item, or of the vault,
// that can be read and set as one text. The changes to an aspect form a chain. An
// undo takes its import's links out of it, and restores the aspect only if such a
// link was the last, and nothing else has changed the aspect since.

import (
	"slices"

	"mycelium/internal/memory"
)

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

// savedTitles selects the earlier titles of a conversation that an undo would restore.
const savedTitles = "SELECT before ->> 0 FROM import_changes WHERE (kind, item, aspect) = ('conversation', ?, '" +
	aspectTitle + "')"

// dropSavedTitles destroys the earlier titles and projects of a conversation that an undo would restore.
func (w *Writer) dropSavedTitles(h Handle) {
	w.exec("DELETE FROM import_changes WHERE kind = ? AND item = ? AND aspect LIKE ?", h.Kind, h.Num, aspectColumns+"%")
}

// mergedAspects returns the aspects of an item that merging a record into it may change.
func mergedAspects(kind memory.Kind) []string {
	changed := map[memory.Kind][]string{
		memory.KindMessage:      {},
		memory.KindConversation: {aspectTitle, aspectColumns + "project"},
		memory.KindDocument:     {aspectText, aspectName, aspectDeleted},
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
// A message's vectors are kept.
func (w *Writer) reindexing(items []Handle, change func()) {
	if len(items) == 0 {
		return
	}
	var conversations []uint32
	for k, nums := range byKind(items) {
		if k.Name == memory.KindMessage {
			conversations = w.conversationsOf(nums)
			w.removeFromIndex(k, nums)
			w.withdrawFromMap(nums, false) // they may no longer be the owner's
		} else {
			w.unindexAll(k, nums)
		}
		if k.Name == memory.KindConversation {
			w.withdrawTitles(nums...)
		}
	}
	change()
	for k, nums := range byKind(items) {
		if w.indexAll(k, nums, k.Name != memory.KindMessage); k.Name != memory.KindMessage {
			continue
		}
		for _, num := range nums {
			w.exec("DELETE FROM postdated WHERE message = ?", num)
			w.exec("INSERT INTO postdated SELECT num FROM messages WHERE num = ? AND time > ?", num,
				w.Now.Add(clockSkew))
		}
		conversations = append(conversations, w.conversationsOf(nums)...)
	}
	if slices.Sort(conversations); len(conversations) > 0 {
		w.recountConversations(slices.Compact(conversations))
	}
}
