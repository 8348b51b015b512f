package rows_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/rows"
)

const (
	cleanCSV = "timestamp,author,content\n2025-01-02T15:04:00Z,Ana,\"one, \"\"two\"\"\nthree\"\n" +
		"2025-01-13T00:00:00Z,Bo,5\" disk\n"
	cleanJSONL = `{"timestamp":"2025-01-02T15:04:00Z","author":"Ana","content":"one, \"two\"\nthree"}` + "\n" +
		`{"Created_At":1736726400,"Sender":{"name":"Bo"},"content":null,"text":"5\" disk"}` + "\n"
)

var wrappedRows = `{"messages":` + Array(strings.Split(strings.TrimSpace(cleanJSONL), "\n")...) + "}"

func TestRowsAsPeopleSaveThem(t *testing.T) {
	clean := ReadText(t, cleanCSV)
	clean.WantTexts(t, "one, \"two\"\nthree", `5" disk`)
	dated := func(a, b string) string {
		return strings.NewReplacer("2025-01-02T15:04:00Z", a, "2025-01-13T00:00:00Z", b).Replace(cleanCSV)
	}
	parted := func(separator string) string {
		return strings.ReplaceAll(strings.ReplaceAll(cleanCSV, ",", separator), "one"+separator, "one,")
	}
	for name, content := range map[string]string{
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(cleanCSV, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(cleanCSV, "\n", "\r"),
		"UTF-16 tabs":    Recode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), parted("\t")),
		"semicolons":     "sep=;\n" + parted(";"),
		"spaces":         parted(", "),
		"title and gaps": "Chat export, January\n,,\n\n" + cleanCSV + ",,\n\n",
		"header case":    strings.Replace(cleanCSV, "timestamp,author,content", `"Date/Time", SENDER ,Message Text`, 1),
		"day first":      dated("02/01/2025 15:04", "13/01/2025"),
		"month first":    dated("1/2/25 3:04 PM", "1/13/25 12:00 AM"),
		"month names":    dated(`"Thu, 02 Jan 2025 16:04:00 +0100"`, `"January 13th, 2025"`),
		"spreadsheet":    dated("45659.627777778", "13-Jan-25"),
		"Unix":           dated("1735830240000", "1736726400.0"),
		"two columns":    strings.Replace(dated("2025-01-02,15:04", "2025-01-13,"), "timestamp", "Date,Time", 1),
		"JSON Lines":     cleanJSONL,
		"JSON array":     strings.TrimSuffix(strings.TrimPrefix(wrappedRows, `{"messages":`), "}"),
		"wrapped":        wrappedRows,
	} {
		t.Run(name, func(t *testing.T) {
			got := ReadText(t, content)
			if diff := cmp.Diff(clean.Messages, got.Messages); diff != "" || got.Report.Damaged() {
				t.Error(diff, got.Report)
			}
			got.WantNotes(t)
		})
	}
}

func TestRowsThatCannotBeRead(t *testing.T) {
	Refused(t, Write(t, t.TempDir(), "a", "date,text\n01/01/2025,a\n01/02/2025,b\n"), "line 3 has an ambiguous date")
	Refused(t, Write(t, t.TempDir(), "a", "role,content\nuser,a\n"), "line 2 has no time")
	got := ReadText(t, "date,text\n2025-01-01,a,b\nsoon,c\n2025-01-01,\"open\n2025-01-01,one\n2025-01-01,\"two\"\n"+
		"2025-01-01 10:00 EST,d\n1.7E+09,e\n2025-01-01,three\n\n2025-01-01,\"cut")
	got.WantTexts(t, "three")
	got.WantDamage(t, "line 4, with the 2 after it, has a quote that is not closed")
	got.WantNotes(t, `line 2 has 3 cells where the header has 2; put quotes around text that holds ','`, "line 3 "+
		dates.BadTime, "line 7 "+dates.BadTime, "line 8 "+dates.BadTime,
		`line 11 has a quote that is not closed where its cell ends, or is cut short; write a quote inside a cell as `+
			`""`)
	ReadText(t, cleanJSONL+`{"timestamp":"20`).WantDamage(t, "line 3 is cut short")
}

// A derived id covers the text, so this trimming must not change.
func TestOnlyQuotesKeepSpace(t *testing.T) {
	ReadText(t, "date,text\n2025-01-01, bare \n2025-01-01, \" quoted \"\n").WantTexts(t, "bare", " quoted ")
	ReadText(t, "date\tauthor\ttext\n2025-01-01\t\t bare \n").WantTexts(t, "bare")
}

func TestRowIdentity(t *testing.T) {
	const header = "id,role,date,text,sensitive\n"
	got := ReadText(t, header+"1,user,2025-01-01,ok,\n2,user,2025-01-01,ok,\n3,system,2025-01-01,prompt,\n"+
		"an-id-of-its-own-kind,Assistant,2025-01-01,hush,TRUE\n")
	other := ReadText(t, header+"1,user,2025-01-01,other,\n")
	if ids, m := got.IDs(), got.Messages; len(ids) != 3 || ids[0] == ids[1] || ids[0] == other.IDs()[0] ||
		ids[2] != "an-id-of-its-own-kind" || m[2].Role != "assistant" || !m[2].Sensitive || m[0].Sensitive {
		t.Errorf("got %+v", m)
	}
}

func TestRowRoles(t *testing.T) {
	got := ReadText(t, "date,role,author,text\n2025-01-01,user,Ana,a\n2025-01-01,Other,,b\n"+
		"2025-01-01,,Bo,c\n2025-01-01,,,d\n")
	var roles []string
	for _, m := range got.Messages {
		roles = append(roles, m.Role+":"+m.Author)
	}
	if diff := cmp.Diff([]string{"user:Ana", "other:", "other:Bo", "user:"}, roles); diff != "" {
		t.Error(diff)
	}
	stored := got.Messages[2]
	if stored.Role = "user"; stored.ID != stored.DerivedID() {
		t.Error("the id of a row without a role has changed")
	}
}

func TestUnknownExportsAreNotSwallowed(t *testing.T) {
	const said = `"timestamp":"2025-01-02T15:04:00Z","author":"Ana","text":"hi"}`
	for _, content := range []string{
		`[{"type":"message",` + said + `,{"type":"message","subtype":"room_join",` + said + `]`,
		`{"room":{"id":1},"messages":[{"type":"PinnedMessage",` + said + `]}`,
		`{"messages":[{"role":"user","childrenIds":[],` + said + `]}`,
		`{"level":"warn",` + said,
	} {
		Refused(t, Write(t, t.TempDir(), "a.json", content), "is an export or a log of an unknown program")
	}
	got := ReadText(t, `[{"type":"message",`+said+`,{"type":"AI",`+said+`,{"isSystem":true,`+said+`]`)
	got.WantLeftOut(t, map[string]int{"system and tool messages": 1})
	if m := got.Messages; len(m) != 2 || m[0].Role != "other" || m[1].Role != "assistant" {
		t.Errorf("got %+v", m)
	}
}

func FuzzCSV(f *testing.F) {
	Fuzz(f, rows.Formats[0], cleanCSV)
}

func FuzzWrappedRows(f *testing.F) {
	Fuzz(f, rows.Formats[1], wrappedRows)
}

func FuzzJSONRows(f *testing.F) {
	Fuzz(f, rows.Formats[2], cleanJSONL)
}
