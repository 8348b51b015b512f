package importer

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"mycelium/internal/memory"
)

func TestLayouts(t *testing.T) {
	a, b := oneLiner("a", "one"), oneLiner("b", "two")
	for name, content := range map[string]string{
		"array":            array(a, b),
		"CRLF":             "\r\n[\r\n" + a + ",\r\n" + b + "\r\n]\r\n",
		"lines":            a + "\n" + b,
		"joined shards":    array(a) + array(b),
		"trailing comma":   array(a, b, ""),
		"long first field": array(`{"summary":"`+strings.Repeat(`\"[`, 50_000)+`",`+a[1:], b),
	} {
		t.Run(name, func(t *testing.T) {
			got := readText(t, content)
			got.wantTexts(t, "one", "two")
			if got.report.Damaged() {
				t.Error(got.report.Total().Damage)
			}
		})
	}
}

func recode(t *testing.T, e encoding.Encoding, s string) string {
	t.Helper()
	s, err := e.NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestUnicodeEncodings(t *testing.T) {
	const text = "żółw 漢字 🐢"
	for _, e := range slices.Concat(unicode.All, utf32.All, []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	}) {
		readText(t, recode(t, e, array(oneLiner("c", text)))).wantTexts(t, text)
	}
}

func TestLegacyCodePageIsRefused(t *testing.T) {
	for text, e := range map[string]encoding.Encoding{"café": charmap.Windows1252, "Привет": charmap.Windows1251, "こんにちは": japanese.ShiftJIS} {
		got := readText(t, recode(t, e, array(oneLiner("a", text), oneLiner("b", "plain"))))
		got.wantTexts(t, "plain")
		got.wantDamage(t, "conversation 1 is not UTF-8")
	}
}

func TestStrayBytesAreNoted(t *testing.T) {
	for text, want := range map[string]string{"żółw \xff": "żółw \ufffd", "cut \xed\xa0\xbd": "cut \ufffd\ufffd\ufffd"} {
		got := readText(t, oneLiner("c", text))
		got.wantTexts(t, want)
		got.wantNotes(t, "conversation 1 has a few bytes that are not UTF-8, kept as U+FFFD")
	}
}

func TestEveryTruncationIsReported(t *testing.T) {
	first := oneLiner("a", "one")
	whole := array(first, oneLiner("b", `t\"w]o`))
	for n := 1 + len(first); n < len(whole)-1; n++ {
		got, report := readBytes(t, []byte(whole[:n]))
		got.wantTexts(t, "one")
		if report.Damage == nil || !strings.HasPrefix(report.Damage.String(), "conversation 2 is cut short") {
			t.Fatalf("cut at %d: got damage %v", n, report.Damage)
		}
	}
}

func TestDamageCostsLittle(t *testing.T) {
	a, b := oneLiner("a", "one"), oneLiner("b", "two")
	nested := func(n int) string { return `{"x":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "," + b[1:] }
	for name, tc := range map[string]struct{ content, texts, damage string }{
		"malformed record": {array(a, `{"title":secret}`, b), "one two", "conversation 2 is not valid JSON at byte"},
		"malformed start":  {array(`{"x":NaN,`+a[1:], b), "two", "conversation 1 is not valid JSON at byte 6;"},
		"missing comma":    {"[" + a + b + "]", "one", "conversation 2 is not valid JSON"},
		"trailing text":    {array(a) + "secret", "one", "after conversation 1, is not valid JSON"},
		"too deep":         {array(a, nested(memory.MaxDepth+1), nested(memory.MaxDepth)), "one two", "conversation 2 is nested past the limit of 100 levels"},
		"too many values":  {array(a, `{"x":[`+strings.Repeat("0,", maxValues)+`0]}`, b), "one two", "limit of 2000000 JSON values"},
	} {
		t.Run(name, func(t *testing.T) {
			got := readText(t, tc.content)
			got.wantTexts(t, strings.Fields(tc.texts)...)
			got.wantDamage(t, tc.damage)
			if report := encode(t, got.report); strings.Contains(report, "secret") {
				t.Errorf("the report quotes the file: %s", report)
			}
		})
	}
}

func TestSplitterStepsOverLargeRecord(t *testing.T) {
	split := newSplitter(iotest.OneByteReader(strings.NewReader(`[{"a":"\\\"}"},{"a":"12345678"},{}]`)), 15)
	for _, want := range []struct {
		record string
		err    error
	}{{`{"a":"\\\"}"}`, nil}, {"", errTooLarge}, {"{}", nil}, {"", io.EOF}} {
		if got, err := split.next(); err != want.err || err == nil && string(got) != want.record {
			t.Fatalf("got %q, %v; want %+v", got, err, want)
		}
	}
}
