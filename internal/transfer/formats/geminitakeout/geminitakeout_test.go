package geminitakeout_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mycelium/internal/transfer/formats"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/geminitakeout"
	"mycelium/internal/transfer/importer"
	"mycelium/test/samples"
)

const activity = `[
{"header":"Gemini Apps","title":"Prompted is 1 < 2?\nJan 1, 2020, 1:00:00 AM UTC","time":"2025-01-01T00:00:09.250Z",
 "details":[{"url":"https://gemini.google.com/app/abc"}],"attachedFiles":["sum.png"],
 "safeHtmlItem":[{"html":"<style>p{}</style><p>Yes &amp; always.</p>"}]},
{"header":"Gemini Apps","title":"Gave feedback: Good response","time":"2025-01-01T00:00:08Z"},
{"header":"Search","title":"Searched for Gemini","time":"2025-01-01T00:00:07Z","products":["Search"]},
{"header":"Gemini Apps","title":"Created Gemini Canvas titled Glazes","time":"2025-01-01T00:00:06Z",
 "subtitles":[{"name":"Celadon is green."}]},
{"header":"Gemini-Apps","title":"Eingegebener Prompt: Hallo","time":"2025-01-01T00:00:05Z"}]`

func card(product, content, caption string) string {
	return `<div class="outer-cell mdl-cell"><div class="mdl-grid"><div class="header-cell mdl-cell"><p>` + product +
		`<br></p></div><div class="content-cell mdl-cell">` + content + `</div><div class="content-cell"></div>` +
		`<div class="content-cell"><b>Products:</b><br>` + caption + `</div></div></div>`
}

func page(cards ...string) string {
	return `<html><head><title>Meine Aktivitäten</title><style>` + strings.Repeat(".header-cell{top:0}", 300) +
		`</style></head><body>` + strings.Join(cards, "") + `</body></html>`
}

var activityPage = page(
	card("Gemini Apps", "Prompted\u00a0is 1 &lt; 2?<br>Jan 1, 2020, 1:00:00 AM UTC<br>Attached 1 file.<br>"+
		`- <a href="sum.png">sum.png</a><br>Dec 31, 2024, 4:00:09`+
		"\u202fPM PST<br><div><p>Yes &amp; always.</p></div><br>",
		`<a href="https://gemini.google.com/app/abc">link</a>`),
	card("Gemini Apps", "Gave feedback: Good response<br>Jan 1, 2025, 12:00:08 AM UTC<br>", ""),
	card("Search", "Searched for Gemini<br>Jan 1, 2025, 12:00:07 AM UTC<br>", ""),
	card("Gemini Apps", "Created Gemini Canvas titled Glazes<br>Celadon is green.<br>Jan 1, 2025, 12:00:06 AM UTC", ""),
	card("Gemini-Apps", "Eingegebener Prompt:&nbsp;Hallo<br>01.01.2025, 01:00:05 MEZ<br>", ""))

func TestBothFormsGiveTheSame(t *testing.T) {
	for _, file := range []string{activity, activityPage} {
		got := ReadText(t, file)
		got.WantTranscript(t, "user: is 1 < 2?\nJan 1, 2020, 1:00:00 AM UTC", "assistant: Yes & always.", "user: Hallo")
		got.WantDocuments(t, "Glazes: Celadon is green.")
		got.WantCounted(t, map[string]int{"records of other activity": 1, "activity in other products": 1})
		got.WantSameIDs(t, ReadText(t, activity))
		if m := got.Messages[0]; m.Conversation != "gemini-abc" || m.Source != "gemini" ||
			m.Metadata != `{"files":["sum.png"]}` || got.Report.Total().Conversations != 2 {
			t.Errorf("got %+v", m)
		}
	}
}

func TestDatesOfPages(t *testing.T) {
	for _, date := range []string{
		"Jan 5, 2026, 3:04:05\u202fPM UTC", "Jan 5, 2026, 11:04:05\u00a0PM GMT+8", "Jan 5, 2026, 8:34:05 PM GMT+05:30",
		"Jan 5, 2026, 11:04:05 AM EDT", "5 Jan 2026, 15:04:05 GMT", "05.01.2026, 16:04:05 MEZ",
		"5 janv. 2026, 16:04:05 CET", "5 de jan. de 2026, 12:04:05 BRT", "5 sty 2026, 16:04:05 CET",
		"2026/01/06 0:04:05 JST", "5 янв. 2026 г., 18:04:05 MSK", "2026年1月5日 GMT+8 23:04:05",
		"2026. 1. 6. 오전 12시 4분 5초 KST", "5 ene 2026, 9:04:05 a.m. GMT-6",
	} {
		got, report := ReadBytes(t, formats.All, []byte(page(card("Gemini Apps", "Prompted hi<br>"+date+"<br>", ""))))
		if len(got.Messages) != 1 || got.Messages[0].Time.Format(time.RFC3339) != "2026-01-05T15:04:05Z" {
			t.Errorf("%s: got %+v, %+v", date, got.Messages, report)
		}
	}
}

func TestAmbiguousZone(t *testing.T) {
	path := Write(t, t.TempDir(), "a.html", page(card("Gemini Apps", "Prompted hi<br>Jan 1, 2025, 8:00:00 AM CST", "")))
	Refused(t, path, "--tz")
	if got := ReadWith(t, importer.Options{Zone: time.FixedZone("CST", 8*3600)},
		path); !got.Messages[0].Time.Equal(At(0)) {
		t.Errorf("got %+v", got.Messages)
	}
}

func TestUnlistedLanguage(t *testing.T) {
	ReadText(t, `[
{"header":"App Gemini","title":"Hai chiesto: nota: ciao","time":"2025-01-01T00:00:03Z",
 "safeHtmlItem":[{"html":"Ciao"}]},
{"header":"App Gemini","title":"Hai dato un feedback: ok","time":"2025-01-01T00:00:02Z"},
{"header":"App Gemini","title":"Hai chiesto: ci sei?","time":"2025-01-01T00:00:01Z"}]`).
		WantTranscript(t, "user: nota: ciao", "assistant: Ciao", "user: ci sei?")
}

func TestOtherProductIsNotGemini(t *testing.T) {
	Refused(t, Write(t, t.TempDir(), "MyActivity.json",
		`[{"header":"Search","title":"Searched for Gemini","time":"2025-01-01T00:00:07Z",
 "products":["Search"]}]`), "no known")
}

func TestCutPage(t *testing.T) {
	got := ReadText(t, activityPage[:strings.Index(activityPage, "Hallo")+2])
	if got.WantDamage(t, "record 5 is cut short"); len(got.Messages) != 2 {
		t.Errorf("got %+v", got.Messages)
	}
}

func TestSample(t *testing.T) {
	got := MustRead(t, filepath.Join(samples.Dir(t), "more-formats", "gemini-takeout"))
	if len(got.Messages) != 5 || got.Report.Total().Conversations != 2 {
		t.Fatalf("got %+v", got.Messages)
	}
	for i, want := range []string{
		"user and now in Rust?", "assistant Sure:\n\nfn main() {\n    println!",
		"user Jak wypisać hello world w Pythonie?",
		"assistant ### Odpowiedź\n\nUżyj print & gotowe:", "user draw a cat",
	} {
		if m := got.Messages[i]; !strings.HasPrefix(m.Role+" "+m.Content, want) {
			t.Errorf("got %s %q, want it to open with %q", m.Role, m.Content, want)
		}
	}
}

func FuzzJSON(f *testing.F) { Fuzz(f, geminitakeout.Formats[0], activity) }

func FuzzPage(f *testing.F) {
	Fuzz(f, geminitakeout.Formats[1], activityPage[strings.Index(activityPage, "<body>"):])
}
