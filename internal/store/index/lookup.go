package index

import (
	"bytes"
	"cmp"
	"slices"
)

// listsOfAny is listsOf for a term with all its spellings. No item is in two of the lists.
func (x *Index) listsOfAny(r Reader, term Term, segments uint32, tail []byte) (lists []list, count int, err error) {
	if term.Also == nil {
		return x.listsOf(r, term.Text, segments, tail)
	}
	type posting struct{ num, freq uint32 }
	var postings []posting
	for _, text := range append([]string{term.Text}, term.Also...) {
		if lists, _, err = x.listsOf(r, text, segments, tail); err != nil {
			return nil, 0, err
		}
		for _, l := range lists {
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
	return []list{all}, int(all.count), nil
}

// Vocabulary is the terms of the items that one reader may see.
type Vocabulary struct {
	x       *Index
	r       Reader
	view    *view
	tail    []byte
	visible func(Item) bool
}

// Vocabulary returns the terms of the items that visible accepts.
func (x *Index) Vocabulary(r Reader, visible func(Item) bool) (*Vocabulary, error) {
	v, tail, err := x.open(r)
	return &Vocabulary{x, r, v, tail, visible}, err
}

// shows reports whether a list has a visible item.
func (v *Vocabulary) shows(l list) bool {
	for num := range l.all() {
		if num < v.view.slots() && v.visible(v.view.item(num)) {
			return true
		}
	}
	return false
}

// Has reports whether a term is in the vocabulary.
func (v *Vocabulary) Has(term string) (bool, error) {
	segments := v.x.segments(v.view)
	for segment := range segments + 1 {
		l, err := v.x.listIn(v.r, term, segment, segments, v.tail)
		if err != nil || v.shows(l) {
			return err == nil, err
		}
	}
	return false, nil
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
	for segment := range v.x.segments(v.view) {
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
	err = search(v.tail)
	return found, err
}
