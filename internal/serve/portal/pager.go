package portal

import (
	"net/url"
	"strconv"
)

// pageSize is how many entries a listing shows at once.
const pageSize = 60

// pager leads to the rest of a listing.
type pager struct {
	First, Last, Total int // counting from 1; Total is 0 if unknown
	Previous, Next     string
}

// queryInt reads a number from a query, and moves it inside its bounds.
func queryInt(q url.Values, name string, fallback, least, most int) int {
	n, err := strconv.Atoi(q.Get(name))
	if err != nil {
		n = fallback
	}
	return max(least, min(n, most))
}

// paged returns the items of the page that q asks for, or of the last.
func paged[T any](items []T, q url.Values, size int) ([]T, pager) {
	return pagedBy("page", items, q, size)
}

// pagedBy is [paged] for a page's second listing, which needs its own name in the query.
func pagedBy[T any](name string, items []T, q url.Values, size int) ([]T, pager) {
	n := queryInt(q, name, 1, 1, (len(items)+size-1)/size)
	start, end := (n-1)*size, min(n*size, len(items))
	p := pager{First: start + 1, Last: end, Total: len(items)}
	if n > 1 {
		p.Previous = amend(q, name, strconv.Itoa(n-1))
	}
	if end < len(items) {
		p.Next = amend(q, name, strconv.Itoa(n+1))
	}
	return items[start:end], p
}
