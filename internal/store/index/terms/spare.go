package terms

import (
	"sync/atomic"
	"time"
)

// An import comes in many batches that use the same words, so the last scanner is
// kept for a moment. A sync.Pool would lose it to the collections in between.
var (
	spare     atomic.Pointer[Scanner]
	dropSpare = time.AfterFunc(time.Hour, func() { spare.Store(nil) })
)

const (
	spareTime    = time.Second
	maxSpellings = 8 * maxCachedWords // keeps the numbers small enough to index a table
)

// Borrow returns a scanner that may know many words already. Hand it back with [Scanner.Return].
func Borrow() *Scanner {
	if s := spare.Swap(nil); s != nil {
		return s
	}
	return new(Scanner)
}

// Return ends the use of a borrowed scanner.
func (s *Scanner) Return() {
	if s.spellings < maxSpellings {
		spare.Store(s)
		dropSpare.Reset(spareTime)
	}
}
