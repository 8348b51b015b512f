package jsonfile_test

import (
	"fmt"
	"strings"
	"testing"

	"mycelium/internal/transfer/formats"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/internal/jsonfile"
)

func TestTimeSpellings(t *testing.T) {
	for _, s := range []jsonfile.Scalar{"1735689601", "1735689601.0004", "1.735689601e9", "1735689601000",
		"2025-01-01T01:00:01+01:00", "2025-01-01 00:00:01"} {
		if got := s.Time(); !got.Equal(At(1)) {
			t.Errorf("%s: got %v", s, got)
		}
	}
	for _, s := range []jsonfile.Scalar{"", "0", "-5", "1e300", "NaN", "true", "today", "tomorrow", "01/02/2025"} {
		if got := s.Time(); !got.IsZero() {
			t.Errorf("%s: got %v, want no time", s, got)
		}
	}
}

func TestLayouts(t *testing.T) {
	a, b := OneLiner("a", "one"), OneLiner("b", "two")
	for name, content := range map[string]string{
		"array":            Array(a, b),
		"CRLF":             "\r\n[\r\n" + a + ",\r\n" + b + "\r\n]\r\n",
		"lines":            a + "\n" + b,
		"joined shards":    Array(a) + Array(b),
		"DOS end mark":     Array(a, b) + "\r\n\x1a",
		"long first field": Array(`{"summary":"`+strings.Repeat(`\"[`, 50_000)+`",`+a[1:], b),
	} {
		t.Run(name, func(t *testing.T) {
			got := ReadText(t, content)
			got.WantTexts(t, "one", "two")
			if got.Report.Damaged() {
				t.Error(got.Report.Total().Damage)
			}
		})
	}
}

func TestEveryTruncationIsReported(t *testing.T) {
	first := OneLiner("a", "one")
	whole := Array(first, OneLiner("b", `t\"w]o`))
	for n := 1 + len(first); n < len(whole)-1; n++ {
		got, report := ReadBytes(t, formats.All, []byte(whole[:n]))
		got.WantTexts(t, "one")
		if report.Damage == nil || !strings.HasPrefix(report.Damage.String(), "conversation 2 is cut short") {
			t.Fatalf("cut at %d: got damage %v", n, report.Damage)
		}
	}
}

func TestFaultsAfterTheFirstKeepTheirPlace(t *testing.T) {
	content := Array(OneLiner("a", "one"), `{"x":?}`, OneLiner("b", "two"), `{"x":!}`, OneLiner("c", "three"))
	got := ReadText(t, content)
	got.WantTexts(t, "one", "two", "three")
	got.WantNotes(t, fmt.Sprintf("conversation 4 is not valid JSON at byte %d; use the file as it was exported",
		strings.Index(content, "!")))
}

func TestShardThatBreaksEarlyIsDamage(t *testing.T) {
	for content, damaged := range map[string]bool{
		`[{"title":"a`: true, `[{"title":oops,"mapping":{}}]`: true, `{"title" 1}`: true,
		`{"other":1}`: false, "{\n// a setting\n\"a\":1}": false, `{"a":[1,],}`: false,
	} {
		dir := t.TempDir()
		Write(t, dir, "a.json", OneLiner("a", "one"))
		Write(t, dir, "b.json", content)
		if got := MustRead(t, dir).Report; got.Damaged() != damaged {
			t.Errorf("%s gave %+v", content, got)
		}
	}
}

func TestDamageCostsLittle(t *testing.T) {
	a, b := OneLiner("a", "one"), OneLiner("b", "two")
	nested := func(n int) string { return `{"x":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "," + b[1:] }
	for name, tc := range map[string]struct{ content, texts, damage string }{
		"malformed record": {Array(a, `{"title":secret}`, b), "one two", "conversation 2 is not valid JSON at byte"},
		"bad escape": {Array(a, `{"title":"secret \x ] \" }","x":[{}]}`, b), "one two",
			"conversation 2 is not valid"},
		"trailing comma": {Array(a, b, ""), "one two", "conversation 3 is not valid JSON"},
		"missing comma":  {"[" + a + b + "]", "one", "conversation 2 is not valid JSON"},
		"trailing text":  {Array(a) + "secret", "one", "after conversation 1, is not valid JSON"},
		"too deep":       {Array(a, nested(200), nested(20_000)), "one two", "conversation 3 is not valid JSON"},
		"too many values": {Array(a, `{"x":[`+strings.Repeat("0,", 2_000_000)+`0]}`, b), "one two",
			"limit of 2000000 JSON values"},
	} {
		t.Run(name, func(t *testing.T) {
			got := ReadText(t, tc.content)
			got.WantTexts(t, strings.Fields(tc.texts)...)
			got.WantDamage(t, tc.damage)
			if report := Encode(t, got.Report); strings.Contains(report, "secret") {
				t.Errorf("the report quotes the file: %s", report)
			}
		})
	}
}
