package index

import "encoding/binary"

// Merging into a segment rewrites nearly all of its blocks. So what outgrows the
// tail is first written apart, as a run, and several runs are merged at once.
// A run is stored like a segment, under a number from firstRun on.
const firstRun = 1 << 31

// runs returns the numbers of the runs, oldest first. Some may be empty.
func (x *Index) runs(r Reader) (runs []uint32, err error) {
	low := x.blockKey(firstRun, "")
	key, _, err := r.Last(low, x.blockKey(firstRun+uint32(x.layout.runs), ""))
	if key == nil {
		return nil, err
	}
	if len(key) < len(low) {
		return nil, errDamaged
	}
	for run := uint32(firstRun); run <= binary.BigEndian.Uint32(key[len(low)-4:]); run++ {
		runs = append(runs, run)
	}
	return runs, nil
}

// takeRun deletes a run, and returns its lists.
func (x *Index) takeRun(w Writer, run uint32) (lists block, err error) {
	err = x.eachBlockOf(w, run, func(key []byte, b block) error {
		lists = append(lists, b...)
		return w.Delete(key)
	})
	return lists, err
}

// mergeAll returns the union of blocks that share no item.
func mergeAll(blocks []block) block {
	if len(blocks) == 1 {
		return blocks[0]
	}
	half := len(blocks) / 2
	return merge(mergeAll(blocks[:half]), mergeAll(blocks[half:]))
}
