package memory

import (
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func zone(t *testing.T, name string) *time.Location {
	z, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func TestParseMoment(t *testing.T) {
	now := time.Date(2026, 3, 8, 18, 30, 0, 0, zone(t, "America/Los_Angeles"))
	for text, want := range map[string]string{
		"2026-03-09T02:00:00Z":         "2026-03-09T02:00:00Z",
		"2026-03-09T02:00Z":            "2026-03-09T02:00:00Z",
		"2026-03-09t03:00:00.25+01:00": "2026-03-09T02:00:00.25Z",
		"2026-03-09 03:00:00 +0100":    "2026-03-09T02:00:00Z",
		"2026-03-08 19:00":             "2026-03-09T02:00:00Z",
		" 2026-03-08 19:00:05 ":        "2026-03-09T02:00:05Z",
		"2026-03-08":                   "2026-03-08T08:00:00Z",
		"1773021600":                   "2026-03-09T02:00:00Z",
		"1773021600.5":                 "2026-03-09T02:00:00.5Z",
		"1773021600123":                "2026-03-09T02:00:00.123Z",
		"Today":                        "2026-03-08T08:00:00Z",
		"yesterday":                    "2026-03-07T08:00:00Z",
		"tomorrow":                     "2026-03-09T07:00:00Z",
		"03/04/2026":                   "when is ambiguous",
		"3.4.26 10:00":                 "when is ambiguous",
		"2026-02-30":                   "when is not a valid date",
		"20260308":                     "when is not a valid date",
		"0001-01-01T00:00:00Z":         "when is not a valid date",
		"9999-12-31T23:00:00-12:00":    "when is not a valid date",
		"soon":                         "when is not a valid date",
	} {
		m, err := ParseMoment("when", text, now)
		got := m.Start.UTC().Format(time.RFC3339Nano)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestDayThatSkipsMidnight(t *testing.T) {
	start := StartOfDay(2026, time.September, 6, zone(t, "America/Santiago"))
	if got := start.Format(time.DateTime); got != "2026-09-06 01:00:00" {
		t.Errorf("the day starts at %s", got)
	}
}

func TestEveryRefLeadsBackToItsItem(t *testing.T) {
	for _, id := range []string{"plain", "a]b", "100%", "%5D", "a%25/b", "[message:x]", "图 [1]"} {
		shown := Ref{KindMessage, id}.String()
		inner := strings.TrimSuffix(strings.TrimPrefix(shown, "[message:"), "]")
		if strings.Contains(inner, "]") || (Ref{KindMessage, inner}).Spellings()[0] != id {
			t.Errorf("%q is shown as %s, which does not lead back to it first", id, shown)
		}
		for _, given := range []string{id, shown} {
			if !slices.Contains(Ref{KindMessage, given}.Spellings(), id) {
				t.Errorf("%q is not a spelling of %q", given, id)
			}
		}
		if ref := FactRef(id+"/c", "k/"+id); ref.FactSpellings()[0] != [2]string{id + "/c", "k/" + id} {
			t.Errorf("%s does not split back", ref)
		}
	}
}

func TestRepeatingTaskMovesOn(t *testing.T) {
	lisbon := zone(t, "Europe/Lisbon")
	for _, c := range []struct{ repeat, due, closed, want string }{
		{"daily", "2026-03-28 09:00", "2026-03-28 10:00", "2026-03-29 09:00,2026-03-30 09:00"},
		{"Every 3 Days", "2026-01-01", "2026-01-08 12:00", "2026-01-10 00:00,2026-01-13 00:00"},
		{"weekly", "2026-01-05", "2026-01-01", "2026-01-12 00:00,2026-01-19 00:00"},
		{"monthly", "2026-01-31", "2026-01-31", "2026-02-28 00:00,2026-03-31 00:00"},
		{"every other year", "2024-02-29", "2024-02-29", "2026-02-28 00:00,2028-02-29 00:00"},
	} {
		moment := func(text string) Moment {
			m, err := ParseMoment("", text, time.Now().In(lisbon))
			if err != nil {
				t.Fatal(err)
			}
			return m
		}
		repeat, err := ParseRepeat(c.repeat)
		if again, _ := ParseRepeat(repeat.String()); err != nil || again != repeat {
			t.Fatalf("%q: %v, and its spelling %q reads as %v", c.repeat, err, repeat, again)
		}
		task := Task{Status: Pending, Repeat: repeat, Deadline: moment(c.due), Anchor: moment(c.due)}
		var dates []string
		for _, status := range []Status{Completed, Skipped} {
			task.SetStatus(status, moment(c.closed).Start)
			dates = append(dates, task.Deadline.Start.Format("2006-01-02 15:04"))
		}
		if got := strings.Join(dates, ","); got != c.want || task.Status != Pending {
			t.Errorf("%s from %s: %s and %s, want %s", c.repeat, c.due, got, task.Status, c.want)
		}
	}
	for _, text := range []string{"sometimes", "every 0 days", "every monday"} {
		if _, err := ParseRepeat(text); CodeOf(err) != Invalid {
			t.Errorf("%q was accepted", text)
		}
	}
}
