package memory

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Moment is a time that a caller wrote: an instant, or a whole local day.
type Moment struct {
	Start    time.Time
	WholeDay bool
}

// End returns the first instant after the moment, so that an inclusive "to"
// becomes the end of a half-open range.
func (m Moment) End() time.Time {
	if m.WholeDay {
		return AddDays(m.Start, 1)
	}
	return m.Start.Add(time.Millisecond)
}

// Text is the moment as it is stored: a whole day as its date, which is the same
// in any zone, an instant as RFC 3339 in UTC, and none as "".
func (m Moment) Text() string {
	switch {
	case m.Start.IsZero():
		return ""
	case m.WholeDay:
		return m.Start.Format(time.DateOnly)
	}
	return m.Start.UTC().Format(time.RFC3339)
}

// IsZero reports whether the moment stands for none.
func (m Moment) IsZero() bool { return m.Start.IsZero() }

// String writes the moment for people and models, in its own zone.
func (m Moment) String() string {
	if m.WholeDay || m.IsZero() {
		return m.Text()
	}
	return m.Start.Format(Minute)
}

// MarshalText implements [encoding.TextMarshaler].
func (m Moment) MarshalText() ([]byte, error) { return []byte(m.Text()), nil }

// UnmarshalText undoes [Moment.Text]. It takes no other form, whose zone would be a guess.
func (m *Moment) UnmarshalText(data []byte) error {
	text := string(data)
	*m, _ = ParseMoment("", text, time.Now().UTC()) // a failure gives the zero moment, which is judged below
	if _, err := time.Parse(time.RFC3339, text); m.Text() != text && (err != nil || m.IsZero()) {
		return Errorf(Invalid, "a deadline is not written like 2026-01-31 or 2026-01-31T09:30:00Z")
	}
	return nil
}

// ParseRange reads from and to, either of which may be empty, as a half-open
// range. A whole day given as to is included.
func ParseRange(from, to string, now time.Time) (start, end time.Time, err error) {
	if strings.TrimSpace(from) != "" {
		m, err := ParseMoment("from", from, now)
		if err != nil {
			return start, end, err
		}
		start = m.Start
	}
	if strings.TrimSpace(to) != "" {
		m, err := ParseMoment("to", to, now)
		if err != nil {
			return start, end, err
		}
		if end = m.End(); !start.Before(end) {
			return start, end, Errorf(Invalid, "from is later than to; swap them")
		}
	}
	return start, end, nil
}

// StartOfDay returns the first instant of a calendar day in zone. Days out of
// range roll over, as in [time.Date].
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, 0, 0, 0, 0, zone)
	// Where a clock change skips midnight, Date may land on the evening before.
	if t.Hour() > 12 {
		_, t = t.ZoneBounds()
	}
	return t
}

// AddDays returns the start of the day that is n days after t's, in t's zone.
func AddDays(t time.Time, n int) time.Time {
	year, month, day := t.Date()
	return StartOfDay(year, month, day+n, t.Location())
}

var (
	unixTime     = regexp.MustCompile(`^\d{9,13}(\.\d+)?$`)
	slashedDate  = regexp.MustCompile(`^\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}\b`)
	relativeDays = map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}
	clockLayouts = []string{
		"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
		"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z07:00", "2006-01-02T15:04:05 Z0700",
	}
)

// Unix times from here up are milliseconds: as seconds they would be past the
// year 5000.
const firstMillisecondTime = 1e11

// ParseMoment reads a date or time. One without an offset is in now's zone,
// and the result is given in that zone. The error names arg.
func ParseMoment(arg, text string, now time.Time) (Moment, error) {
	zone := now.Location()
	text = strings.TrimSpace(text)
	if t, err := time.Parse(time.RFC3339, text); err == nil && plausible(t) {
		return Moment{Start: t.In(zone)}, nil
	}
	if days, ok := relativeDays[strings.ToLower(text)]; ok {
		return Moment{Start: AddDays(now, days), WholeDay: true}, nil
	}
	if t, err := time.Parse(time.DateOnly, text); err == nil && plausible(t) {
		return Moment{Start: StartOfDay(t.Year(), t.Month(), t.Day(), zone), WholeDay: true}, nil
	}
	if unixTime.MatchString(text) {
		n, _ := strconv.ParseFloat(text, 64) // the pattern admits only numbers
		if n < firstMillisecondTime {
			n *= 1000
		}
		return Moment{Start: time.UnixMilli(int64(n)).In(zone)}, nil
	}
	clock := strings.ToUpper(text)
	if n := len(time.DateOnly); len(clock) > n && clock[n] == ' ' {
		clock = clock[:n] + "T" + clock[n+1:]
	}
	for _, layout := range clockLayouts {
		if t, err := time.ParseInLocation(layout, clock, zone); err == nil && plausible(t) {
			return Moment{Start: t.In(zone)}, nil
		}
	}
	if slashedDate.MatchString(text) {
		return Moment{}, Errorf(Invalid,
			"%s is ambiguous: in that form the day or the month may come first; write it as YYYY-MM-DD", arg)
	}
	return Moment{}, Errorf(Invalid, "%s is not a valid date; write YYYY-MM-DD, YYYY-MM-DD HH:MM, RFC 3339, "+
		"Unix seconds or milliseconds, today, yesterday or tomorrow", arg)
}

// plausible refuses the zero time, which means "none", and a year that could
// not be written with four digits in every zone.
func plausible(t time.Time) bool { return t.Year() > 1 && t.Year() < 9999 }
