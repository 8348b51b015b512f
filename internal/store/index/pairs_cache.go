package index

import "sync"

// filterCacheBytes holds the filters of about 80 MB of text. Past that they are read each time.
const filterCacheBytes = 8 << 20

// filterCache keeps groups of pair filters in memory, as they are stored.
type filterCache struct {
	mu     sync.Mutex
	groups map[uint32]cachedFilters
	size   int
}

type cachedFilters struct {
	chunk *columns // that it was read with. A filter changes only with its item's chunk.
	data  []byte
}

func (x *Index) cachedFilters(r Reader, group uint32, chunk *columns) ([]byte, error) {
	c := &x.filters
	c.mu.Lock()
	cached := c.groups[group]
	c.mu.Unlock()
	if cached.chunk == chunk {
		return cached.data, nil
	}
	data, err := r.Get(x.filterKey(group))
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups == nil {
		c.groups = map[uint32]cachedFilters{}
	}
	c.size -= len(c.groups[group].data)
	if delete(c.groups, group); c.size+len(data) <= filterCacheBytes {
		c.groups[group], c.size = cachedFilters{chunk, data}, c.size+len(data)
	}
	return data, nil
}

// loadedFilters is the group of filters that a query read last.
type loadedFilters struct {
	loaded bool
	group  uint32
	all    [filterGroup]pairFilter
}

func (s *Scores) filterOf(r Reader, num uint32) (pairFilter, error) {
	f := &s.filters
	if group := num / filterGroup; !f.loaded || f.group != group {
		data, err := s.x.cachedFilters(r, group, s.view.chunks[num/chunkSize])
		if err == nil {
			f.all, err = decodeFilters(data)
		}
		if f.loaded, f.group = err == nil, group; err != nil {
			return nil, err
		}
	}
	return f.all[num%filterGroup], nil
}
