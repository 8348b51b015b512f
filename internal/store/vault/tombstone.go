package vault

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"time"

	"mycelium/internal/memory"
)

// selectTombstoneKeys gives the vault's own key, and those that came with imported tombstones.
const selectTombstoneKeys = "SELECT tombstone_key FROM vault UNION ALL SELECT key FROM tombstone_keys"

const insertTombstone = " INTO tombstones (hash, kind, time) VALUES (?, ?, ?)"

func tombstoneSection() Section {
	return section("tombstones", func(r *Reader) iter.Seq[*memory.Tombstone] {
		query := "SELECT *, NULL, NULL, NULL FROM (" + selectTombstoneKeys + `) WHERE EXISTS (SELECT 1 FROM tombstones)
			UNION ALL SELECT NULL, hash, kind, time FROM tombstones`
		return scanned(r.rows(query), func(row *row) *memory.Tombstone {
			return &memory.Tombstone{
				Key: row.bytes(), Hash: row.bytes(), Kind: memory.Kind(row.text()), Time: row.time(time.UTC),
			}
		})
	}, func(r *Reader, t *memory.Tombstone) plan {
		if t.Key != nil {
			return planRow(Added, theVault, aspectHashKey+hex.EncodeToString(t.Key), addTombstoneKey, []byte(t.Key))
		}
		hash := []byte(t.Hash)
		if t.ID != "" {
			hash = r.tombstoneHash(t.Kind)(exactKey(memory.Ref{Kind: t.Kind, ID: t.ID}))
		}
		return planRow(Added, theVault, aspectTombstone+hex.EncodeToString(hash),
			"INSERT OR IGNORE"+insertTombstone, hash, t.Kind, t.Time)
	})
}

// addTombstones records every key that items answer to.
func (w *Writer) addTombstones(items []Handle) {
	for k, nums := range byKind(items) {
		hash := w.tombstoneHash(k.Name)
		for _, num := range nums {
			h := Handle{k.Name, num}
			keys := []string{w.keyOf(h)}
			if k.otherKeys != nil {
				keys = append(keys, k.otherKeys(&w.Reader, h)...)
			}
			for _, key := range keys {
				w.exec("INSERT OR REPLACE"+insertTombstone, hash(key), k.Name, w.Now)
			}
		}
	}
}

// WasForgotten reports whether ref names an item that was once forgotten.
func (r *Reader) WasForgotten(ref memory.Ref) bool {
	k, forgotten := KindOf(ref.Kind), r.tombstones(ref.Kind)
	return slices.ContainsFunc(k.keysOf(ref), func(key string) bool {
		return forgotten(key) || k.byName != nil && forgotten(fold(key))
	})
}

// tombstones returns a test for whether a key of this kind was forgotten.
func (r *Reader) tombstones(kind memory.Kind) func(key string) bool {
	if r.int("SELECT 1 FROM tombstones LIMIT 1") == 0 {
		return func(string) bool { return false }
	}
	hashes := slices.Collect(scanned(r.rows(selectTombstoneKeys), func(row *row) func(string) []byte {
		return keyedHash(row.bytes(), kind)
	}))
	return func(key string) bool {
		return slices.ContainsFunc(hashes, func(hash func(string) []byte) bool {
			return r.int("SELECT 1 FROM tombstones WHERE hash = ?", hash(key)) != 0
		})
	}
}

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
