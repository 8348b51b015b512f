package vault

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// Forgetting reports what [Vault.Forget] did.
type Forgetting struct {
	// Gone names the item and the copies that went with it. It is empty if the
	// item had been forgotten before.
	Gone []memory.Ref
	// Scrubbed is false if a reader kept old pages in the write-ahead log. They
	// are then destroyed as soon as it lets go.
	Scrubbed bool
}

// Forget destroys an item and all that was made from it, and leaves a tombstone
// so that no import brings it back.
func (v *Vault) Forget(ctx context.Context, ref memory.Ref) (Forgetting, error) {
	var result Forgetting
	err := v.Write(ctx, func(w *Writer) error {
		h, err := w.Find(ref)
		if memory.CodeOf(err) == memory.NotFound && w.WasForgotten(ref) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, h := range append([]Handle{h}, w.copiesOf(h)...) {
			result.Gone = append(result.Gone, w.Ref(h))
			w.entomb(h)
			w.destroy(h)
		}
		w.exec("UPDATE vault SET forgets = forgets + 1")
		return nil
	})
	if err != nil {
		return Forgetting{}, err
	}
	// The item is gone whatever happens now, so this must not look like a failure.
	result.Scrubbed = v.scrub(context.WithoutCancel(ctx), scrubPatience)
	return result, nil
}

// copiesOf returns the other items that hold an item's content.
func (r *Reader) copiesOf(h Handle) []Handle {
	switch h.Kind {
	case memory.KindMessage:
		return r.handles(memory.KindAttachment, "SELECT num FROM attachments WHERE message = ?", h.Num)
	case memory.KindAttachment:
		return r.handles(memory.KindMessage, "SELECT message FROM attachments WHERE num = ? AND message IS NOT NULL", h.Num)
	case memory.KindDocument:
		return r.handles(memory.KindMindFile, "SELECT num FROM mind_files WHERE name = ?", mirrors[r.keyOf(h)])
	case memory.KindMindFile:
		for path, name := range mirrors {
			if name == r.keyOf(h) {
				return r.handles(memory.KindDocument, "SELECT num FROM documents WHERE path = ?", path)
			}
		}
	}
	return nil
}

// dependents lists the rows that belong to an item, by its number.
var dependents = map[memory.Kind][]string{
	memory.KindDocument:   {"revisions WHERE document = ?", "publications WHERE document = ?", "share_links WHERE document = ?", "visits WHERE document = ?"},
	memory.KindFact:       {"fact_history WHERE fact = ?"},
	memory.KindEntity:     {"entity_names WHERE entity = ?", "links WHERE entity = ?"},
	memory.KindAttachment: {"attachment_parts WHERE attachment = ?"},
	memory.KindMindFile:   {"mind_files WHERE snapshot_of = (SELECT name FROM mind_files WHERE num = ?)"},
}

// destroy deletes an item, its index entries, its vectors and the rows that belong to it.
func (w *Writer) destroy(h Handle) {
	if w.vault.indexes[h.Kind] != nil {
		item, text := w.Indexed(h)
		w.fail(w.vault.indexes[h.Kind].Remove(w.store(), []uint32{h.Num}, func(uint32) index.Text { return text }))
		w.unembed(h)
		w.exec("DELETE FROM links WHERE kind = ? AND item = ?", h.Kind, h.Num)
		if h.Kind == memory.KindMessage {
			w.dropFromMap(h)
			defer w.deleteMessageLabels(item)
		}
	}
	for _, rows := range dependents[h.Kind] {
		w.exec("DELETE FROM "+rows, h.Num)
	}
	w.exec("DELETE FROM "+tables[h.Kind].name+" WHERE num = ?", h.Num)
}

// entomb records every id that an item answers to.
func (w *Writer) entomb(h Handle) {
	keys := []string{w.keyOf(h)}
	if h.Kind == memory.KindEntity {
		keys = slices.AppendSeq(keys, scanned(w.rows("SELECT folded FROM entity_names WHERE entity = ?", h.Num), (*row).text))
	}
	hash := w.tombstoneHash(h.Kind)
	for _, key := range keys {
		w.exec("INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?)", hash(key), h.Kind, w.Now)
	}
}

// WasForgotten reports whether ref names an item that was once forgotten.
func (r *Reader) WasForgotten(ref memory.Ref) bool {
	forgotten := r.tombstones(ref.Kind)
	return slices.ContainsFunc(keysOf(ref), func(key string) bool {
		return forgotten(key) || ref.Kind == memory.KindEntity && forgotten(fold(key))
	})
}

// tombstones returns a test for whether a key of this kind was forgotten.
func (r *Reader) tombstones(kind memory.Kind) func(key string) bool {
	if r.int("SELECT 1 FROM tombstones LIMIT 1") == 0 {
		return func(string) bool { return false }
	}
	hashes := slices.Collect(scanned(r.rows(selectTombstoneKeys), func(row *row) func(string) []byte { return keyedHash(row.bytes(), kind) }))
	return func(key string) bool {
		return slices.ContainsFunc(hashes, func(hash func(string) []byte) bool {
			return r.int("SELECT 1 FROM tombstones WHERE hash = ?", hash(key)) != 0
		})
	}
}

// selectTombstoneKeys gives the vault's own key, and those that came with imported tombstones.
const selectTombstoneKeys = "SELECT tombstone_key FROM vault UNION ALL SELECT key FROM tombstone_keys"

// tombstoneHash returns HMAC-SHA256 of "KIND:KEY" under the vault's own key.
func (r *Reader) tombstoneHash(kind memory.Kind) func(key string) []byte {
	secret, _ := first(scanned(r.rows("SELECT tombstone_key FROM vault"), (*row).bytes))
	return keyedHash(secret, kind)
}

func keyedHash(secret []byte, kind memory.Kind) func(key string) []byte {
	mac := hmac.New(sha256.New, secret)
	return func(key string) []byte {
		mac.Reset()
		mac.Write([]byte(string(kind) + ":" + key))
		return mac.Sum(nil)
	}
}
