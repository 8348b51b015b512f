package index

import (
	"cmp"
	"slices"

	"golang.org/x/sync/errgroup"
)

// view is every item as of one head, with what follows from them. It is never
// changed, so searches share it without a lock.
type view struct {
	head   string
	stamps []uint64
	chunks []*chunk

	count  int    // of items
	length uint64 // of all items

	before       []uint32 // by item: the one before it in its thread, or 0
	after        []uint32
	threadLength []uint32 // by thread
	threads      int      // that hold any term
	threadTotal  uint64   // the length of all threads
}

func (v *view) item(num uint32) *Item { return &v.chunks[num/chunkSize][num%chunkSize] }

// slots is one more than the greatest item number that the view could hold.
func (v *view) slots() uint32 { return uint32(len(v.chunks) * chunkSize) }

// Items is every item of one view of the store.
type Items struct{ view *view }

// Items returns the items that r holds.
func (x *Index) Items(r Reader) (Items, error) {
	v, err := x.viewOf(r)
	return Items{v}, err
}

// At returns an item, which the caller must not change, or nil if there is none.
func (i Items) At(num uint32) *Item {
	if num >= i.view.slots() || !i.view.item(num).present {
		return nil
	}
	return i.view.item(num)
}

// viewOf returns the view that r holds, reading only the chunks that differ
// from the cached one.
func (x *Index) viewOf(r Reader) (*view, error) {
	data, err := r.Get(x.headKey())
	if err != nil {
		return nil, err
	}
	old := x.view.Load()
	if old != nil && old.head == string(data) {
		return old, nil
	}
	h, err := decodeHead(data)
	if err != nil {
		return nil, err
	}
	v := &view{head: string(data), stamps: h.stamps, chunks: make([]*chunk, len(h.stamps))}
	var decoding errgroup.Group // beside the reading, since a first search waits for it all
	decoding.SetLimit(64)
	for n, stamp := range h.stamps {
		if old != nil && n < len(old.stamps) && old.stamps[n] == stamp {
			v.chunks[n] = old.chunks[n]
			continue
		}
		data, err := r.Get(x.chunkKey(n))
		if err != nil {
			return nil, err
		}
		decoding.Go(func() (err error) {
			v.chunks[n], err = decodeChunk(data)
			return err
		})
	}
	if err := decoding.Wait(); err != nil {
		return nil, err
	}
	v.derive()
	x.view.Store(v)
	return v, nil
}

// derive totals the lengths and links each thread's items in order.
func (v *view) derive() {
	v.before, v.after = make([]uint32, v.slots()), make([]uint32, v.slots())
	var last []uint32 // by thread
	unordered := map[uint32]bool{}
	for num := range v.slots() {
		item := v.item(num)
		if !item.present {
			continue
		}
		v.count++
		v.length += uint64(item.Length)
		thread := item.Thread
		if thread == 0 {
			continue
		}
		for int(thread) >= len(last) {
			last, v.threadLength = append(last, 0), append(v.threadLength, 0)
		}
		if previous := last[thread]; previous == 0 {
			v.threads++
		} else {
			v.before[num], v.after[previous] = previous, num
			if v.item(previous).Position > item.Position {
				unordered[thread] = true
			}
		}
		last[thread] = num
		v.threadLength[thread] += item.Length
		v.threadTotal += uint64(item.Length)
	}
	for thread := range unordered {
		v.reorder(last[thread])
	}
}

// reorder relinks by position the thread that ends at last.
func (v *view) reorder(last uint32) {
	var nums []uint32
	for num := last; num != 0; num = v.before[num] {
		nums = append(nums, num)
	}
	slices.SortFunc(nums, func(a, b uint32) int {
		return cmp.Or(cmp.Compare(v.item(a).Position, v.item(b).Position), cmp.Compare(a, b))
	})
	var previous uint32
	for _, num := range nums {
		v.before[num], v.after[num] = previous, 0
		if previous != 0 {
			v.after[previous] = num
		}
		previous = num
	}
}
