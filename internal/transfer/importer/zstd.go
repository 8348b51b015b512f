package importer

import (
	"bytes"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// maxZstdWindow bounds the memory that a .zst file can ask for. It is the zstd tool's own limit.
const maxZstdWindow = 128 << 20

func isZstd(head []byte) bool { return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) }

// zstd adds the file that a .zst holds, under the name that it would have if unpacked.
func (s *scanner) zstd(packed *Input, limit expansion) {
	in := *packed
	in.data, in.path = nil, strings.TrimSuffix(in.path, ".zst")
	in.open = func() (io.ReadCloser, error) {
		r, err := packed.open()
		if err != nil {
			return nil, err
		}
		dec, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			closeReader(r)
			return nil, err
		}
		// With a concurrency of one, the decoder has nothing of its own to close.
		return struct {
			io.Reader
			io.Closer
		}{dec, r}, nil
	}
	sample := s.recognise(&in)
	if sample != nil {
		s.report.ignore(in.Name, otherArchive)
	}
	if in.format == nil {
		return
	}
	// The size need not be recorded, so it is measured. A fault is reported when the file is read.
	in.Size, _ = io.Copy(io.Discard, io.LimitReader(in.stream(in.open, nil), int64(*limit.bytesLeft)+1))
	if in.close(); !limit.take(uint64(in.Size)) {
		s.fail(in.Name, overExpansion)
		return
	}
	s.queue(&in)
}
