package index

import (
	"maps"
	"slices"
)

// Add writes a batch to the tail, and empties the tail if it has outgrown its size.
func (x *Index) Add(w Writer, b *Batch) error {
	lists := b.sorted()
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
	if err := x.putFilters(w, b.nums, b.filters); err != nil {
		return err
	}
	tail, err := x.readTail(w)
	if err != nil {
		return err
	}
	if len(tail) > 0 {
		lists = merge(tail, lists)
	}
	if lists.size() <= x.layout.tailBytes {
		return putOrDelete(w, x.tailKey(), lists.encode())
	}
	if err := x.store(w, lists); err != nil {
		return err
	}
	return w.Delete(x.tailKey())
}

// store writes lists as a run, or else merges them and every run into the segments.
func (x *Index) store(w Writer, lists block) error {
	runs, err := x.runs(w)
	if err != nil {
		return err
	}
	if len(runs) < x.layout.runs && lists.size() <= x.layout.runBytes {
		return x.replaceBlock(w, firstRun+uint32(len(runs)), nil, lists)
	}
	all := make([]block, len(runs), len(runs)+1)
	for i, run := range runs {
		if all[i], err = x.takeRun(w, run); err != nil {
			return err
		}
	}
	segments := x.bySegment(mergeAll(append(all, lists)))
	for _, segment := range slices.Sorted(maps.Keys(segments)) {
		if err := x.editBlocks(w, segment, segments[segment], merge); err != nil {
			return err
		}
	}
	return nil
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
	segmentOfAll := func(l list) (uint32, bool) {
		first, _, _ := posting(l.data)
		return x.segmentOf(first), x.segmentOf(first) == x.segmentOf(l.last)
	}
	only, _ := segmentOfAll(b[0])
	strays := func(l list) bool {
		segment, one := segmentOfAll(l)
		return !one || segment != only
	}
	if !slices.ContainsFunc(b, strays) {
		return map[uint32]block{only: b}
	}
	segments := map[uint32]block{}
	for _, l := range b {
		if segment, one := segmentOfAll(l); one {
			segments[segment] = append(segments[segment], l)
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
