package media

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"mycelium/internal/memory"
)

func TestAnyNameBecomesSafe(t *testing.T) {
	pieces := []string{
		".", "..", "/", `\`, "-", " ", ":", "\x00", "\xff", "é", "a", "con", "meta", ".json", ".meta.json", ".META",
		strings.Repeat("川", 37), strings.Repeat("x", 15),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var given string
		for range random.IntN(9) {
			given += pieces[random.IntN(len(pieces))]
		}
		stem, extension := safeName(given)
		for _, name := range []string{stem + extension, stem + "-1" + extension} {
			if !filepath.IsLocal(name) || !utf8.ValidString(name) || len(name) > 200 || strings.ContainsAny(name,
				"/\\:\x00 ") || strings.ContainsAny(name[:1], ".-") ||
				strings.HasSuffix(name, ".") || strings.HasSuffix(strings.ToLower(name), sidecar) {
				t.Fatalf("%q became %q", given, name)
			}
		}
	}
}

func TestDecodeAroundThePieceSize(t *testing.T) {
	const piece = 256 << 10 / 4 * 3
	data := make([]byte, piece+3)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{1, 2, 3, piece - 2, piece - 1, piece, piece + 1, piece + 2, piece + 3} {
		var got bytes.Buffer
		n, err := decode(&got, base64.URLEncoding.AppendEncode(nil, data[:size]))
		if err != nil || n != size || !bytes.Equal(got.Bytes(), data[:size]) {
			t.Errorf("%d bytes came back as %d: %v", size, n, err)
		}
	}
}

func TestOpenFindsOnlyStoredFiles(t *testing.T) {
	store := New(t.TempDir(), 1<<20)
	saved, err := store.Save(t.Context(), "a.txt", "text/plain", []byte("YWJj"))
	if err != nil {
		t.Fatal(err)
	}
	content, file, err := store.Open(saved.Day, "a.txt")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = content.Close() }()
	if data, _ := io.ReadAll(content); string(data) != "abc" || file.Meta != saved.Meta {
		t.Errorf("got %q, %+v", data, file)
	}
	for _, c := range [][2]string{
		{saved.Day, "a.txt" + sidecar}, {saved.Day, "../" + saved.Day + "/a.txt"}, {saved.Day, ""},
		{saved.Day + "/.", "a.txt"},
	} {
		if _, _, err := store.Open(c[0], c[1]); memory.CodeOf(err) != memory.NotFound &&
			memory.CodeOf(err) != memory.Invalid {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestTidySparesAnUploadInProgress(t *testing.T) {
	store := New(t.TempDir(), 0)
	upload := filepath.Join(store.dir, incoming, "upload-1")
	if err := errors.Join(os.Mkdir(filepath.Dir(upload), 0o700), os.WriteFile(upload, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, age := range []time.Duration{time.Hour, -time.Hour} {
		err := store.Tidy(time.Now().Add(-age))
		if _, gone := os.Stat(upload); err != nil || (gone != nil) != (age < 0) {
			t.Errorf("with a cutoff %v ago: %v, %v", age, err, gone)
		}
	}
}

func TestADayHoldsOnlySoManyFiles(t *testing.T) {
	s := New(t.TempDir(), 1<<30)
	first, err := s.Save(t.Context(), "a", "text/plain", []byte("YQ"))
	for n := 2; n < maxPerDay && err == nil; n++ {
		err = os.WriteFile(first.Path+strconv.Itoa(n), nil, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []memory.Code{"", memory.Busy} {
		file, err := s.Save(t.Context(), "b", "text/plain", []byte("Yg"))
		if err == nil && file.Day != first.Day {
			t.Skip("midnight passed")
		}
		if got := memory.CodeOf(err); got != want {
			t.Errorf("got %v, want the code %q", err, want)
		}
	}
}
