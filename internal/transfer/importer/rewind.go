package importer

import (
	"context"
	"io"

	"mycelium/internal/memory"
)

const (
	// rewindWindow is how far back a rewinder can go without starting over.
	rewindWindow = 1 << 20
	// maxPasses leaves room for finding a zip's directory, then recognising
	// and reading its entries, but not for a directory in shuffled order.
	maxPasses = 16
)

var errScattered = memory.Errorf(memory.TooLarge, "is in a zip that cannot be read inside another; unzip the outer one and import the folder")

// rewinder gives random access to a compressed entry, so that a zip inside a
// zip needs neither a temporary file nor its own size in memory. Reading
// forwards is cheap; going back past the window inflates from the start.
// It is not safe for concurrent use.
type rewinder struct {
	ctx    context.Context
	in     input
	budget int64 // bytes that may still be inflated

	stream io.ReadCloser
	window []byte // the latest bytes of stream
	start  int64  // the offset of window[0]
}

func newRewinder(ctx context.Context, in input) *rewinder {
	return &rewinder{ctx: ctx, in: in, budget: maxPasses*in.size + minExpansion}
}

// ReadAt implements [io.ReaderAt].
func (r *rewinder) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	if offset < r.start {
		r.reset()
	}
	for n < len(p) {
		at := offset + int64(n)
		switch {
		case at >= r.in.size:
			return n, io.EOF
		case at < r.start+int64(len(r.window)):
			n += copy(p[n:], r.window[at-r.start:])
		default:
			if err := r.advance(); err != nil {
				r.reset()
				return n, err
			}
		}
	}
	return n, nil
}

// advance adds to the window, dropping its older half when it is full.
func (r *rewinder) advance() error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if r.budget < 0 {
		return errScattered
	}
	if r.stream == nil {
		stream, err := r.in.open()
		if err != nil {
			return err
		}
		r.stream, r.window = stream, make([]byte, 0, min(2*rewindWindow, r.in.size))
	}
	if len(r.window) == 2*rewindWindow {
		r.window = append(r.window[:0], r.window[rewindWindow:]...)
		r.start += rewindWindow
	}
	n, err := r.stream.Read(r.window[len(r.window):cap(r.window)])
	r.window = r.window[:len(r.window)+n]
	r.budget -= int64(n)
	if n > 0 {
		return nil // an entry's error comes again with the next read
	}
	return err
}

// reset frees the window. The next read starts over.
func (r *rewinder) reset() {
	if r.stream != nil {
		release(r.stream)
	}
	r.stream, r.window, r.start = nil, nil, 0
}
