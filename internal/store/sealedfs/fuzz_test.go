package sealedfs

import (
	"slices"
	"testing"

	"mycelium/internal/memory"
)

// Whatever is written over a crashed vault's files or cut from them, it gives
// the rows of some commit or a stated error.
func FuzzSealedFiles(f *testing.F) {
	live := open(f, closedVault(f, 10))
	c := connect(f, live)
	check(f, c.Exec(addNotes(5)+addNotes(5)))
	files := map[string][]byte{"": read(f, live.Path()), "-wal": read(f, live.Path()+"-wal")}
	for _, at := range []uint32{0, 16, 60, 112, pageSize, headerSize, headerSize + pageSize} {
		f.Add(false, at, []byte{0xff}, false)
		f.Add(true, at, []byte("SQLite format 3\x00"), at%3 == 0)
	}
	f.Fuzz(func(t *testing.T, inWAL bool, at uint32, patch []byte, cut bool) {
		path := newPath(t)
		for suffix, data := range files {
			if (suffix != "") == inWAL {
				from := int(at) % len(data)
				rest := data[min(from+len(patch), len(data)):]
				if cut {
					rest = nil
				}
				data = slices.Concat(data[:from], patch, rest)
			}
			write(t, path+suffix, data)
		}
		switch n, err := readAll(t, path); memory.CodeOf(err) {
		case memory.Damaged, memory.Unsupported:
		case "":
			if n != 20 && (!inWAL || n != 10 && n != 15) {
				t.Fatalf("read %d rows", n)
			}
		default:
			t.Fatal(err)
		}
	})
}
