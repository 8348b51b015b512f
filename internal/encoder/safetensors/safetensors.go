// Package safetensors reads the weights of a model from a .safetensors file.
package safetensors

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"time"
	"unsafe"
)

// maxHeader is twenty times what the largest BERT needs.
const maxHeader = 1 << 20

// widths holds the bytes in an element of each type that can be read.
var widths = map[string]int64{"F32": 4, "F16": 2, "BF16": 2}

// native is whether a file's floats are this processor's, at any alignment.
const native = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64"

// A File is an open weights file. It is safe for concurrent use until closed.
type File struct {
	file    *os.File
	size    int64
	written time.Time
	body    int64  // where the tensors begin
	mapped  []byte // nil where the file cannot be mapped
	entries map[string]entry
}

type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// Open reads the header of the file at path.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.readHeader(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if native {
		f.mapped = mapFile(file, int(f.size))
	}
	return f, nil
}

func (f *File) readHeader() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	var length int64
	if err := binary.Read(f.file, binary.LittleEndian, &length); err != nil || length < 2 ||
		length > min(maxHeader, info.Size()-8) {
		return errors.New("it has no safetensors header")
	}
	f.size, f.written, f.body = info.Size(), info.ModTime(), 8+length
	var raw map[string]json.RawMessage
	if err := json.NewDecoder(io.LimitReader(f.file, length)).Decode(&raw); err != nil {
		return fmt.Errorf("its header is malformed: %w", err)
	}
	delete(raw, "__metadata__")
	f.entries = make(map[string]entry, len(raw))
	room := f.size - f.body
	for name, text := range raw {
		var e entry
		if err := json.Unmarshal(text, &e); err != nil {
			return fmt.Errorf("its header is malformed: %w", err)
		}
		if e.Offsets[0] < 0 || e.Offsets[0] > e.Offsets[1] || e.Offsets[1] > f.size-f.body {
			return errors.New("it is cut short")
		}
		if room -= e.Offsets[1] - e.Offsets[0]; room < 0 { // or a small file could fill memory
			return errors.New("its tensors overlap")
		}
		f.entries[name] = e
	}
	return nil
}

// Close ends the life of every slice that [Tensor.Floats] returned.
func (f *File) Close() (err error) {
	if f.mapped != nil {
		err, f.mapped = unmap(f.mapped), nil
	}
	return errors.Join(err, f.file.Close())
}

// SHA256 returns the file's digest in hex, without making it resident.
func (f *File) SHA256() (string, error) {
	hash := sha256.New()
	_, err := io.CopyBuffer(hash, io.NewSectionReader(f.file, 0, f.size), make([]byte, 128<<10))
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Changed reports whether the file has been written to since it was opened.
func (f *File) Changed() bool {
	info, err := f.file.Stat()
	return err != nil || info.Size() != f.size || !info.ModTime().Equal(f.written)
}

// Has reports whether the file holds the named tensor.
func (f *File) Has(name string) bool {
	_, ok := f.entries[name]
	return ok
}

// A Tensor is an array of floats in a file.
type Tensor struct {
	file         *File
	kind         string
	start, count int64
}

// Tensor finds a tensor of floats, which must have the given shape.
func (f *File) Tensor(name string, shape ...int) (Tensor, error) {
	e, ok := f.entries[name]
	switch {
	case !ok:
		return Tensor{}, fmt.Errorf("it lacks the tensor %s", name)
	case widths[e.Type] == 0:
		return Tensor{}, fmt.Errorf("the tensor %s is %.12q, not F32, F16 or BF16", name, e.Type)
	case !slices.Equal(e.Shape, shape):
		return Tensor{}, fmt.Errorf("the tensor %s has the shape %.40s, not %v", name, fmt.Sprint(e.Shape), shape)
	}
	size := float64(widths[e.Type]) // cannot overflow, and is exact for any real file
	for _, n := range shape {
		size *= float64(max(n, 0))
	}
	if size == 0 || size != float64(e.Offsets[1]-e.Offsets[0]) {
		return Tensor{}, fmt.Errorf("the size of the tensor %s does not fit its shape", name)
	}
	return Tensor{f, e.Type, f.body + e.Offsets[0], int64(size) / widths[e.Type]}, nil
}

// Floats returns the whole tensor, read-only: a view of the mapped file where
// that is possible, and otherwise a copy.
func (t Tensor) Floats() ([]float32, error) {
	if t.kind == "F32" && t.file.mapped != nil {
		return unsafe.Slice((*float32)(unsafe.Pointer(&t.file.mapped[t.start])), t.count), nil
	}
	all := make([]float32, t.count)
	return all, t.Read(all, 0)
}

// Read fills dst with the elements from first on. Unlike [Tensor.Floats], it
// leaves none of the file resident.
func (t Tensor) Read(dst []float32, first int) error {
	if first < 0 || int64(first)+int64(len(dst)) > t.count {
		return errors.New("a read runs past the end of a tensor")
	}
	width := widths[t.kind]
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), int(width)*len(dst))
	if _, err := t.file.file.ReadAt(raw, t.start+int64(first)*width); err != nil {
		return err
	}
	if t.kind == "F32" && native {
		return nil
	}
	// Going backwards, no element overwrites one that is yet to be widened.
	for i := len(dst) - 1; i >= 0; i-- {
		switch t.kind {
		case "F16":
			dst[i] = fromHalf(binary.LittleEndian.Uint16(raw[2*i:]))
		case "BF16":
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(raw[2*i:])) << 16)
		default:
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	}
	return nil
}

func fromHalf(h uint16) float32 {
	sign, rest := uint32(h&0x8000)<<16, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 { // infinite, or not a number
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112
}
