package importer

import (
	"io"

	"mycelium/internal/memory"
)

const (
	// rewindWindow is how far back a [seekableEntry] can go without starting over.
	rewindWindow = 1 << 20
	// maxPasses is how often an entry may be inflated. That is enough to find a
	// zip's directory and to read its entries, unless they are in shuffled order.
	maxPasses = 16
)

var errScattered = memory.Errorf(memory.TooLarge,
	"is in a zip that cannot be read inside another; unzip the outer one and import the folder")

// seekableEntry gives random access to a compressed entry, so that a zip inside a
// zip needs neither a temporary file nor its own size in memory. Reading
// forwards is cheap; going back past the window inflates from the start.
// It is not safe for concurrent use.
type seekableEntry struct {
	in     *Input
	budget int64 // bytes that may still be inflated

	stream io.ReadCloser
	window []byte // the latest bytes of stream
	start  int64  // the offset of window[0]
}

func newSeekableEntry(in *Input) *seekableEntry {
	return &seekableEntry{in: in, budget: maxPasses*in.Size + minExpansion}
}

// ReadAt implements [io.ReaderAt].
func (r *seekableEntry) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, io.ErrUnexpectedEOF
	}
	if offset < r.start {
		r.reset()
	}
	for n < len(p) {
		at := offset + int64(n)
		switch {
		case at >= r.in.Size:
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
func (r *seekableEntry) advance() error {
	if err := r.in.ctx.Err(); err != nil {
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
		r.stream, r.window = stream, make([]byte, 0, min(2*rewindWindow, r.in.Size))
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

// Close frees the window. The next read starts over.
func (r *seekableEntry) Close() error {
	r.reset()
	return nil
}

func (r *seekableEntry) reset() {
	if r.stream != nil {
		closeReader(r.stream)
	}
	r.stream, r.window, r.start = nil, nil, 0
}
