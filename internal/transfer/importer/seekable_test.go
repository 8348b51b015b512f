package importer

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSeekableEntryReadsAnywhere(t *testing.T) {
	noise := make([]byte, 5*rewindWindow+17)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	data := string(noise)
	open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(data)), nil }
	r := newSeekableEntry(&Input{ctx: t.Context(), Size: int64(len(data)), open: open})
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		offset, p := random.IntN(len(data)), make([]byte, random.IntN(rewindWindow))
		want := data[offset:min(offset+len(p), len(data))]
		if n, err := r.ReadAt(p, int64(offset)); string(p[:n]) != want || (err == io.EOF) != (n < len(p)) {
			t.Fatalf("%d bytes at %d: got %d, %v", len(p), offset, n, err)
		}
	}
}
