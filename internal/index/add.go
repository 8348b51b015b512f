package index

import (
	"maps"
	"slices"
	"strings"

	"mycelium/internal/index/terms"
)

// Batch gathers items to be added together. The zero value is ready.
type Batch struct {
	scanner terms.Scanner
	lists   map[string]*growingList
	inItem  []*growingList // the lists that the current item adds to
	nums    []uint32
	items   []Item
}

type growingList struct {
	list
	freq uint32 // in the current item
}

// Add analyses one record. Numbers start at 1, must ascend within a batch, and
// must not be in the index already: to revise an item, remove it first.
func (b *Batch) Add(num uint32, item Item, text Text) {
	if b.lists == nil {
		b.lists = map[string]*growingList{}
	}
	item.Length, item.present = 0, true
	text.scan(&b.scanner, func(term string) {
		l := b.lists[term]
		if l == nil {
			l = &growingList{list: list{term: term}}
			b.lists[term] = l
		}
		if l.freq++; l.freq == 1 {
			b.inItem = append(b.inItem, l)
		}
		item.Length++
	})
	for _, l := range b.inItem {
		l.add(num, l.freq)
		l.freq = 0
	}
	b.inItem = b.inItem[:0]
	b.nums, b.items = append(b.nums, num), append(b.items, item)
}

func (b *Batch) sorted() block {
	lists := make(block, 0, len(b.lists))
	for _, l := range b.lists {
		lists = append(lists, l.list)
	}
	slices.SortFunc(lists, func(a, b list) int { return strings.Compare(a.term, b.term) })
	return lists
}

// Add writes a batch to the tail, and merges the tail into the segments if it
// has outgrown its size.
func (x *Index) Add(w Writer, b *Batch) error {
	if len(b.nums) == 0 {
		return nil
	}
	edit := x.editItems(w)
	for i, num := range b.nums {
		slot, err := edit.at(num)
		if err != nil {
			return err
		}
		if slot.present {
			return errDamaged
		}
		*slot = b.items[i]
	}
	if err := edit.save(); err != nil {
		return err
	}
	tail, err := x.readTail(w)
	if err != nil {
		return err
	}
	if tail = merge(tail, b.sorted()); tail.size() <= x.layout.tailBytes {
		return putOrDelete(w, x.tailKey(), tail.encode())
	}
	segments := x.bySegment(tail)
	for _, segment := range slices.Sorted(maps.Keys(segments)) {
		err := x.editBlocks(w, segment, segments[segment], func(stored, part block) block { return merge(stored, part) })
		if err != nil {
			return err
		}
	}
	return w.Delete(x.tailKey())
}

func (x *Index) readTail(r Reader) (block, error) {
	data, err := r.Get(x.tailKey())
	if err != nil {
		return nil, err
	}
	return decodeBlock(data)
}

// bySegment deals the postings of b out to their segments.
func (x *Index) bySegment(b block) map[uint32]block {
	segments := map[uint32]block{}
	for _, l := range b {
		if first, _, _ := posting(l.data); x.segmentOf(first) == x.segmentOf(l.last) {
			segments[x.segmentOf(first)] = append(segments[x.segmentOf(first)], l)
			continue
		}
		var part *list
		for num, freq := range l.all() {
			if segment := x.segmentOf(num); part == nil || segment != x.segmentOf(part.last) {
				segments[segment] = append(segments[segment], list{term: l.term})
				part = &segments[segment][len(segments[segment])-1]
			}
			part.add(num, freq)
		}
	}
	return segments
}
