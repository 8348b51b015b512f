package mcpserver

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"

	"mycelium/internal/heap"
	"mycelium/internal/memory"
)

const (
	largeBody      = 1 << 20
	maxLargeBodies = 2 // held at once; further ones wait unread
)

// bodyReader reads request bodies within a bound on memory.
type bodyReader struct {
	large chan struct{}
}

func newBodyReader() *bodyReader {
	return &bodyReader{make(chan struct{}, maxLargeBodies)}
}

// read returns r's body, or an answer that refuses it. Either way, call release
// once the request is dealt with.
func (b *bodyReader) read(w http.ResponseWriter, r *http.Request) (body []byte, release func(), failure answer) {
	release = func() {}
	// A web page can send any other type without a preflight.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return nil, release, refused(http.StatusUnsupportedMediaType,
			invalid(nil, "send the message with Content-Type: application/json"))
	}
	if r.ContentLength > memory.MaxRequest {
		return nil, release, refused(http.StatusRequestEntityTooLarge, tooLarge(nil))
	}
	in := http.MaxBytesReader(w, r.Body, memory.MaxRequest)
	body, err := io.ReadAll(io.LimitReader(in, largeBody))
	if err == nil && len(body) == largeBody {
		select {
		case b.large <- struct{}{}:
			release = b.release
			body, err = readRest(body, in, r.ContentLength)
		case <-r.Context().Done():
			err = r.Context().Err()
		}
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, release, refused(http.StatusRequestEntityTooLarge, tooLarge(nil))
	}
	if err != nil {
		return nil, release, refused(http.StatusBadRequest,
			invalid(nil, "the request stalled or broke off before its end; send it again"))
	}
	return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))), release, answer{}
}

func (b *bodyReader) release() {
	<-b.large
	heap.Trim()
}

// readRest reads into one allocation. Without a declared size that is the
// largest allowed, whose untouched pages cost nothing.
func readRest(start []byte, in io.Reader, size int64) ([]byte, error) {
	if size < 0 {
		size = memory.MaxRequest
	}
	buffer := bytes.NewBuffer(append(make([]byte, 0, size+bytes.MinRead), start...))
	_, err := buffer.ReadFrom(in)
	return slices.Clip(buffer.Bytes()), err
}
