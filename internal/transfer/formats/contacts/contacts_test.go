package contacts_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/transfer/formats/contacts"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/test/samples"
)

func card(lines ...string) string {
	return "BEGIN:VCARD\r\n" + strings.Join(lines, "\r\n") + "\r\nEND:VCARD\r\n"
}

func wantEntities(t *testing.T, got *Result, want ...string) {
	t.Helper()
	var entities []string
	for _, e := range got.Entities {
		entities = append(entities, fmt.Sprintf("%s %s %v\n%s", e.Type, e.Name, e.Aliases, e.Summary))
	}
	if !slices.Equal(entities, want) {
		t.Errorf("got  %q\nwant %q", entities, want)
	}
}

func TestSample(t *testing.T) {
	got := MustRead(t, filepath.Join(samples.Dir(t), "more-formats", "vcf"))
	details, note, _ := strings.Cut(got.Entities[0].Summary, "\nNote: ")
	if !strings.Contains(note, `"AS IS" AND`) || !strings.HasSuffix(note, "DAMAGE.\nFavotire Color: Blue") {
		t.Errorf("got note %q", note)
	}
	got.Entities[0].Summary = details
	wantEntities(t, got, `person Mr. John Richter, James Doe Sr. [John Doe]
Organisation: IBM
Title: Money Counter
Email (home): john.doe@ibm.com
Phone (cell): 905-555-1234
Phone (home): 905-666-1234
Address (home): Crescent moon drive, 555-asd, Nice Area, Albaney, New York 12345, United States of America
Web (work): http://www.ibm.com
Birthday: 1980-03-22
Date (Anniversary): 1975-03-01
Related (Spouse): Jenny`)
}

var versions = card("VERSION:2.1", "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:M=C3=BC=", "ller;Bo", "TEL;CELL;PREF:555",
	"NOTE;CHARSET=Windows-1252;QUOTED-PRINTABLE:Caf=E9=0D=0Aat 9", "PHOTO;ENCODING=BASE64:AAAA", " AA==", "") +
	card("fn:Ada Lund", "nickname:Addy,Bo Müller", "bday:--0322", `tel;type="work,voice":tel:+4755`, "version:4.0") +
	card("ORG:Bakery;Orders", "BDAY:1604-05-01") + card("EMAIL:x@example.com") +
	card("FN:Choir", "KIND:group") + card("VERSION:3.0")

func TestVersions(t *testing.T) {
	got := ReadText(t, versions)
	wantEntities(t, got,
		"person Bo Müller []\nPhone (cell): 555\nNote: Café\nat 9",
		"person Ada Lund [Addy]\nNickname: Addy, Bo Müller\nPhone (work): +4755\nBirthday: 22 March",
		"org Bakery []\nOrganisation: Bakery, Orders\nBirthday: 1 May",
		"person x@example.com []\nEmail: x@example.com")
	if skipped := got.Report.Total().Skipped; skipped != 1 {
		t.Errorf("%d cards were skipped", skipped)
	}
}

func TestNamesakesStayApart(t *testing.T) {
	wantEntities(t, ReadText(t, card("FN:Bo", "TEL:1 2")+card("FN:Bo", "TEL:34")+card("FN:Bo", "TEL:1-2")),
		"person Bo (1 2) []\nPhone: 1 2", "person Bo (34) []\nPhone: 34", "person Bo (1 2) []\nPhone: 1-2")
}

func TestABadCardCostsOnlyItself(t *testing.T) {
	got := ReadText(t, "BEGIN:VCARD\nFN:Cut\n"+card("FN:M\xfcller")+card("FN:Ada"))
	wantEntities(t, got, "person Ada []\n")
	got.WantDamage(t, "line 1")
}

func FuzzContacts(f *testing.F) { Fuzz(f, contacts.Formats[0], versions) }
