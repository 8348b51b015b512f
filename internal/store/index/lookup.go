package index

import (
	"bytes"
	"cmp"
	"slices"
)

// holdersOfAny is holdersOf for a term with all its spellings.
func (s snapshot) holdersOfAny(term Term) (h holders, err error) {
	if term.Also == nil {
		return s.holdersOf(term.Text)
	}
	type posting struct{ num, freq uint32 }
	var postings []posting
	for _, text := range append([]string{term.Text}, term.Also...) {
		spelled, err := s.holdersOf(text)
		if err != nil {
			return h, err
		}
		for _, l := range spelled.lists {
			for num, freq := range l.all() {
				postings = append(postings, posting{num, freq})
			}
		}
	}
	slices.SortFunc(postings, func(a, b posting) int { return cmp.Compare(a.num, b.num) })
	var all list
	for i, p := range postings {
		if i+1 < len(postings) && postings[i+1].num == p.num {
			postings[i+1].freq += p.freq
		} else {
			all.add(p.num, p.freq)
		}
	}
	h.add(s.view, all)
	return h, nil
}

// Vocabulary is the terms of the items that one reader may see.
type Vocabulary struct {
	snapshot
	visible func(Item) bool
}

// Vocabulary returns the terms of the items that visible accepts.
func (x *Index) Vocabulary(r Reader, visible func(Item) bool) (*Vocabulary, error) {
	s, err := x.open(r)
	return &Vocabulary{s, visible}, err
}

// shows reports whether a list has a visible item.
func (v *Vocabulary) shows(l list) bool {
	for num := range l.all() {
		if num < v.slots() && v.visible(v.item(num)) {
			return true
		}
	}
	return false
}

// Has reports whether a term is in the vocabulary.
func (v *Vocabulary) Has(term string) (bool, error) {
	h, err := v.holdersOf(term)
	return slices.ContainsFunc(h.lists, v.shows), err
}

// Starting returns the terms that start with prefix and that wanted accepts. A
// term may be listed more than once. wanted must not keep its argument.
func (v *Vocabulary) Starting(prefix string, wanted func(term []byte) bool) (found []string, err error) {
	start := []byte(prefix)
	search := func(data []byte) error {
		c := cursor{data: data}
		for c.more() {
			if term, l := c.list(); bytes.HasPrefix(term, start) && wanted(term) && v.shows(l) {
				found = append(found, string(term))
			}
		}
		return c.err()
	}
	places, tail, err := v.places()
	if err != nil {
		return nil, err
	}
	for _, segment := range places {
		from := v.x.blockKey(segment, prefix)
		to := v.x.blockKey(segment, prefix+"\xff") // no UTF-8 text has that byte
		_, data, err := v.r.Last(v.x.blockKey(segment, ""), from)
		for key := from; key != nil; key, data, err = v.r.First(append(key, 0), to) {
			if err = cmp.Or(err, search(data)); err != nil {
				break
			}
		}
		if err != nil {
			return nil, err
		}
	}
	err = search(tail)
	return found, err
}
