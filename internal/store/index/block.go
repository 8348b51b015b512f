package index

import (
	"encoding/binary"
	"slices"
	"strings"
)

// block is the lists of neighbouring terms, in order. Each is stored as the
// term's length and bytes, the count, the last item number, and the postings'
// length and bytes, with every number a varint.
type block []list

// cursor reads varints and byte strings. After a failure it reads zeros.
type cursor struct {
	data   []byte
	at     int
	failed bool
}

func (c *cursor) more() bool { return c.at < len(c.data) }

func (c *cursor) fail() { c.at, c.failed = len(c.data), true }

func (c *cursor) uint() (n uint64) {
	for at, shift := c.at, 0; at < len(c.data) && shift < 64; at, shift = at+1, shift+7 {
		b := c.data[at]
		if n |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			c.at = at + 1
			return n
		}
	}
	c.fail()
	return 0
}

// int reads a signed varint, as [binary.AppendVarint] writes it.
func (c *cursor) int() int64 {
	n := c.uint()
	return int64(n>>1) ^ -int64(n&1)
}

func (c *cursor) bytes() []byte { return c.take(c.uint()) }

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)-c.at) {
		c.fail()
		return nil
	}
	b := c.data[c.at:][:n:n]
	c.at += int(n)
	return b
}

// list reads the next list of a block, but for its term, which it returns as is.
func (c *cursor) list() (term []byte, l list) {
	term = c.bytes()
	return term, list{count: uint32(c.uint()), last: uint32(c.uint()), data: c.bytes()}
}

func (c *cursor) err() error {
	if c.failed {
		return errDamaged
	}
	return nil
}

func decodeBlock(data []byte) (block, error) {
	var b block
	c := cursor{data: data}
	for c.more() {
		term, l := c.list()
		l.term = string(term)
		b = append(b, l)
	}
	return b, c.err()
}

// findList returns a term's list in an encoded block; it is empty if absent.
func findList(data []byte, term string) (list, error) {
	c := cursor{data: data}
	for c.more() {
		if found, l := c.list(); string(found) == term {
			return l, c.err()
		}
	}
	return list{}, c.err()
}

func (b block) encode() []byte {
	data := make([]byte, 0, b.size())
	for _, l := range b {
		data = append(binary.AppendUvarint(data, uint64(len(l.term))), l.term...)
		data = binary.AppendUvarint(binary.AppendUvarint(data, uint64(l.count)), uint64(l.last))
		data = append(binary.AppendUvarint(data, uint64(len(l.data))), l.data...)
	}
	return data
}

// listOverhead is about what a list's four varints take.
const listOverhead = 7

func (l *list) size() int { return len(l.term) + len(l.data) + listOverhead }

// size estimates the encoded size.
func (b block) size() int {
	size := 0
	for i := range b {
		size += b[i].size()
	}
	return size
}

// split cuts b into blocks of at most limit bytes, of about equal size so that
// each has room to grow. A list past the limit gets a block of its own.
func (b block) split(limit int) []block {
	var blocks []block
	total := b.size()
	target := total / (total/limit + 1)
	start, size := 0, 0
	for i := range b {
		if i > start && (size > target || size+b[i].size() > limit) {
			blocks = append(blocks, b[start:i])
			start, size = i, 0
		}
		size += b[i].size()
	}
	if start < len(b) {
		blocks = append(blocks, b[start:])
	}
	return blocks
}

// merge returns the union of two blocks that share no item.
func merge(a, b block) block {
	out := make(block, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch order := strings.Compare(a[0].term, b[0].term); {
		case order < 0:
			out, a = append(out, a[0]), a[1:]
		case order > 0:
			out, b = append(out, b[0]), b[1:]
		default:
			out, a, b = append(out, union(a[0], b[0])), a[1:], b[1:]
		}
	}
	return append(append(out, a...), b...)
}

func (b block) holds(term string) bool {
	_, found := slices.BinarySearchFunc(b, term, func(l list, term string) int { return strings.Compare(l.term, term) })
	return found
}

// without returns b less some items' postings in the lists that holds selects,
// and the sum of the counts removed.
func (b block) without(items []uint32, holds func(term string) bool) (rest block, removed uint64) {
	for _, l := range b {
		if holds(l.term) {
			var freq uint64
			l, freq = l.without(items)
			removed += freq
		}
		if l.count > 0 {
			rest = append(rest, l)
		}
	}
	return rest, removed
}
