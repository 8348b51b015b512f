package index

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
)

// list is the postings of one term: which items hold it, and how often.
//
// Each posting is a varint of its distance from the one before, shifted left
// once. If the low bit is set, a varint count follows; otherwise the count is 1.
type list struct {
	term  string
	count uint32 // of postings
	last  uint32 // the greatest item number
	data  []byte
}

// add appends a posting, whose number must be above l.last.
func (l *list) add(num, freq uint32) {
	gap := uint64(num-l.last) << 1
	if freq == 1 {
		l.data = binary.AppendUvarint(l.data, gap)
	} else {
		l.data = binary.AppendUvarint(binary.AppendUvarint(l.data, gap|1), uint64(freq))
	}
	l.count++
	l.last = num
}

// posting decodes the posting at the start of data. size is 0 if it is cut off.
func posting(data []byte) (gap, freq uint32, size int) {
	code, size := binary.Uvarint(data)
	if size <= 0 {
		return 0, 0, 0
	}
	if code&1 == 0 {
		return uint32(code >> 1), 1, size
	}
	count, more := binary.Uvarint(data[size:])
	if more <= 0 {
		return 0, 0, 0
	}
	return uint32(code >> 1), uint32(count), size + more
}

// all yields each item number with its count, in ascending order.
func (l *list) all() iter.Seq2[uint32, uint32] {
	return func(yield func(num, freq uint32) bool) {
		var num uint32
		for data := l.data; len(data) > 0; {
			gap, freq, size := uint32(data[0]>>1), uint32(1), 1
			if data[0]&0x81 != 0 {
				if gap, freq, size = posting(data); size == 0 {
					return
				}
			}
			num, data = num+gap, data[size:]
			if !yield(num, freq) {
				return
			}
		}
	}
}

// union returns the postings of two lists that share no item.
func union(a, b list) list {
	out := list{term: a.term, data: make([]byte, 0, len(a.data)+len(b.data))}
	if first, freq, size := posting(b.data); first > a.last {
		// The usual case: only b's first posting needs coding again.
		out.data, out.last = append(out.data, a.data...), a.last
		out.add(first, freq)
		return list{a.term, a.count + b.count, b.last, append(out.data, b.data[size:]...)}
	}
	var postings [][2]uint32
	for _, l := range []list{a, b} {
		for num, freq := range l.all() {
			postings = append(postings, [2]uint32{num, freq})
		}
	}
	slices.SortFunc(postings, func(p, q [2]uint32) int { return cmp.Compare(p[0], q[0]) })
	for _, p := range postings {
		out.add(p[0], p[1])
	}
	return out
}

// without returns l less the postings of some items, in ascending order, and the sum of their counts.
func (l *list) without(items []uint32) (rest list, removed uint64) {
	if items[0] > l.last {
		return *l, 0
	}
	rest = list{term: l.term, data: make([]byte, 0, len(l.data))}
	for num, freq := range l.all() {
		if len(items) > 0 && items[0] < num {
			next, _ := slices.BinarySearch(items, num)
			items = items[next:]
		}
		if len(items) > 0 && items[0] == num {
			items, removed = items[1:], removed+uint64(freq)
		} else {
			rest.add(num, freq)
		}
	}
	return rest, removed
}
