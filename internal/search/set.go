package search

// itemSet is a set of item numbers. A map would cost a tenth of a search.
type itemSet struct {
	bits []uint64
	size int
}

func (f *finder) newSet() *itemSet { return &itemSet{bits: make([]uint64, f.scores.Slots()/64)} }

func (s *itemSet) has(num uint32) bool { return s.bits[num/64]>>(num%64)&1 != 0 }

func (s *itemSet) add(num uint32) {
	if !s.has(num) {
		s.bits[num/64] |= 1 << (num % 64)
		s.size++
	}
}
