package vault

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"mycelium/internal/memory"
)

// packedFrom is the length from which a message is stored compressed. Assistants'
// long answers are most of a vault, and shrink by half.
const packedFrom = 1 << 10

// The options are constant and valid, so neither constructor can fail.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true),
			zstd.WithAllLitEntropyCompression(true))
		return e
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(memory.MaxRequest))
		return d
	})
)

// storedText is the two columns of a message's text, of which one is empty.
type storedText struct {
	plain  string
	packed []byte
}

func pack(text string) storedText {
	if len(text) >= packedFrom {
		if packed := packer().EncodeAll([]byte(text), make([]byte, 0, len(text)*2/3)); len(packed) < len(text) {
			return storedText{packed: packed}
		}
	}
	return storedText{plain: text}
}

func (t *tx) unpack(s storedText) string {
	if len(s.packed) == 0 {
		return s.plain
	}
	text, err := unpacker().DecodeAll(s.packed, nil)
	if err != nil {
		t.fail(memory.Errorf(memory.Damaged, "the vault is damaged: a message cannot be read; run `mycelium check`"))
	}
	return string(text)
}

// messageText reads a message's text from the columns "content, packed".
func (t *tx) messageText(row *row) string { return t.unpack(storedText{row.text(), row.bytes()}) }
