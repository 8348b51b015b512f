package health

import (
	"cmp"
	"slices"
	"sort"
)

// cover is a union of spans.
type cover struct {
	spans   []span
	settled int // how many of them are in order and apart
}

func (c *cover) add(s span) {
	if c.spans = append(c.spans, s); len(c.spans) > 2*c.settled+4096 {
		c.settle()
	}
}

// settle joins the spans that touch. Measuring needs it after any add.
func (c *cover) settle() {
	if c.settled == len(c.spans) {
		return
	}
	slices.SortFunc(c.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := c.spans[:1]
	for _, s := range c.spans[1:] {
		if last := &joined[len(joined)-1]; s.start <= last.end {
			last.end = max(last.end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	c.spans, c.settled = joined, len(joined)
}

// seconds returns how much of s is covered.
func (c *cover) seconds(s span) (n int64) {
	for _, part := range c.spans[c.from(s.start):] {
		if part.start >= s.end {
			break
		}
		n += min(part.end, s.end) - max(part.start, s.start)
	}
	return n
}

// from returns the index of the first span that ends at or after an instant.
func (c *cover) from(instant int64) int {
	return sort.Search(len(c.spans), func(i int) bool { return c.spans[i].end >= instant })
}

// share is [cover.seconds] as a fraction. An instant is covered or not.
func (c *cover) share(s span) float64 {
	if s.end > s.start {
		return float64(c.seconds(s)) / float64(s.end-s.start)
	}
	if i := c.from(s.start); i < len(c.spans) && c.spans[i].start <= s.start {
		return 1
	}
	return 0
}
