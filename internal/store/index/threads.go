package index

import (
	"cmp"
	"slices"
)

// neighbours are the items before and after one in its thread, or 0.
type neighbours struct{ before, after uint32 }

// thread is what a view knows of one conversation.
type thread struct {
	length uint32 // of all its items
	last   uint32 // its last item, or 0 if it has none
}

// derivation brings a view's totals and threads up to date from an earlier
// view's, so that a search after a write pays only for the chunks that changed.
type derivation struct {
	*view
	own       []bool // by chunk: whether its links are no longer shared with the earlier view
	unordered map[uint32]bool
}

func (v *view) deriveFrom(old *view) {
	v.totals, v.threads = old.totals, slices.Clone(old.threads)
	v.links = append(slices.Clone(old.links), make([]*[chunkSize]neighbours, len(v.chunks)-len(old.chunks))...)
	d := derivation{v, make([]bool, len(v.chunks)), map[uint32]bool{}}
	for n := len(old.chunks); n < len(v.chunks); n++ {
		v.links[n], d.own[n] = new([chunkSize]neighbours), true
	}
	// All removals come first, so that an addition meets only items of the new view.
	for n, was := range old.chunks {
		eachChange(n, was, v.chunks[n], d.remove)
	}
	for n, is := range v.chunks {
		was := &noColumns
		if n < len(old.chunks) {
			was = old.chunks[n]
		}
		eachChange(n, is, was, d.add)
	}
	for id := range d.unordered {
		d.reorder(&v.threads[id])
	}
}

// eachChange calls fn for the items of chunk n that differ in other.
func eachChange(n int, c, other *columns, fn func(num uint32, w weight)) {
	if c == other {
		return
	}
	for slot := range uint32(chunkSize) {
		w := c.weights[slot]
		if w.present() && (w != other.weights[slot] || c.position(slot) != other.position(slot)) {
			fn(uint32(n)*chunkSize+slot, w)
		}
	}
}

// edit returns an item's neighbours, to be changed in place.
func (d *derivation) edit(num uint32) *neighbours {
	n := num / chunkSize
	if !d.own[n] {
		d.links[n], d.own[n] = new(*d.links[n]), true
	}
	return &d.links[n][num%chunkSize]
}

func (d *derivation) remove(num uint32, w weight) {
	d.count--
	d.sides[w.side()].count--
	d.sides[w.side()].length -= uint64(w.length())
	if w.thread == 0 {
		return
	}
	t, near := &d.threads[w.thread], d.near(num)
	t.length -= w.length()
	d.threadTotal -= uint64(w.length())
	*d.edit(num) = neighbours{}
	if near.before != 0 {
		d.edit(near.before).after = near.after
	}
	if near.after != 0 {
		d.edit(near.after).before = near.before
	} else if t.last = near.before; t.last == 0 {
		d.threadCount--
	}
}

func (d *derivation) add(num uint32, w weight) {
	d.count++
	d.sides[w.side()].count++
	d.sides[w.side()].length += uint64(w.length())
	if w.thread == 0 {
		return
	}
	for int(w.thread) >= len(d.threads) {
		d.threads = append(d.threads, thread{})
	}
	t := &d.threads[w.thread]
	t.length += w.length()
	d.threadTotal += uint64(w.length())
	if t.last == 0 {
		d.threadCount++
	} else if d.order(t.last, num) > 0 {
		d.unordered[w.thread] = true
	}
	d.extend(t, num)
}

// extend makes an item the last of a thread.
func (d *derivation) extend(t *thread, num uint32) {
	*d.edit(num) = neighbours{before: t.last}
	if t.last != 0 {
		d.edit(t.last).after = num
	}
	t.last = num
}

// order compares two items of a thread.
func (v *view) order(a, b uint32) int {
	p, q := v.chunks[a/chunkSize].position(a%chunkSize), v.chunks[b/chunkSize].position(b%chunkSize)
	return cmp.Or(cmp.Compare(p, q), cmp.Compare(a, b))
}

func (d *derivation) reorder(t *thread) {
	var nums []uint32
	for ; t.last != 0; t.last = d.near(t.last).before {
		nums = append(nums, t.last)
	}
	slices.Reverse(nums) // now mostly in order, which sorts fastest
	slices.SortFunc(nums, d.order)
	for _, num := range nums {
		d.extend(t, num)
	}
}
