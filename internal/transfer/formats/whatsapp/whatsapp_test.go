package whatsapp_test

import (
	"archive/zip"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/whatsapp"
	"mycelium/internal/transfer/importer"
)

const (
	iPhoneChat = "[15/01/25, 22:41:03] Kiln club: \u200eNachrichten sind Ende-zu-Ende-verschlüsselt.\r\n" +
		"[15/01/25, 22:41:10] ~\u202fAna: two\r\n\r\nlines: here\r\n" +
		"\u200e[15/01/25, 22:42:00] \u202a+351\u00a0000\u202c: \u200eimage omitted\r\n" +
		"\u200e[15/01/25, 22:42:05] Bo: a caption \u200e<attached: 00001-PHOTO.jpg>\r\n" +
		"[15/01/25, 22:43:00] Bo: fixed \u200e<This message was edited>\r\n" +
		"[15/01/25, 22:44:00] Bo: \u200eThis message was deleted.\r\n"
	androidChat = "1/15/25, 10:32\u202fAM - Ana created group \"Kiln: cone 6\"\n" +
		"1/15/25, 10:32\u202fAM - Ana: ok\n1/15/25, 10:32\u202fAM - Ana: ok\n1/15/25, 10:32\u202fAM - Ana: ok\n" +
		"1/15/25, 10:33\u202fAM - Bo: <Media omitted>\n" +
		"1/15/25, 10:33\u202fAM - Bo: IMG-20250115-WA0001.jpg (archivo adjunto)\nthe glaze\n" +
		"1/15/25, 10:34\u202fAM - Bo: You deleted this message\n" +
		"1/15/25, 12:05\u202fPM - Bo: <b>\n[09:00, 1/1/24] Cy: pasted\n[1/15/25, 13:00] Cy: another phone\n"
)

func TestWhatsAppKeepsWhatWasTyped(t *testing.T) {
	got := MustRead(t, Write(t, t.TempDir(), "WhatsApp Chat - Kiln club (1).zip",
		ZipOf(t, zip.Deflate, "_chat.txt", iPhoneChat, "a.jpg", PNG)))
	got.WantTexts(t, "two\n\nlines: here", "a caption", "fixed")
	if m, f := got.Messages[0], got.Report.Files[0]; m.Author != "~ Ana" || m.Title != "Kiln club" ||
		f.Omitted != 3 || f.Zone != "UTC" {
		t.Errorf("got %+v, %+v", m, f)
	}
	ReadText(t, androidChat).WantTexts(t, "ok", "ok", "ok", "the glaze", "<b>\n[09:00, 1/1/24] Cy: pasted",
		"another phone")
	ReadText(t, "15.01.25, 10:32 - Ana: one\n"+
		strings.ReplaceAll("15.01.25, 10:33 - Bo: and two\n", " ", "\u00a0")).WantTexts(t, "one", "and two")
}

func TestWhatsAppLocales(t *testing.T) {
	for _, header := range []string{
		"15/01/2025, 22:41 -", "1/15/25, 10:41 PM -", "15/1/25, 10:41\u00a0p.\u00a0m. -", "2025-01-15, 10:41 p.m. -",
		"15-01-2025 22:41 -",
		"15.1.2025 klo 22.41 -", "15/01/25 22.41 -", "15/01/2025 à 22:41 -", "15.01.25, 10:41 abends -",
		"15/01/2025 10:41 da noite -",
		"2025. 1. 15. 오후 10:41 -", "2025/1/15 晚上10:41 -", "2025年1月15日 22:41 -", "١٥\u200f/١\u200f/٢٠٢٥، ١٠:٤١ م -",
		"15/1/2568 22:41 -", "15.01.2025 г., 22:41 -",
		"[15.01.25, 22:41:00]", "[15/1/25 10:41:00 p.m.]", "[2025/1/15, 下午10:41:00]", "[22:41, 15/01/2025]",
		"15/01/2025 22:41:00:",
	} {
		got := ReadText(t, header+" Ana: hi - there: you\n")
		got.WantTexts(t, "hi - there: you")
		if m := got.Messages[0]; m.Time.Format(time.DateTime) != "2025-01-15 22:41:00" || m.Author != "Ana" {
			t.Errorf("%s gave %v from %q", header, m.Time, m.Author)
		}
	}
}

func chatOn(dates ...string) string {
	var chat string
	for _, date := range dates {
		chat += date + " - Ana: hi\n"
	}
	return chat
}

func TestWhatsAppDateOrder(t *testing.T) {
	for want, chat := range map[string]string{
		"2025-02-01 12:00": chatOn("01/02/25, 12:00", "13/02/25, 12:00"),
		"2025-01-02 00:10": chatOn("01/02/25, 12:10 am", "01/13/25, 12:00 pm"),
		"2025-01-09 12:00": chatOn("09/01/25, 12:00", "02/02/25, 12:00"),
		"2025-04-03 12:00": chatOn("03.04.25, 12:00"),
		"2025-03-04 13:00": chatOn("3/4/25, 1:00 PM"),
	} {
		if got := ReadText(t, chat).Messages[0].Time.Format("2006-01-02 15:04"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	path := Write(t, t.TempDir(), "chat.txt", chatOn("01/02/25, 12:00", "01/02/25, 12:01")+"01/02/25, 12:02 - Bo: ho\n")
	Refused(t, path, "line 1 has an ambiguous date")
	got := ReadWith(t, importer.Options{DateOrder: importer.MonthFirst, Zone: time.FixedZone("", 3600), Me: "ana"},
		path)
	if m := got.Messages; m[0].Time.Format(time.DateTime) != "2025-01-02 11:00:00" || m[0].Role != "user" ||
		m[2].Role != "other" {
		t.Errorf("got %+v", m)
	}
	ReadWith(t, importer.Options{DateOrder: importer.DayFirst, Me: "Anna"}, path).WantNotes(t,
		"has no message from the name given as --me; spell it as the file does")
}

func TestWhatsAppIDs(t *testing.T) {
	first, longer := ReadText(t, androidChat).IDs(), ReadText(t, androidChat+"1/16/25, 9:00 AM - Ana: ok\n").IDs()
	if !slices.Equal(first, longer[:len(first)]) ||
		len(slices.Compact(slices.Sorted(slices.Values(longer)))) != len(first)+1 {
		t.Errorf("got %q, then %q", first, longer)
	}
	const greeting = "31/12/24, 23:59 - Ana: happy new year\n"
	if a, b := ReadText(t, "20/12/24, 09:00 - Bo: hi\n"+greeting),
		ReadText(t, "20/12/24, 09:00 - Cy: hi\n"+greeting); a.IDs()[1] == b.IDs()[1] {
		t.Error("the same words to two people would be stored once")
	}
}

func TestWhatsAppFaults(t *testing.T) {
	got := ReadText(t, Recode(t, charmap.Windows1252,
		chatOn("20/01/25, 12:00", "31/02/25, 12:00", "21/02/25, 12:00 xyz")+"22/02/25, 12:00 - Bo: café\n23/02/25, 1"))
	got.WantTexts(t, "hi")
	got.WantNotes(t, "line 2 "+dates.BadTime, "line 3 "+dates.BadTime, "line 4 "+importer.NotUnicode)
	got.WantDamage(t, "line 5 is cut short")
}

func TestWhatsAppPastedLines(t *testing.T) {
	const ask, holder = "20/06/25, 10:00 - Bo: well?", "20/06/25, 10:02 - Ana: read this"
	const reply = "20/06/25, 10:03 - Bo: oh"
	iOS := strings.NewReplacer("20/", "[20/", "18/", "[18/", " - ", ":00] ").Replace
	for name, tc := range map[string]struct {
		lines, end string
		pasted     bool
	}{
		"strangers":           {"18/06/25, 16:20 - Cy: rent\n18/06/25, 16:21 - Di: is up", "\n", true},
		"a recent stranger":   {"20/06/25, 09:50 - Cy: rent", "\n", true},
		"members, days ago":   {"18/06/25, 16:20 - Bo: rent\nis up", "\n", true},
		"inside CRLF":         {"20/06/25, 10:01 - Bo: rent", "\r\n", true},
		"from another phone":  {"[6/19/25, 4:20:11 PM] Bo: rent", "\n", true},
		"a late message":      {"20/06/25, 10:01 - Bo: rent", "\n", false},
		"a flight westwards":  {"20/06/25, 02:10 - Bo: rent", "\n", false},
		"a newcomer, in time": {"20/06/25, 10:02 - Cy: rent", "\n", false},
	} {
		for _, style := range []func(string) string{strings.Clone, iOS} {
			if tc.lines[0] == '[' && style(ask) != ask {
				continue
			}
			t.Run(name, func(t *testing.T) {
				path := Write(t, t.TempDir(), "chat.txt", style(ask+tc.end+holder+"\n"+tc.lines+tc.end+reply+tc.end))
				got := ReadWith(t, importer.Options{DateOrder: importer.DayFirst}, path)
				if tc.pasted {
					got.WantTexts(t, "well?", "read this\n"+style(tc.lines), "oh")
				} else {
					got.WantTexts(t, "well?", "read this", "rent", "oh")
				}
			})
		}
	}
	export := chatOn("15/01/25, 10:00", "20/01/25, 10:00")
	ReadText(t, export+export).WantTexts(t, "hi", "hi", "hi", "hi")
}

func TestWhatsAppColonWithoutSpace(t *testing.T) {
	got := ReadText(t, "21/06/25, 09:00 - Bo: when?\n21/06/25, 09:01 - Ana Li:early\n"+
		"21/06/25, 09:02 - Ana Li:bring: a coat\n21/06/25, 09:03 - Bo added Work:Cy\n"+
		"21/06/25, 09:04 - Work:Cy: hello\n21/06/25, 09:05 - Bo:https://example.com\n")
	got.WantTexts(t, "when?", "early", "bring: a coat", "hello", "https://example.com")
	if m := got.Messages; m[1].Author != "Ana Li" || m[2].Author != "Ana Li" || m[3].Author != "Work:Cy" {
		t.Errorf("got %+v", m)
	}
}

func TestOnlyTheOwnerIsTheUser(t *testing.T) {
	path := Write(t, t.TempDir(), "chat.txt",
		"21/06/25, 09:00 - ~\u202fZoe\u0301\u00a0O’Neil: hi\n21/06/25, 09:01 - Bo: ho\n")
	for me, want := range map[string]string{
		"": "other", "Zoe O'Neil": "other", "ZOÉ O'NEIL": "user", " Zoé\u00a0 O’Neil\u200e": "user",
	} {
		if m := ReadWith(t, importer.Options{Me: me}, path).Messages; m[0].Role != want || m[1].Role != "other" {
			t.Errorf("--me %q gave %s and %s", me, m[0].Role, m[1].Role)
		}
	}
}

func FuzzWhatsApp(f *testing.F) {
	Fuzz(f, whatsapp.Formats[0], iPhoneChat, androidChat)
}
