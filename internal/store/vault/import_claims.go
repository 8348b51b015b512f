package vault

// An import claims each item that it brings, also one that was already there. An
// undo removes the items on which its import has the only claim. The vault's own
// claim, that of import 0, is for what was there before any import brought it, and
// for what has been edited since.

import (
	"math/bits"
	"slices"

	"mycelium/internal/memory"
)

// claimBlock is how many items one row of import_items covers.
const claimBlock = 32

// maskOf is SQL for the bits, in the block of row i, of the one import that passes a comparison.
func maskOf(comparison string) string {
	return `coalesce((SELECT mask FROM import_items WHERE (kind, block) = (i.kind, i.block) AND import ` +
		comparison + `), 0)`
}

// masksOf groups the numbers of items by block.
func masksOf(nums []uint32) map[uint32]uint32 {
	masks := map[uint32]uint32{}
	for _, num := range nums {
		masks[num/claimBlock] |= 1 << (num % claimBlock)
	}
	return masks
}

func handlesIn(kind memory.Kind, block, mask uint32) (items []Handle) {
	for ; mask != 0; mask &= mask - 1 {
		items = append(items, Handle{kind, block*claimBlock + uint32(bits.TrailingZeros32(mask))})
	}
	return items
}

// claimable reports whether imports claim items of a kind. A conversation goes with its last message.
func claimable(kind memory.Kind) bool { return kind != memory.KindConversation }

// noteAdded is told of each new item.
func (w *Writer) noteAdded(h Handle) {
	if w.importNum() != 0 && h.Num != 0 {
		w.importing.added = append(w.importing.added, h)
	}
}

// noteMet is told of a stored item that has arrived again. An automatic import claims it only if it
// changes it: or else a followed folder would hold on to what the owner wants to undo.
func (w *Writer) noteMet(h Handle, changed bool) {
	if w.importing == nil {
		w.noteEdited(h)
	} else if changed || !w.importing.Via.Automatic() {
		w.importing.met = append(w.importing.met, h)
	}
}

// noteEdited is told of each change to an item. One that no import made puts the item beyond undo.
func (w *Writer) noteEdited(h Handle) {
	if w.importing == nil && claimable(h.Kind) {
		block := h.Num / claimBlock
		w.addClaim(h.Kind, block, 0, w.claimsOn(h.Kind, block, nil)&(1<<(h.Num%claimBlock)))
	}
	// The edit was made to the file's latest text, which therefore stays known, and cannot come back over it.
	if w.importing == nil && h.Kind == memory.KindDocument {
		w.exec("DELETE FROM import_changes WHERE (kind, item, aspect) = (?, ?, ?)", h.Kind, h.Num, aspectOrigin)
	}
}

// claimsOn returns the bits of a block that any import holds, but for those of except.
func (r *Reader) claimsOn(kind memory.Kind, block uint32, except []uint32) (mask uint32) {
	for row := range r.rows("SELECT import, mask FROM import_items WHERE kind = ? AND block = ?", kind, block) {
		if !slices.Contains(except, row.num()) {
			mask |= row.num()
		}
	}
	return mask
}

func (w *Writer) addClaim(kind memory.Kind, block, imp, mask uint32) {
	if mask != 0 {
		w.exec(`INSERT OR FAIL INTO import_items (kind, block, import, mask) VALUES (?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET mask = mask | excluded.mask`, kind, block, imp, mask)
	}
}

// saveClaims ends a write of an import.
func (w *Writer) saveClaims() {
	for i, items := range [][]Handle{w.importing.added, w.importing.met} {
		for k, nums := range byKind(items) {
			if !claimable(k.Name) {
				continue
			}
			for block, mask := range masksOf(nums) {
				if wereThere := i == 1; wereThere {
					w.addClaim(k.Name, block, 0, mask&^w.claimsOn(k.Name, block, nil))
				}
				w.addClaim(k.Name, block, w.importNum(), mask)
			}
		}
	}
}

// claimed returns an import's items of a kind. bits is the SQL for a row's mask.
func (r *Reader) claimed(kind memory.Kind, imp uint32, bits string) (items []Handle) {
	for row := range r.rows("SELECT block, "+bits+" FROM import_items i WHERE kind = ? AND import = ?", kind, imp) {
		items = append(items, handlesIn(kind, row.num(), row.num())...)
	}
	return items
}

// handOverClaims passes claims from the import of an export to an import that the export tells of.
func (w *Writer) handOverClaims(items *memory.ImportedItems) {
	const carried = "SELECT num FROM imports WHERE id = ? AND within = (SELECT id FROM imports WHERE num = ?)"
	heir := w.num(carried, items.Import, w.importNum())
	if heir == 0 || KindOf(items.Kind) == nil || !claimable(items.Kind) {
		return
	}
	w.saveClaims()
	w.restoreUndoneMarks(w.importing.added)
	w.importing.added, w.importing.met = nil, nil
	var nums []uint32
	for _, key := range items.IDs {
		if h, exists := w.stored(items.Kind, key); exists {
			nums = append(nums, h.Num)
		}
	}
	family := w.importFamily(w.importNum())
	for block, mask := range masksOf(nums) {
		var held uint32
		for row := range w.rows("SELECT import, mask FROM import_items WHERE kind = ? AND block = ?",
			items.Kind, block) {
			if slices.Contains(family, row.num()) {
				held |= row.num()
			}
		}
		w.addClaim(items.Kind, block, heir, mask&held)
		w.exec("UPDATE import_items SET mask = mask & ~? WHERE (kind, block, import) = (?, ?, ?)",
			mask, items.Kind, block, w.importNum())
	}
}

// importFamily returns an import, and those that came within it.
func (r *Reader) importFamily(num uint32) []uint32 {
	const query = "SELECT num FROM imports WHERE num = ?1 OR within = (SELECT id FROM imports WHERE num = ?1)"
	return slices.Collect(scanned(r.rows(query, num), (*row).num))
}

// dropImportRecords deletes what imports know of items that are being destroyed. Their numbers
// may be given to other items, and what an undo has saved may hold their words.
func (w *Writer) dropImportRecords(k *Kind, nums []uint32) {
	for block, mask := range masksOf(nums) {
		w.exec("UPDATE import_items SET mask = mask & ~? WHERE kind = ? AND block = ?", mask, k.Name, block)
		w.exec("DELETE FROM import_items WHERE kind = ? AND block = ? AND mask = 0", k.Name, block)
	}
	if w.int("SELECT 1 FROM import_changes WHERE kind = ? LIMIT 1", k.Name) != 0 {
		for _, num := range nums {
			w.exec("DELETE FROM import_changes WHERE kind = ? AND item = ?", k.Name, num)
		}
	}
}

// strayClaims selects the numbers of a kind's items that are claimed or changed, but not there.
func (k *Kind) strayClaims() string {
	return `WITH RECURSIVE bit(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM bit WHERE n < 31)
		SELECT item FROM (SELECT block * 32 + n AS item FROM import_items CROSS JOIN bit
			WHERE kind = '` + string(k.Name) + `' AND mask >> n & 1
			UNION ALL SELECT item FROM import_changes WHERE kind = '` + string(k.Name) + `')
		WHERE item NOT IN (SELECT num FROM ` + k.table + `)`
}

func (w *Writer) dropStrayClaims(k *Kind) {
	w.dropImportRecords(k, slices.Collect(scanned(w.rows(k.strayClaims()), (*row).num)))
}

// mendImports follows a repair. Where claims were lost, an undo could remove what another
// import also brought, so then no earlier import can be undone.
func (w *Writer) mendImports(partial []string) {
	if slices.Contains(partial, "import_items") || slices.Contains(partial, "imports") {
		w.exec("DELETE FROM import_items")
		w.exec("DELETE FROM import_changes")
	}
	for _, k := range kinds {
		w.dropStrayClaims(k)
	}
}
