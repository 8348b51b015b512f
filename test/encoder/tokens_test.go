package encoder_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unicode"
	"unicode/utf8"

	"mycelium/internal/encoder/hub"
	"mycelium/internal/encoder/tokenizer"
	"mycelium/test/samples"
)

// eachTokenizer skips a model whose tokenizer is the same file as an earlier one's.
func eachTokenizer(t *testing.T, test func(t *testing.T, folder string)) {
	t.Helper()
	seen := map[hub.File]bool{}
	eachModel(t, func(t *testing.T, known hub.Known, folder string) {
		if file := known.Files[hub.TokenizerFile]; !seen[file] {
			seen[file] = true
			test(t, folder)
		}
	})
}

func compareIDs(t *testing.T, folder string, inputs [][]string, limit int) {
	t.Helper()
	ours := must(tokenizer.Parse(must(os.ReadFile(filepath.Join(folder, hub.TokenizerFile)))(t)))(t)
	wrong := 0
	for i, want := range reference[tokenizer.Sequence](t, "ids", folder, inputs, limit) {
		got := ours.Encode(inputs[i][0], limit)
		if len(inputs[i]) == 2 {
			got = ours.EncodePair(inputs[i][0], inputs[i][1], limit)
		}
		if !slices.Equal(got.IDs, want.IDs) || !slices.Equal(got.Segments, want.Segments) {
			if wrong++; wrong <= 5 {
				t.Errorf("%+.200q:\n got %v\nwant %v", inputs[i], got.IDs, want.IDs)
			}
		}
	}
	t.Logf("%d of %d inputs have equal ids", len(inputs)-wrong, len(inputs))
}

func TestExternalTokenIDs(t *testing.T) {
	var inputs [][]string
	texts := varied(2000)
	for i, text := range texts {
		if inputs = append(inputs, []string{text}); i < 500 {
			inputs = append(inputs, []string{texts[(i*7+3)%len(texts)], text})
		}
	}
	eachTokenizer(t, func(t *testing.T, folder string) { compareIDs(t, folder, inputs, 128) })
}

func TestExternalEveryCharacter(t *testing.T) {
	samples.Long(t, "the models and tokenizers")
	var inputs [][]string
	for r := range rune(0xF0010) { // the rest is for private use
		if utf8.ValidRune(r) && (r < 0x33000 || r >= 0xE0000 && r < 0xE0200 || unicode.Is(unicode.Co, r)) {
			inputs = append(inputs, []string{"a" + string(r) + "b"})
		}
	}
	eachTokenizer(t, func(t *testing.T, folder string) { compareIDs(t, folder, inputs, 128) })
}
