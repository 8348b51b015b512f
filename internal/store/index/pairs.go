package index

import "encoding/binary"

// pairFilter is a Bloom filter of the pairs of words that an item has in a row.
// It rules out about nine in ten of the items that hold both words of a pair
// apart, at a fraction of the size of a list of positions. An empty filter rules
// out nothing.
type pairFilter []byte

// Stored filters depend on these constants, and on the hashes below.
const (
	bitsPerPair  = 5
	filterProbes = 3
	// maxFilterBytes keeps a group small enough to rewrite at each save. A longer text has no filter.
	maxFilterBytes = 4 << 10
	// filterGroup is how many items have their filters stored together.
	filterGroup = 128
)

// hashTerm is FNV-1a, written out because hash/fnv would allocate.
func hashTerm(term string) uint64 {
	hash := uint64(14695981039346656037)
	for i := range len(term) {
		hash = (hash ^ uint64(term[i])) * 1099511628211
	}
	return hash
}

func hashPair(first, second uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash := (first*odd + second) * odd
	return (hash ^ hash>>32) * odd
}

// bit returns the place of one of a pair's bits.
func (f pairFilter) bit(pair uint64, probe int) uint64 {
	const width = 64 / filterProbes
	return pair >> (width * probe) & (1<<width - 1) * uint64(8*len(f)) >> width
}

// newPairFilter takes the hashes of an item's words, in order.
func newPairFilter(words []uint64) pairFilter {
	size := len(words)*bitsPerPair/8 + 1
	if size > maxFilterBytes {
		return nil
	}
	f := make(pairFilter, size)
	for i := 1; i < len(words); i++ {
		pair := hashPair(words[i-1], words[i])
		for probe := range filterProbes {
			bit := f.bit(pair, probe)
			f[bit/8] |= 1 << (bit % 8)
		}
	}
	return f
}

func (f pairFilter) mayHold(pairs []uint64) bool {
	if len(f) == 0 {
		return true
	}
	for _, pair := range pairs {
		for probe := range filterProbes {
			if bit := f.bit(pair, probe); f[bit/8]>>(bit%8)&1 == 0 {
				return false
			}
		}
	}
	return true
}

func (x *Index) filterKey(group uint32) []byte {
	return binary.BigEndian.AppendUint32([]byte{x.corpus, 'f'}, group)
}

func (x *Index) readFilters(r Reader, group uint32) (filters [filterGroup]pairFilter, err error) {
	data, err := r.Get(x.filterKey(group))
	if err != nil {
		return filters, err
	}
	return decodeFilters(data)
}

// decodeFilters reads a group, which is stored as the length of each filter and
// then their bytes. A group without filters is not stored.
func decodeFilters(data []byte) (filters [filterGroup]pairFilter, err error) {
	if len(data) == 0 {
		return filters, nil
	}
	c := cursor{data: data}
	var lengths [filterGroup]uint64
	for i := range lengths {
		lengths[i] = c.uint()
	}
	for i, length := range lengths {
		filters[i] = c.take(length)
	}
	return filters, c.err()
}

func encodeFilters(filters []pairFilter) (data []byte) {
	for _, filter := range filters {
		data = binary.AppendUvarint(data, uint64(len(filter)))
	}
	header := len(data)
	for _, filter := range filters {
		data = append(data, filter...)
	}
	if len(data) == header {
		return nil
	}
	return data
}

// putFilters stores the filters of items whose numbers ascend.
func (x *Index) putFilters(w Writer, nums []uint32, filters []pairFilter) error {
	for i := 0; i < len(nums); {
		group := nums[i] / filterGroup
		stored, err := x.readFilters(w, group)
		if err != nil {
			return err
		}
		for ; i < len(nums) && nums[i]/filterGroup == group; i++ {
			stored[nums[i]%filterGroup] = filters[i]
		}
		if err := putOrDelete(w, x.filterKey(group), encodeFilters(stored[:])); err != nil {
			return err
		}
	}
	return nil
}

// RequirePhrases takes out of the matches most items that lack one of the
// phrases, and none that holds them all. Only an item's text can tell the rest
// apart. Each term of each phrase must have been required.
func (s *Scores) RequirePhrases(r Reader, phrases [][]string) error {
	var pairs []uint64
	for _, phrase := range phrases {
		for i := 1; i < len(phrase); i++ {
			pairs = append(pairs, hashPair(hashTerm(phrase[i-1]), hashTerm(phrase[i])))
		}
	}
	if pairs == nil {
		return nil
	}
	for num := range s.Matches(0) {
		filter, err := s.filterOf(r, num)
		if err != nil {
			return err
		}
		if !filter.mayHold(pairs) {
			s.cells[num].required = 0
		}
	}
	return nil
}

// MayHavePair reports whether an item has one term right after another. About
// one answer in ten is a false yes, and it is always no for a very long item.
// It is quickest when called in order of number.
func (s *Scores) MayHavePair(r Reader, num uint32, first, second string) (bool, error) {
	filter, err := s.filterOf(r, num)
	return len(filter) > 0 && filter.mayHold([]uint64{hashPair(hashTerm(first), hashTerm(second))}), err
}
