package index

import (
	"slices"
	"sort"
)

// Remove takes items out of the index. Afterwards no key or value holds a term
// that only they had. textOf gives the text that an item was added with; it is
// not called where so many go that reading all their segment is quicker.
func (x *Index) Remove(w Writer, nums []uint32, textOf func(num uint32) Text) error {
	if nums = slices.Compact(slices.Sorted(slices.Values(nums))); len(nums) == 0 {
		return nil
	}
	edit := x.editItems(w)
	lengths := map[uint32]uint64{} // of the items, by segment
	for _, num := range nums {
		slot, err := edit.at(num)
		if err != nil {
			return err
		}
		lengths[x.segmentOf(num)] += uint64(slot.Length)
		*slot = Item{}
	}
	if err := edit.save(); err != nil {
		return err
	}
	if err := x.putFilters(w, nums, make([]pairFilter, len(nums))); err != nil {
		return err
	}
	for len(nums) > 0 {
		segment := x.segmentOf(nums[0])
		end := sort.Search(len(nums), func(i int) bool { return x.segmentOf(nums[i]) > segment })
		if err := x.removePostings(w, nums[:end], lengths[segment], textOf); err != nil {
			return err
		}
		nums = nums[end:]
	}
	return nil
}

// removePostings removes those of items that share a segment, and that hold left terms in all.
func (x *Index) removePostings(w Writer, nums []uint32, left uint64, textOf func(num uint32) Text) error {
	tail, err := x.readTail(w)
	if err != nil {
		return err
	}
	if rest, removed := tail.without(nums, everyTerm); removed > 0 {
		if err := putOrDelete(w, x.tailKey(), rest.encode()); err != nil || removed == left {
			return err
		}
		left -= removed
	}
	runs, err := x.runs(w)
	if err != nil {
		return err
	}
	places := append([]uint32{x.segmentOf(nums[0])}, runs...)
	if len(nums) <= x.layout.sweepItems {
		var own Batch
		for _, num := range nums {
			own.Add(num, Item{}, textOf(num))
		}
		lists := own.sorted()
		for _, place := range places {
			err = x.editBlocks(w, place, lists, func(stored, part block) block {
				rest, removed := stored.without(nums, part.holds)
				left -= removed
				return rest
			})
			if err != nil || left == 0 {
				return err
			}
		}
		// Some are left if a text now gives other terms than it did, as it may under newer Unicode tables.
	}
	for _, place := range places {
		err = x.eachBlockOf(w, place, func(key []byte, b block) error {
			if rest, removed := b.without(nums, everyTerm); removed > 0 {
				return x.replaceBlock(w, place, key, rest)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func everyTerm(string) bool { return true }
