package index

import (
	"slices"
	"sync"
)

// snapshot looks terms up in one view of the store.
type snapshot struct {
	*view
	x *Index
	r Reader
	// waiting is read only if some term is not in the cache.
	waiting func() (waiting, error)
}

// waiting is what has not been merged into the segments yet.
type waiting struct {
	runs []uint32
	tail []byte
}

func (x *Index) open(r Reader) (snapshot, error) {
	v, err := x.viewOf(r)
	return snapshot{v, x, r, sync.OnceValues(func() (w waiting, err error) {
		if w.runs, err = x.runs(r); err == nil {
			w.tail, err = r.Get(x.tailKey())
		}
		return w, err
	})}, err
}

// places returns the numbers of all segments and runs, and the tail.
func (s snapshot) places() (numbers []uint32, tail []byte, err error) {
	for segment := uint32(0); s.count > 0 && segment <= s.x.segmentOf(s.slots()-1); segment++ {
		numbers = append(numbers, segment)
	}
	w, err := s.waiting()
	return append(numbers, w.runs...), w.tail, err
}

// holders is all the postings of a term. No item is in two of the lists.
type holders struct {
	lists             []list
	count, assistants int
}

func (h *holders) add(v *view, l list) {
	if l.count > 0 {
		h.lists, h.count, h.assistants = append(h.lists, l), h.count+int(l.count), h.assistants+v.assistantsIn(l)
	}
}

// termCacheBytes is room for the common words, whose long lists cost the most to read.
const termCacheBytes = 1 << 20

// termCache holds the terms that were last looked up in one view.
type termCache struct {
	mu    sync.Mutex
	terms map[string]holders
	size  int
}

func (c *termCache) get(term string) (h holders, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	h, ok = c.terms[term]
	return h, ok
}

func (c *termCache) put(term string, h holders, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += size; c.terms == nil || c.size > termCacheBytes {
		c.terms, c.size = map[string]holders{}, size
	}
	c.terms[term] = h
}

// holdersOf returns a term's lists in the segments, the runs and the tail. They must not be changed.
func (s snapshot) holdersOf(term string) (holders, error) {
	h, cached := s.recent.get(term)
	if cached {
		return h, nil
	}
	const overhead = 128 // bytes, about, of an entry and of each of its lists
	size := overhead
	places, tail, err := s.places()
	if err != nil {
		return h, err
	}
	for i := range len(places) + 1 {
		data := tail
		if i < len(places) {
			if _, data, err = s.r.Last(s.x.blockKey(places[i], ""), s.x.blockKey(places[i], term)); err != nil {
				return holders{}, err
			}
		}
		l, err := findList(data, term)
		if err != nil {
			return holders{}, err
		}
		l.data, size = slices.Clone(l.data), size+overhead+len(l.data) // or it would keep its whole block alive
		h.add(s.view, l)
	}
	s.recent.put(term, h, size)
	return h, nil
}
