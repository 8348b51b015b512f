package index

// Term is one term of a query.
type Term struct {
	Text string
	// Also lists other spellings, each of which counts as the term itself.
	Also []string
	// Weight multiplies the term's score. A term of no weight matches nothing: it only sets its flags.
	Weight float64
	// Required terms must all be in an item for it to match.
	Required bool
	// Flags are set on the items that hold the term, for [Scores.Flags].
	Flags uint16
}

// Scores holds the BM25 score of every item for one query. Release it when done.
type Scores struct {
	// Rarity is the inverse document frequency of each term of the query among
	// all items, or 0 for a term that none holds.
	Rarity []float64

	x        *Index
	view     *view
	required uint16
	cells    []cell   // by item; zero outside touched and flagged
	flagged  []uint32 // the items that hold a term of no weight
	touched  []uint64 // a bit for each item that holds any term

	filters loadedFilters

	threads        []threadCell // by thread; zero outside touchedThreads
	touchedThreads []uint32
	inTerm         []uint32 // the threads that hold the current term
}

type cell struct {
	score    float32
	required uint16 // how many required terms the item holds
	flags    uint16
}

type threadCell struct {
	score float32
	freq  uint32 // of the current term
}

// Score scores every item against a query of distinct terms. Each thread is
// scored too, as if it were one item.
func (x *Index) Score(r Reader, query []Term) (*Scores, error) {
	v, err := x.open(r)
	if err != nil {
		return nil, err
	}
	s := x.spare.Swap(nil)
	if s == nil {
		s = &Scores{x: x}
	}
	s.view, s.required, s.Rarity = v.view, 0, make([]float64, len(query))
	s.cells, s.touched = zeros(s.cells, int(v.slots())), zeros(s.touched, int(v.slots()/64))
	s.threads = zeros(s.threads, len(v.threads))
	for i, term := range query {
		if term.Required {
			s.required++
		}
		h, err := v.holdersOfAny(term)
		if err != nil {
			return nil, err
		}
		if h.count == 0 {
			continue
		}
		s.Rarity[i] = rarity(v.count, float64(h.count))
		if term.Weight == 0 {
			s.flag(h.lists, term.Flags)
			continue
		}
		formulas := v.formulas(term.Weight, h)
		for _, l := range h.lists {
			if err := s.addItems(l, term, &formulas); err != nil {
				return nil, err
			}
		}
		s.addThreads(term)
	}
	return s, nil
}

// zeros returns n zero values, in the memory of spare if that has room.
func zeros[T any](spare []T, n int) []T {
	if n > cap(spare) {
		return make([]T, n, n+n/16)
	}
	return spare[:n]
}

// Rarity returns each term's inverse document frequency, or 0 if no item holds it.
func (x *Index) Rarity(r Reader, terms []string) ([]float64, error) {
	v, err := x.open(r)
	if err != nil {
		return nil, err
	}
	rarities := make([]float64, len(terms))
	for i, term := range terms {
		h, err := v.holdersOf(term)
		if err != nil {
			return nil, err
		}
		if h.count > 0 {
			rarities[i] = rarity(v.count, float64(h.count))
		}
	}
	return rarities, nil
}

// occurrence is a posting on its way to being scored.
type occurrence struct {
	num, freq uint32
	weight    weight
	score     float32 // from earlier terms
}

func (s *Scores) addItems(l list, term Term, formulas *[2]bm25) error {
	run := make([]occurrence, 0, 128)
	for num, freq := range l.all() {
		if int(num) >= len(s.cells) {
			return errDamaged
		}
		if run = append(run, occurrence{num: num, freq: freq}); len(run) == cap(run) {
			s.addRun(run, term, formulas)
			run = run[:0]
		}
	}
	s.addRun(run, term, formulas)
	return nil
}

func (s *Scores) addRun(run []occurrence, term Term, formulas *[2]bm25) {
	// In a loop with nothing else, the processor waits for many reads at once.
	chunks, cells := s.view.chunks, s.cells
	for i := range run {
		o := &run[i]
		o.weight, o.score = chunks[o.num/chunkSize].weights[o.num%chunkSize], cells[o.num].score
	}
	for _, o := range run {
		s.touched[o.num/64] |= 1 << (o.num % 64)
		c := &cells[o.num]
		c.score = o.score + formulas[o.weight.side()].score(o.freq, o.weight.length())
		c.flags |= term.Flags
		if term.Required {
			c.required++
		}
		// A sensitive item must not lift the rest of its conversation.
		if o.weight.thread != 0 && !o.weight.sensitive() {
			t := &s.threads[o.weight.thread]
			if t.freq == 0 {
				s.inTerm = append(s.inTerm, o.weight.thread)
			}
			t.freq += o.freq
		}
	}
}

func (s *Scores) flag(lists []list, flags uint16) {
	for _, l := range lists {
		for num := range l.all() {
			if int(num) < len(s.cells) {
				s.cells[num].flags |= flags
				s.flagged = append(s.flagged, num)
			}
		}
	}
}

func (s *Scores) addThreads(term Term) {
	v := s.view
	formula := newBM25(term.Weight*rarity(v.threadCount, float64(len(s.inTerm))), v.threadTotal, v.threadCount)
	for _, thread := range s.inTerm {
		t := &s.threads[thread]
		if t.score == 0 {
			s.touchedThreads = append(s.touchedThreads, thread)
		}
		t.score += formula.score(t.freq, v.threads[thread].length)
		t.freq = 0
	}
	s.inTerm = s.inTerm[:0]
}

// Release hands the scores' memory to a later query.
func (s *Scores) Release() {
	for i, word := range s.touched {
		if word != 0 {
			clear(s.cells[64*i:][:64])
		}
	}
	clear(s.touched)
	for _, num := range s.flagged {
		s.cells[num] = cell{}
	}
	s.flagged = s.flagged[:0]
	for _, thread := range s.touchedThreads {
		s.threads[thread] = threadCell{}
	}
	s.touchedThreads, s.view = s.touchedThreads[:0], nil
	s.filters = loadedFilters{}
	s.x.spare.Store(s)
}
