package textfile

import "io"

// LimitedReader feeds a parser that buffers each record whole, and fails while
// that record is too large. If the parser then moves on, so does the reader.
type LimitedReader struct {
	R io.Reader
	// Parsed returns the offset at which the parser's current record starts.
	Parsed func() int64
	Max    int64
	Err    error // what to fail with

	read int64
}

// Read implements [io.Reader].
func (l *LimitedReader) Read(p []byte) (int, error) {
	room := l.Parsed() + l.Max - l.read
	if room <= 0 {
		return 0, l.Err
	}
	n, err := l.R.Read(p[:min(int64(len(p)), room)])
	l.read += int64(n)
	return n, err
}
