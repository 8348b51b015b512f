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
	// tail is read only if some term is not in the cache.
	tail func() ([]byte, error)
}

func (x *Index) open(r Reader) (snapshot, error) {
	v, err := x.viewOf(r)
	return snapshot{v, x, r, sync.OnceValues(func() ([]byte, error) { return r.Get(x.tailKey()) })}, err
}

func (s snapshot) segments() uint32 {
	if s.count == 0 {
		return 0
	}
	return s.x.segmentOf(s.slots()-1) + 1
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

// holdersOf returns a term's lists in the segments and the tail. They must not be changed.
func (s snapshot) holdersOf(term string) (holders, error) {
	h, cached := s.recent.get(term)
	if cached {
		return h, nil
	}
	const overhead = 128 // bytes, about, of an entry and of each of its lists
	size := overhead
	for segment := range s.segments() + 1 {
		l, err := s.listIn(segment, term)
		if err != nil {
			return holders{}, err
		}
		l.data, size = slices.Clone(l.data), size+overhead+len(l.data) // or it would keep its whole block alive
		h.add(s.view, l)
	}
	s.recent.put(term, h, size)
	return h, nil
}

// listIn returns a term's list in one segment. The one after the last segment is the tail.
func (s snapshot) listIn(segment uint32, term string) (_ list, err error) {
	var data []byte
	if segment == s.segments() {
		data, err = s.tail()
	} else {
		_, data, err = s.r.Last(s.x.blockKey(segment, ""), s.x.blockKey(segment, term))
	}
	if err != nil {
		return list{}, err
	}
	return findList(data, term)
}
