package index

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"

	"mycelium/internal/store/index/terms"
)

// Audit compares an index with the records it should hold, in constant memory
// beyond the items: each side sums a hash of every occurrence of every term.
type Audit struct {
	x       *Index
	r       Reader
	view    *view
	seed    maphash.Seed
	scanner terms.Scanner

	records int
	wrong   int // records whose item differs
	sum     uint64

	words []uint64 // the hashes of the current record's words
}

// Audit starts a comparison. Call Expect for every record, then Finish.
func (x *Index) Audit(r Reader) (*Audit, error) {
	// A fresh index, so that what is stored is checked and not what is cached.
	fresh := &Index{corpus: x.corpus, layout: x.layout}
	v, err := fresh.viewOf(r)
	return &Audit{x: x, r: r, view: v, seed: maphash.MakeSeed()}, err
}

// subtractFilters takes the stored pair filters from the sum.
func (a *Audit) subtractFilters() error {
	for group := range a.view.slots() / filterGroup {
		filters, err := a.x.readFilters(a.r, group)
		if err != nil {
			return err
		}
		for i, filter := range filters {
			if len(filter) > 0 {
				a.sum -= a.hash(string(filter), group*filterGroup+uint32(i))
			}
		}
	}
	return nil
}

func (a *Audit) hash(term string, num uint32) uint64 {
	return maphash.Comparable(a.seed, [2]uint64{maphash.String(a.seed, term), uint64(num)})
}

// Expect says that the index should hold this record.
func (a *Audit) Expect(num uint32, item Item, text Text) {
	item.Num, item.Length, item.present = num, 0, true
	a.words = a.words[:0]
	text.scan(&a.scanner, func(t terms.Token) {
		a.sum += a.hash(t.Term, num)
		item.Length++
		if t.Spells() {
			a.words = append(a.words, hashTerm(t.Term))
		}
	})
	if filter := newPairFilter(a.words); filter != nil {
		a.sum += a.hash(string(filter), num)
	}
	a.records++
	if num >= a.view.slots() || a.view.item(num) != item {
		a.wrong++
	}
}

// Finish describes each way in which the index differs from the records.
func (a *Audit) Finish() (problems []string, err error) {
	malformed := 0
	subtract := func(b block, segment uint32) {
		for i, l := range b {
			var count, last uint32
			for num, freq := range l.all() {
				a.sum -= a.hash(l.term, num) * uint64(freq)
				if num <= last || segment < firstRun && a.x.segmentOf(num) != segment {
					malformed++
				}
				count, last = count+1, num
			}
			if count == 0 || count != l.count || last != l.last || i > 0 && b[i-1].term >= l.term {
				malformed++
			}
		}
	}
	if err := a.subtractFilters(); err != nil {
		return nil, err
	}
	tail, err := a.x.readTail(a.r)
	if err != nil {
		return nil, err
	}
	subtract(tail, firstRun) // like a run, it may hold any item
	var previous []byte      // the key that the last term so far would have
	err = eachBlock(a.r, a.x.blockKey(0, ""), []byte{a.x.corpus, 'p' + 1}, func(key []byte, b block) error {
		if len(b) == 0 || len(key) < len(a.x.blockKey(0, "")) {
			return errDamaged
		}
		segment := binary.BigEndian.Uint32(key[2:])
		if !bytes.Equal(key, a.x.blockKey(segment, b[0].term)) || bytes.Compare(previous, key) >= 0 {
			malformed++
		}
		previous = a.x.blockKey(segment, b[len(b)-1].term)
		subtract(b, segment)
		return nil
	})
	if a.view.count != a.records {
		problems = append(problems, fmt.Sprintf("it lists %d items where there are %d", a.view.count, a.records))
	}
	if a.wrong > 0 {
		problems = append(problems, fmt.Sprintf("%d items are missing or wrongly described", a.wrong))
	}
	if malformed > 0 {
		problems = append(problems, fmt.Sprintf("%d postings lists are malformed", malformed))
	}
	if a.sum != 0 {
		problems = append(problems, "its terms differ from the content's")
	}
	return problems, err
}
