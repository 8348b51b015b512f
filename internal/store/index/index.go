// Package index is an inverted index with exact BM25 scores, kept in an ordered
// key-value store that its caller supplies.
//
// Postings are grouped in segments of 65,536 item numbers, and packed into
// blocks of neighbouring terms. Recent items sit in one small block, the tail,
// and then in a few runs, until there are enough to merge. Removing an item rewrites its blocks, so no
// trace of its terms remains.
//
// Postings hold no positions. For phrases, each item has a small filter of the
// pairs of words that it has in a row.
package index

import (
	"encoding/binary"
	"sync/atomic"

	"mycelium/internal/memory"
	"mycelium/internal/store/index/terms"
)

// Reader is one consistent view of an ordered key-value store. The slices it
// returns are the caller's to keep.
type Reader interface {
	// Get returns the value at key, or nil.
	Get(key []byte) ([]byte, error)
	// First returns the entry with the least key in [from, to), or a nil key.
	First(from, to []byte) (key, value []byte, err error)
	// Last returns the entry with the greatest key in [from, to], or a nil key.
	Last(from, to []byte) (key, value []byte, err error)
	// NextKey returns the least key in (after, to), or nil.
	NextKey(after, to []byte) ([]byte, error)
}

// Writer is a [Reader] whose changes commit or vanish together.
type Writer interface {
	Reader
	Put(key, value []byte) error
	Delete(key []byte) error
}

// Item is what ranking and filters know of an indexed record.
type Item struct {
	// Num is the item's number. The index sets it.
	Num      uint32
	Time     int64  // Unix milliseconds
	Position int64  // orders the items of a thread, with ties by number
	Thread   uint32 // a small number shared by a conversation, or 0
	Speaker  uint32 // opaque to the index
	// Length is the number of terms indexed. The index sets it.
	Length    uint32
	Sensitive bool
	// Assistant marks what an assistant wrote. Such items are scored against one
	// another, and so are all the rest: the two differ widely in length and words.
	Assistant bool
	// Superseded marks a message that was edited away.
	Superseded bool
	present    bool
}

// Text is the words of a record.
type Text struct {
	Fields []string
	// Author's words are indexed apart, as [AuthorTerm] spells them.
	Author string
}

// AuthorTerm returns the term under which a word of an author's name is indexed.
func AuthorTerm(term string) string { return "\x01" + term }

// scan calls emit for each occurrence of each term of the text.
func (t Text) scan(s *terms.Scanner, emit func(terms.Token)) {
	for _, field := range t.Fields {
		s.Scan(field, emit)
	}
	s.Scan(t.Author, func(token terms.Token) { emit(terms.Token{Term: AuthorTerm(token.Term), Class: terms.Part}) })
}

// Index is one corpus in a store. It holds only caches, which follow whatever
// view of the store each call is given, and is safe for concurrent use.
type Index struct {
	corpus byte
	layout layout

	view atomic.Pointer[view]
	// spare is the memory of the last query. A pool would keep one for each core,
	// and lose them to every collection.
	spare   atomic.Pointer[Scores]
	filters filterCache
}

// layout holds the sizes of the stored structures. Tests shrink them.
type layout struct {
	segmentBits int // item numbers in a segment, as a power of two
	blockBytes  int // a block is split past this size
	tailBytes   int // the tail is merged past this size
	sweepItems  int // removing more items than this from a segment reads all of it
	runs        int // at most this many wait to be merged
	runBytes    int // more than this is merged at once
}

// New returns the index of one corpus. Its keys all start with that byte.
func New(corpus byte) *Index {
	sizes := layout{
		segmentBits: 16, blockBytes: 3900, tailBytes: 32 << 10, sweepItems: 256, runs: 7, runBytes: 1 << 20,
	}
	return &Index{corpus: corpus, layout: sizes}
}

func (x *Index) headKey() []byte { return []byte{x.corpus, 'h'} }

func (x *Index) tailKey() []byte { return []byte{x.corpus, 't'} }

func (x *Index) chunkKey(chunk int) []byte {
	return binary.BigEndian.AppendUint32([]byte{x.corpus, 'i'}, uint32(chunk))
}

// blockKey names the block that starts with term. With no term, it is below
// every key of the segment.
func (x *Index) blockKey(segment uint32, term string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{x.corpus, 'p'}, segment), term...)
}

func (x *Index) segmentOf(num uint32) uint32 { return num >> x.layout.segmentBits }

var errDamaged = memory.Errorf(memory.Damaged,
	"the vault is damaged: its search index cannot be read; run `mycelium check`")
