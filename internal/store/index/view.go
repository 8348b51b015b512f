package index

import (
	"iter"

	"golang.org/x/sync/errgroup"
)

// view is every item as of one head, with what follows from them. But for its cache it is never
// changed, so searches share it without a lock, and later views share its chunks.
type view struct {
	head   string
	stamps []uint64
	chunks []*columns

	totals
	links   []*[chunkSize]neighbours // by chunk
	threads []thread

	recent termCache
}

type totals struct {
	count       int     // of items
	sides       [2]side // people's items, and assistants'
	threadCount int     // of threads that hold an item
	threadTotal uint64  // the length of all threads
}

// side is the items that are scored against one another.
type side struct {
	count  int
	length uint64
}

func (v *view) item(num uint32) Item { return v.chunks[num/chunkSize].item(num) }

func (v *view) near(num uint32) neighbours { return v.links[num/chunkSize][num%chunkSize] }

// slots is one more than the greatest item number that the view could hold.
func (v *view) slots() uint32 { return uint32(len(v.chunks) * chunkSize) }

// Items is every item of one view of the store.
type Items struct{ view *view }

// Items returns the items that r holds.
func (x *Index) Items(r Reader) (Items, error) {
	v, err := x.viewOf(r)
	return Items{v}, err
}

// At returns an item, if there is one of that number.
func (i Items) At(num uint32) (item Item, ok bool) {
	if num < i.view.slots() {
		item = i.view.item(num)
	}
	return item, item.present
}

// IsAssistant reports whether there is an item of that number, and an assistant wrote it.
func (i Items) IsAssistant(num uint32) bool {
	return num < i.view.slots() && i.view.chunks[num/chunkSize].assistants[num%chunkSize/64]>>(num%64)&1 != 0
}

// Count returns how many of the items are assistants', or how many are not.
func (i Items) Count(assistant bool) int {
	if assistant {
		return i.view.sides[1].count
	}
	return i.view.sides[0].count
}

// All yields every item, the last stored first.
func (i Items) All() iter.Seq2[uint32, Item] {
	return func(yield func(uint32, Item) bool) {
		for num := i.view.slots(); num > 0; num-- {
			if item := i.view.item(num - 1); item.present && !yield(num-1, item) {
				return
			}
		}
	}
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
	if old == nil || len(old.chunks) > len(h.stamps) { // r may be older than the cache
		old = new(view)
	}
	v := &view{head: string(data), stamps: h.stamps, chunks: make([]*columns, len(h.stamps))}
	var decoding errgroup.Group // beside the reading, since a first search waits for it all
	decoding.SetLimit(64)
	for n, stamp := range h.stamps {
		if n < len(old.stamps) && old.stamps[n] == stamp {
			v.chunks[n] = old.chunks[n]
			continue
		}
		data, err := r.Get(x.chunkKey(n))
		if err != nil {
			return nil, err
		}
		decoding.Go(func() (err error) {
			v.chunks[n], err = decodeColumns(data)
			return err
		})
	}
	if err := decoding.Wait(); err != nil {
		return nil, err
	}
	v.deriveFrom(old)
	x.view.Store(v)
	return v, nil
}
