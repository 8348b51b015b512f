package vectors

import "encoding/binary"

// ChunkSize is how many items have their codes stored together.
const ChunkSize = 256

// Codes is the sign bits of the passages of one chunk of items. It starts with
// the uint16 count of 64-bit words in a code. Each entry is then the item's
// place in the chunk (a byte), the passage's number (a uint16) and the words,
// all little-endian.
type Codes []byte

const (
	codesHeader = 2
	entryHeader = 3
)

// Place names a passage of an item.
type Place struct {
	Num     uint32
	Passage uint16
}

func wordsFor(dim int) int { return (dim + 63) / 64 }

// entrySize is 0 for codes that are empty or malformed.
func (c Codes) entrySize() int {
	if len(c) < codesHeader {
		return 0
	}
	size := entryHeader + 8*int(binary.LittleEndian.Uint16(c))
	if (len(c)-codesHeader)%size != 0 {
		return 0
	}
	return size
}

// Append adds the signs of v, which has the length of all others in c.
func (c Codes) Append(at Place, v []float32) Codes {
	if len(c) == 0 {
		c = binary.LittleEndian.AppendUint16(c, uint16(wordsFor(len(v))))
	}
	c = binary.LittleEndian.AppendUint16(append(c, byte(at.Num%ChunkSize)), at.Passage)
	for _, word := range signs(v) {
		c = binary.LittleEndian.AppendUint64(c, word)
	}
	return c
}

func signs(v []float32) []uint64 {
	words := make([]uint64, wordsFor(len(v)))
	for i, x := range v {
		if x > 0 {
			words[i/64] |= 1 << (i % 64)
		}
	}
	return words
}

// Without removes an item's codes, in place.
func (c Codes) Without(num uint32) Codes {
	size := c.entrySize()
	if size == 0 {
		return Codes{}
	}
	kept := c[:codesHeader]
	for at := codesHeader; at < len(c); at += size {
		if c[at] != byte(num%ChunkSize) {
			kept = append(kept, c[at:at+size]...)
		}
	}
	return kept
}

// Len returns how many passages have a code.
func (c Codes) Len() int {
	if size := c.entrySize(); size > 0 {
		return (len(c) - codesHeader) / size
	}
	return 0
}
