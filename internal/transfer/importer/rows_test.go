package importer

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	cleanCSV   = "timestamp,author,content\n2025-01-02T15:04:00Z,Ana,\"one, \"\"two\"\"\nthree\"\n2025-01-13T00:00:00Z,Bo,5\" disk\n"
	cleanJSONL = `{"timestamp":"2025-01-02T15:04:00Z","author":"Ana","content":"one, \"two\"\nthree"}` + "\n" + `{"Created_At":1736726400,"Sender":{"name":"Bo"},"content":null,"text":"5\" disk"}` + "\n"
)

var wrappedRows = `{"messages":` + array(strings.Split(strings.TrimSpace(cleanJSONL), "\n")...) + "}"

func TestRowsAsPeopleSaveThem(t *testing.T) {
	clean := readText(t, cleanCSV)
	clean.wantTexts(t, "one, \"two\"\nthree", `5" disk`)
	dated := func(a, b string) string {
		return strings.NewReplacer("2025-01-02T15:04:00Z", a, "2025-01-13T00:00:00Z", b).Replace(cleanCSV)
	}
	parted := func(separator string) string {
		return strings.ReplaceAll(strings.ReplaceAll(cleanCSV, ",", separator), "one"+separator, "one,")
	}
	for name, content := range map[string]string{
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(cleanCSV, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(cleanCSV, "\n", "\r"),
		"UTF-16 tabs":    recode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), parted("\t")),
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
			got := readText(t, content)
			if diff := cmp.Diff(clean.messages, got.messages); diff != "" || got.report.Damaged() {
				t.Error(diff, got.report)
			}
			got.wantNotes(t)
		})
	}
}

func TestRowsThatCannotBeRead(t *testing.T) {
	refused(t, write(t, t.TempDir(), "a", "date,text\n01/01/2025,a\n01/02/2025,b\n"), "line 3 has an ambiguous date")
	refused(t, write(t, t.TempDir(), "a", "role,content\nuser,a\n"), "line 2 has no time")
	got := readText(t, "date,text\n2025-01-01,a,b\nsoon,c\n2025-01-01,\"open\n2025-01-01,one\n2025-01-01,\"two\"\n2025-01-01 10:00 EST,d\n1.7E+09,e\n2025-01-01,\"cut")
	got.wantTexts(t, "one", "two")
	got.wantDamage(t, "line 4 has a quote that is not closed")
	got.wantNotes(t, `line 2 has 3 cells where the header has 2; put quotes around text that holds ','`, "line 3 "+badTime, "line 7 "+badTime, "line 8 "+badTime,
		"line 9 is cut short, or opens a quote that is never closed")
	readText(t, cleanJSONL+`{"timestamp":"20`).wantDamage(t, "line 3 is cut short")
}

func TestRowIdentity(t *testing.T) {
	const header = "id,role,date,text,sensitive\n"
	got := readText(t, header+"1,user,2025-01-01,ok,\n2,user,2025-01-01,ok,\n3,system,2025-01-01,prompt,\nan-id-of-its-own-kind,Assistant,2025-01-01,hush,TRUE\n")
	other := readText(t, header+"1,user,2025-01-01,other,\n")
	if ids, m := got.ids(), got.messages; len(ids) != 3 || ids[0] == ids[1] || ids[0] == other.ids()[0] || ids[2] != "an-id-of-its-own-kind" || m[2].Role != "assistant" || !m[2].Sensitive || m[0].Sensitive {
		t.Errorf("got %+v", m)
	}
}
