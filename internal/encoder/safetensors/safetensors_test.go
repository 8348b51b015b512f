package safetensors

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/encoder/encodertest"
)

func open(t *testing.T, data []byte) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.safetensors")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err == nil {
		t.Cleanup(func() { _ = f.Close() })
	}
	return f, err
}

var sample = encodertest.Safetensors(map[string]encodertest.Tensor{
	"single": {Type: "F32", Shape: []int{2, 2}, Values: []float32{1, -2.5, 0x1p-24, float32(math.Inf(1))}},
	"half":   {Type: "F16", Shape: []int{2, 2}, Values: []uint16{0x3c00, 0xc100, 0x0001, 0x7c00}},
	"brain":  {Type: "BF16", Shape: []int{2, 2}, Values: []uint16{0x3f80, 0xc020, 0x3380, 0x7f80}},
})

func TestEveryTypeIsRead(t *testing.T) {
	f, err := open(t, sample)
	if err != nil {
		t.Fatal(err)
	}
	want := []float32{1, -2.5, 0x1p-24, float32(math.Inf(1))}
	for _, name := range []string{"single", "half", "brain"} {
		tensor, err := f.Tensor(name, 2, 2)
		if err != nil {
			t.Fatal(err)
		}
		if all, err := tensor.Floats(); err != nil || !slices.Equal(all, want) {
			t.Errorf("%s is %v: %v", name, all, err)
		}
		part := make([]float32, 2)
		if err := tensor.Read(part, 1); err != nil || !slices.Equal(part, want[1:3]) {
			t.Errorf("the middle of %s is %v: %v", name, part, err)
		}
		if tensor.Read(part, 3) == nil || tensor.Read(part, -1) == nil {
			t.Errorf("%s was read out of bounds", name)
		}
	}
}

func withHeader(header string) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), make([]byte, 16))
}

var refusals = []struct {
	data []byte
	want string
}{
	{nil, "no safetensors header"},
	{[]byte("version https://git-lfs.example/spec/v1\n"), "no safetensors header"},
	{sample[:len(sample)-1], "cut short"},
	{withHeader(`[]`), "malformed"},
	{withHeader(`{"w":{"shape":"4"}}`), "malformed"},
	{withHeader(`{"w":{"data_offsets":[-4,4]}}`), "cut short"},
	{withHeader(`{"w":{"data_offsets":[0,9223372036854775807]}}`), "cut short"},
	{withHeader(`{"v":{"data_offsets":[0,16]},"w":{"data_offsets":[0,16]}}`), "overlap"},
	{withHeader(`{"__metadata__":{"format":"pt"}}`), "lacks the tensor w"},
	{withHeader(`{"w":{"dtype":"I32","shape":[4],"data_offsets":[0,16]}}`), `"I32", not F32`},
	{withHeader(`{"w":{"dtype":"F32","shape":[2,2],"data_offsets":[0,16]}}`), "shape [2 2], not [4]"},
	{withHeader(`{"w":{"dtype":"F32","shape":[4],"data_offsets":[0,8]}}`), "does not fit its shape"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		f, err := open(t, c.data)
		if err == nil {
			_, err = f.Tensor("w", 4)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %v, want %q", c.data, err, c.want)
		}
	}
	if _, err := open(t, withHeader("{}"+strings.Repeat(" ", maxHeader))); err == nil {
		t.Error("an oversized header was read")
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(sample)
	for _, c := range refusals {
		f.Add(c.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := open(t, data)
		if err != nil {
			return
		}
		total := 0
		for name, e := range file.entries {
			tensor, err := file.Tensor(name, e.Shape...)
			if err != nil {
				continue
			}
			mapped, err := tensor.Floats()
			read := make([]float32, len(mapped))
			same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
			if err != nil || tensor.Read(read, 0) != nil || !slices.EqualFunc(mapped, read, same) {
				t.Fatalf("%q is %v or %v: %v", name, mapped, read, err)
			}
			total += len(read)
		}
		if 2*total > len(data) {
			t.Fatalf("%d floats came from %d bytes", total, len(data))
		}
	})
}
