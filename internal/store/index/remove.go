package index

// Remove takes an item out of the index, given the text it was added with.
// Afterwards no key or value holds a term that only this item had.
func (x *Index) Remove(w Writer, num uint32, text Text) error {
	edit := x.editItems(w)
	slot, err := edit.at(num)
	if err != nil {
		return err
	}
	left := slot.Length
	*slot = Item{}
	if err := edit.save(); err != nil {
		return err
	}

	tail, err := x.readTail(w)
	if err != nil {
		return err
	}
	if tail, removed := tail.without(num, everyTerm); removed > 0 {
		// An item is wholly in the tail or wholly in its segment.
		return putOrDelete(w, x.tailKey(), tail.encode())
	}

	var own Batch
	own.Add(num, Item{}, text)
	segment := x.segmentOf(num)
	err = x.editBlocks(w, segment, own.sorted(), func(stored, part block) block {
		rest, removed := stored.without(num, part.holds)
		left -= removed
		return rest
	})
	if err != nil || left == 0 {
		return err
	}
	// The text now gives other terms than it did, as it may under newer Unicode
	// tables. Sweeping the segment finds the rest.
	return eachBlock(w, x.blockKey(segment, ""), x.blockKey(segment+1, ""), func(key []byte, b block) error {
		if rest, removed := b.without(num, everyTerm); removed > 0 {
			return x.replaceBlock(w, segment, key, rest)
		}
		return nil
	})
}

func everyTerm(string) bool { return true }
