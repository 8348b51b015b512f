package rest

import (
	"errors"
	"io"
	"net/http"
	"os"

	"mycelium/internal/memory"
	"mycelium/internal/serve/quota"
)

// body is a request body of limited size, whose read errors are all a
// [memory.Error]: they are the client's doing, and not the server's to mask.
type body struct {
	reader io.Reader
	what   string
	limit  int
	// chunked is the request, if it declared no length and so is charged as it is read.
	chunked *http.Request
}

// limitBody refuses at once a request that declares more than limit bytes, or
// more than its sender's quota. Errors call the body what.
func limitBody(w http.ResponseWriter, r *http.Request, what string, limit int) (io.Reader, error) {
	b := &body{reader: http.MaxBytesReader(w, r.Body, int64(limit)), what: what, limit: limit}
	if r.ContentLength > int64(limit) {
		return nil, b.tooLarge()
	}
	if r.ContentLength < 0 {
		b.chunked = r
	}
	return b, quota.Charge(r.Context(), quota.PerWrite+max(r.ContentLength, 0))
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.reader.Read(p)
	if b.chunked != nil {
		if err := quota.Charge(b.chunked.Context(), int64(n)); err != nil {
			return 0, err
		}
	}
	if err == nil || err == io.EOF {
		return n, err
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return n, b.tooLarge()
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, memory.Errorf(memory.Invalid, "%s stalled and timed out; send it again", b.what)
	}
	return n, memory.Errorf(memory.Invalid, "%s broke off before its end; send it again", b.what)
}

func (b *body) tooLarge() error {
	return memory.Errorf(memory.TooLarge, "%s is over the limit of %s; send less at a time", b.what,
		memory.Size(b.limit))
}
