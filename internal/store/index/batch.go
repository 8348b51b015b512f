package index

import (
	"maps"
	"slices"
	"strings"

	"mycelium/internal/store/index/terms"
)

// Batch gathers items to be added together. A large one is analysed on another
// goroutine, while its caller stores the items. The zero value is ready.
type Batch struct {
	waiting []unanalysed
	// analysed yields once the records handed off so far are done: what they
	// panicked with, or nil.
	analysed chan any

	scanner    *terms.Scanner
	lists      map[string]*growingList
	bySpelling []*growingList // spares most tokens a second look-up
	inItem     []*growingList // the lists that the current item adds to
	nums       []uint32
	items      []Item
	filters    []pairFilter
	words      []uint64 // the hashes of the current item's words, in order
}

// handOff is how many records go to another goroutine at a time.
const handOff = 128

type unanalysed struct {
	num  uint32
	item Item
	text Text
}

type growingList struct {
	list
	freq uint32 // in the current item
	hash uint64 // of the term
}

// Add takes one record. Numbers start at 1, must ascend within a batch, and
// must not be in the index already: to revise an item, remove it first.
func (b *Batch) Add(num uint32, item Item, text Text) {
	if b.waiting = append(b.waiting, unanalysed{num, item, text}); len(b.waiting) < handOff {
		return
	}
	records, before, done := b.waiting, b.analysed, make(chan any, 1)
	b.waiting, b.analysed = make([]unanalysed, 0, handOff), done
	go func() {
		defer func() { done <- recover() }()
		b.analyse(before, records)
	}()
}

// analyse adds records to the lists, once those before them are in.
func (b *Batch) analyse(before chan any, records []unanalysed) {
	if before == nil {
		b.scanner, b.lists = terms.Borrow(), make(map[string]*growingList, 16*len(records))
	} else if failure := <-before; failure != nil {
		panic(failure)
	}
	for _, r := range records {
		r.item.Length, r.item.present = 0, true
		r.text.scan(b.scanner, func(t terms.Token) {
			var l *growingList
			if int(t.Spelling) < len(b.bySpelling) {
				l = b.bySpelling[t.Spelling]
			}
			if l == nil {
				l = b.listOf(t.Term, t.Spelling)
			}
			if t.Spells() {
				b.words = append(b.words, l.hash)
			}
			if l.freq++; l.freq == 1 {
				b.inItem = append(b.inItem, l)
			}
			r.item.Length++
		})
		for _, l := range b.inItem {
			l.add(r.num, l.freq)
			l.freq = 0
		}
		b.filters = append(b.filters, newPairFilter(b.words))
		b.inItem, b.words = b.inItem[:0], b.words[:0]
		b.nums, b.items = append(b.nums, r.num), append(b.items, r.item)
	}
}

func (b *Batch) listOf(term string, spelling uint32) *growingList {
	l := b.lists[term]
	if l == nil {
		l = &growingList{list: list{term: term}, hash: hashTerm(term)}
		b.lists[term] = l
	}
	// A borrowed scanner's numbers may be large, and a table of them pays only for many records.
	if spelling != 0 && len(b.nums) >= handOff/8 {
		if missing := int(spelling) + 1 - len(b.bySpelling); missing > 0 {
			b.bySpelling = append(b.bySpelling, make([]*growingList, missing)...)
		}
		b.bySpelling[spelling] = l
	}
	return l
}

// sorted ends the batch, and returns its lists.
func (b *Batch) sorted() block {
	b.analyse(b.analysed, b.waiting)
	b.scanner.Return()
	grown := slices.AppendSeq(make([]*growingList, 0, len(b.lists)), maps.Values(b.lists))
	slices.SortFunc(grown, func(a, b *growingList) int { return strings.Compare(a.term, b.term) })
	lists := make(block, len(grown))
	for i, l := range grown {
		lists[i] = l.list
	}
	*b = Batch{nums: b.nums, items: b.items, filters: b.filters}
	return lists
}
