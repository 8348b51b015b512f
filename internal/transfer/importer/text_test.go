package importer_test

import (
	"slices"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	. "mycelium/internal/transfer/formats/formattest"
)

func TestUnicodeEncodings(t *testing.T) {
	const text = "żółw 漢字 🐢"
	for _, e := range slices.Concat(unicode.All, utf32.All, []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	}) {
		ReadText(t, Recode(t, e, Array(OneLiner("c", text)))).WantTexts(t, text)
	}
}

func TestLegacyCodePageIsRefused(t *testing.T) {
	for text, e := range map[string]encoding.Encoding{"café": charmap.Windows1252, "Привет": charmap.Windows1251,
		"Пока": charmap.KOI8R} {
		got := ReadText(t, Recode(t, e, Array(OneLiner("a", text), OneLiner("b", "plain"))))
		got.WantTexts(t, "plain")
		got.WantDamage(t, "conversation 1 is not UTF-8")
	}
}

func TestStrayBytesAreNoted(t *testing.T) {
	for text, want := range map[string]string{"żółw \xff": "żółw \ufffd",
		"cut \xed\xa0\xbd": "cut \ufffd\ufffd\ufffd"} {
		got := ReadText(t, OneLiner("c", text))
		got.WantTexts(t, want)
		got.WantNotes(t, "conversation 1 has a few bytes that are not UTF-8, kept as U+FFFD")
	}
}
