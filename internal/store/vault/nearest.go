package vault

import (
	"cmp"
	"slices"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/index/vectors"
)

// codeCache holds the codes in memory. It may be ahead of a reader's view: it
// only proposes passages, which are then read from that view.
type codeCache struct {
	mu           sync.Mutex
	space, stamp int
	tables       map[byte]vectors.Table // by corpus; never changed once shared
}

// LoadCodes brings the codes into memory, so that the first search need not.
func (r *Reader) LoadCodes() { r.codes() }

// codes reads only the chunks that have changed since it last ran.
func (r *Reader) codes() map[byte]vectors.Table {
	c := &r.vault.codes
	c.mu.Lock()
	defer c.mu.Unlock()
	var space, stamp int
	for row := range r.rows("SELECT space, stamp FROM embedding") {
		space, stamp = row.int(), row.int()
	}
	if space < c.space || space == c.space && stamp <= c.stamp {
		return c.tables
	}
	fresh := map[byte]vectors.Table{}
	if space == c.space {
		for corpus, table := range c.tables {
			fresh[corpus] = slices.Clone(table)
		}
	}
	for row := range r.rows("SELECT key >> 48, key & 0xffffff, codes "+
		"FROM vector_codes INDEXED BY vector_codes_by_stamp WHERE stamp > ? AND space = ?", c.stamp, space) {
		corpus, chunk := byte(row.int()), row.int()
		table := fresh[corpus]
		table = append(table, make(vectors.Table, max(0, chunk+1-len(table)))...)
		table[chunk], fresh[corpus] = row.bytes(), table
	}
	if r.err == nil {
		c.space, c.stamp, c.tables = space, stamp, fresh
	}
	return fresh
}

// Near is the passage of an item that is most like a query.
type Near struct {
	Num        uint32
	Start, End int     // in the item's [Wording.Text]
	Similarity float32 // the cosine
}

// Probe compares one vector with the items of one kind.
type Probe struct {
	r        *Reader
	kind     memory.Kind
	space    int
	query    []float32
	centred  []float32
	atCentre float32 // the query's product with the centre
}

// Probe prepares to compare a unit vector of the vault's space with items.
func (r *Reader) Probe(kind memory.Kind, query []float32) *Probe {
	e := r.Embedding()
	return &Probe{r, kind, e.Generation, query, vectors.Less(query, e.Centre), vectors.Dot(query, e.Centre)}
}

// How many passages a search reads and compares in full. Assistants' are sought
// apart, as they are so many that they would crowd out what people wrote.
const (
	shortlist          = 300
	assistantShortlist = 100
)

// Seek starts a scan for the items most like the query, among those that keep
// accepts, and lets the caller work meanwhile: keep must not use the reader.
// nearest waits, and returns them best first. The further down, the likelier that
// a better one was missed.
func (p *Probe) Seek(keep func(index.Item) bool) (nearest func() []Near) {
	items, err := p.r.vault.indexes[p.kind].Items(p.r.store())
	if p.r.fail(err); err != nil {
		return func() []Near { return nil }
	}
	codes := p.r.codes()[KindOf(p.kind).corpus]
	scan := func(assistant bool, n int) <-chan []vectors.Place {
		scanned := make(chan []vectors.Place, 1)
		go func() {
			if items.Count(assistant) == 0 {
				close(scanned)
				return
			}
			scanned <- codes.Shortlist(p.centred, n, func(num uint32) bool {
				if items.IsAssistant(num) != assistant {
					return false
				}
				item, ok := items.At(num)
				return ok && keep(item)
			})
		}()
		return scanned
	}
	people, assistants := scan(false, shortlist), scan(true, assistantShortlist)
	return sync.OnceValue(func() []Near { return p.ranked(append(<-people, <-assistants...)) })
}

// ranked compares passages in full, and keeps the best of each item.
func (p *Probe) ranked(places []vectors.Place) []Near {
	found := make([]Near, 0, len(places))
	for _, at := range places {
		if near, ok := p.among(at.Num, int(at.Passage), 1); ok {
			found = append(found, near)
		}
	}
	slices.SortFunc(found, func(a, b Near) int {
		return cmp.Or(cmp.Compare(b.Similarity, a.Similarity), cmp.Compare(b.Num, a.Num))
	})
	seen := make(map[uint32]bool, len(found))
	return slices.DeleteFunc(found, func(n Near) bool {
		defer func() { seen[n.Num] = true }()
		return seen[n.Num]
	})
}

// To compares the query with one item, if that has vectors.
func (p *Probe) To(num uint32) (Near, bool) { return p.among(num, 0, MaxPassages) }

func (p *Probe) among(num uint32, first, count int) (best Near, ok bool) {
	for row := range p.r.rows("SELECT start, stop, vector FROM vectors WHERE key >= ?1 AND key < ?1 + ?2 "+
		"AND space = ?3",
		vectorKey(Handle{p.kind, num})+int64(first), count, p.space) {
		near := Near{num, row.int(), row.int(), p.atCentre + p.r.packed(row, len(p.query)).Dot(p.query)}
		if !ok || near.Similarity > best.Similarity {
			best, ok = near, true
		}
	}
	return best, ok
}
