package sealedfs

import (
	"crypto/rand"
	"encoding/binary"
)

// maxPages keeps the first byte of a page number below 2. Overflow and
// freelist pages start with a page number and b-tree pages with a type of 2 or
// more, which is how [zeroGap] tells them apart.
const maxPages = 1<<25 - 1

// Offsets in SQLite's own header, at the start of page 1.
const (
	sqlitePageSizeAt  = 16
	sqliteVersionsAt  = 18
	sqliteReserveAt   = 20
	sqlitePageCountAt = 28
	sqliteHeaderSize  = 100
)

// SQLite's b-tree page types.
const (
	interiorIndex = 2
	interiorTable = 5
	leafIndex     = 10
	leafTable     = 13
)

// journalMode is the file format version that SQLite's header gives for a mode.
type journalMode byte

const (
	rollbackMode journalMode = 1
	walMode      journalMode = 2
)

// firstPage returns the usable bytes of an empty SQLite database. A new file
// is published with it, so its page size, reserved bytes and lack of
// auto-vacuum are settled before anyone connects, and a file without pages is
// always a damaged one.
func firstPage(mode journalMode) []byte {
	p := make([]byte, usableSize)
	copy(p, sqliteMagic)
	binary.BigEndian.PutUint16(p[sqlitePageSizeAt:], pageSize)
	p[sqliteVersionsAt], p[sqliteVersionsAt+1] = byte(mode), byte(mode)
	p[sqliteReserveAt] = overhead
	p[21], p[22], p[23] = 64, 32, 32      // payload fractions, fixed by the format
	binary.BigEndian.PutUint32(p[24:], 1) // change counter
	binary.BigEndian.PutUint32(p[sqlitePageCountAt:], 1)
	binary.BigEndian.PutUint32(p[44:], 4) // schema format
	binary.BigEndian.PutUint32(p[56:], 1) // UTF-8
	binary.BigEndian.PutUint32(p[92:], 1) // the change at which the page count was right
	p[sqliteHeaderSize] = leafTable
	binary.BigEndian.PutUint16(p[sqliteHeaderSize+5:], usableSize) // where cells start
	return p
}

// leavesRoom reports whether page 1 describes pages that a seal fits into.
func leavesRoom(first []byte) bool {
	return binary.BigEndian.Uint16(first[sqlitePageSizeAt:]) == pageSize && first[sqliteReserveAt] == overhead
}

// zeroGap clears the unallocated space between a b-tree page's cell pointers
// and its cells. SQLite leaves copies of moved cells there, which
// secure_delete does not find when their rows are deleted later.
func zeroGap(page []byte, number int64) {
	at := 0
	if number == 1 {
		at = sqliteHeaderSize
	}
	start := at + 2*int(binary.BigEndian.Uint16(page[at+3:]))
	switch page[at] {
	case leafIndex, leafTable:
		start += 8
	case interiorIndex, interiorTable:
		start += 12
	default:
		return
	}
	if end := int(binary.BigEndian.Uint16(page[at+5:])); start < end && end <= usableSize {
		clear(page[start:end])
	}
}

// blind puts fresh random bytes at the end of a page in SQLite's cache, among
// the reserved ones. SQLite publishes a linear checksum of each commit's pages
// in the unsealed -shm file; eight secret bytes, used once, make it uniform.
func blind(page []byte) {
	_, _ = rand.Read(page[pageSize-8 : pageSize]) // never fails
}
