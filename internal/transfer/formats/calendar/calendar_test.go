package calendar_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mycelium/internal/transfer/formats/calendar"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/test/samples"
)

func block(name string, lines ...string) string {
	return "BEGIN:" + name + "\r\n" + strings.Join(lines, "\r\n") + "\r\nEND:" + name
}

func event(lines ...string) string { return block("VEVENT", append(lines, "SUMMARY:Yoga")...) }

var windowsZone = block("VTIMEZONE", "TZID:W. Europe Standard Time",
	block("STANDARD", "DTSTART:16010101T030000", "TZOFFSETTO:+0100", "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10"),
	block("DAYLIGHT", "DTSTART:16010101T020000", "TZOFFSETTO:+0200", "RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3"))

func TestSample(t *testing.T) {
	got := MustRead(t, filepath.Join(samples.Dir(t), "more-formats", "ics"))
	got.WantDocuments(t, `Daily Sync: Daily Sync

When: Friday 28 October 2016, 14:00 to 14:30 (Europe/Zurich)
Starts: 2016-10-28T14:00:00+02:00
Repeats: weekly on Monday, Tuesday, Wednesday, Thursday, Friday (FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR)
Where: Roadstar 16, 12764 Happyville, Denmark

Some Description`)
	if d := got.Documents[0]; d.Folder != "ITC" || d.Updated.Format(time.RFC3339) != "2016-10-28T12:00:00Z" {
		t.Errorf("got %+v", d)
	}
}

func TestTimes(t *testing.T) {
	const windows = `DTSTART;TZID="W. Europe Standard Time":`
	for lines, want := range map[string]string{
		"DTSTART:20240301T230000Z\nDURATION:PT1H30M":             "Saturday 2 March 2024, 08:00 to 09:30 (Asia/Tokyo)",
		"DTSTART:20240301T230000\nDTEND:20240302T010000":         "2024, 23:00 to Saturday 2 March 2024, 01:00\n",
		"DTSTART;VALUE=DATE:20240301\nDTEND;VALUE=DATE:20240302": "When: Friday 1 March 2024, all day",
		"dtstart;value=date:20240301\ndtend;value=date:20240304": "2024 to Sunday 3 March 2024, all day",
		windows + "20240330T090000":                              "Starts: 2024-03-30T09:00:00+01:00",
		windows + "20240331T090000":                              "Starts: 2024-03-31T09:00:00+02:00",
		windows + "20241027T090000":                              "Starts: 2024-10-27T09:00:00+01:00",
		"DTSTART;TZID=Nowhere:20240301T090000":                   "09:00 (Nowhere)\nStarts: 2024-03-01T09:00:00",
		"DTSTART:20240301\nRRULE:FREQ=DAILY;INTERVAL=2;COUNT=5":  "Repeats: every 2 days, 5 times",
	} {
		got := ReadText(t, block("VCALENDAR", "X-WR-TIMEZONE:Asia/Tokyo", event(lines), windowsZone))
		if text := got.Documents[0].Content; !strings.Contains(text, want) {
			t.Errorf("%q gives %q, want %q in it", lines, text, want)
		}
	}
}

var details = block("VCALENDAR", event(strings.Repeat("X-OTHER:a\r\n", 100)+"DTSTART:20240301",
	block("VALARM", "SUMMARY:Alarm", "DESCRIPTION:Reminder"),
	"DESCRIPTION:Caf\xc3\r\n \xa9\\, then\\n<b>mats</b>",
	`ORGANIZER;CN="Lund: Bo":MAILTO:bo@example.com`, "ATTENDEE;PARTSTAT=DECLINED:mailto:ada@example.com"))

func TestDetails(t *testing.T) {
	ReadText(t, details).WantDocuments(t, "Yoga: Yoga\n\nWhen: Friday 1 March 2024, all day\nStarts: 2024-03-01\n"+
		"Organiser: Lund: Bo <bo@example.com>\nInvited: ada@example.com (declined)\n\nCafé, then\nmats")
}

func TestVersionsAndCancellations(t *testing.T) {
	got := ReadText(t, block("VCALENDAR",
		event("UID:a", "SEQUENCE:2", "DTSTART:20240301", "RRULE:FREQ=WEEKLY", "EXDATE:20240308"),
		event("UID:a", "SEQUENCE:1", "DTSTART:20240201"),
		event("UID:a", "RECURRENCE-ID:20240315", "DTSTART:20240316"),
		event("UID:a", "RECURRENCE-ID:20240322", "DTSTART:20240322", "STATUS:CANCELLED"),
	))
	got.WantDocuments(t, "Yoga: Yoga\n\nWhen: Friday 1 March 2024, all day\nStarts: 2024-03-01\n"+
		"Repeats: weekly (FREQ=WEEKLY)\nExcept: 2024-03-08, 2024-03-15, 2024-03-22",
		"Yoga: Yoga\n\nWhen: Saturday 16 March 2024, all day\nStarts: 2024-03-16")
	moved := ReadText(t, block("VCALENDAR", event("UID:a", "DTSTART:20240401"))).Documents[0]
	if moved.Path != got.Documents[0].Path || moved.Path == got.Documents[1].Path {
		t.Errorf("a moved event has the path %q", moved.Path)
	}
}

func TestACalendarThatIsCutShort(t *testing.T) {
	got := ReadText(t, "BEGIN:VCALENDAR\n"+event("DTSTART:20240301")+"\n"+event("DTSTART:soon")+"\nBEGIN:VEVENT\nUID:b")
	got.WantDamage(t, "is cut short")
	if total := got.Report.Total(); total.Documents != 1 || total.Skipped != 1 {
		t.Errorf("got %+v", total)
	}
}

func FuzzCalendar(f *testing.F) {
	Fuzz(f, calendar.Formats[0], details, block("VCALENDAR", windowsZone,
		event("DTSTART;TZID=W. Europe Standard Time:20240330T090000", "DURATION:P1D", "RRULE:FREQ=WEEKLY;BYDAY=MO")))
}
