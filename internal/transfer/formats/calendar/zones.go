package calendar

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/transfer/formats/internal/contentline"
	"mycelium/internal/transfer/formats/internal/words"
)

const wallLayout = "20060102T150405"

// A moment is a day, or a time as the clocks of its zone show it.
type moment struct {
	time.Time
	allDay bool
	zone   string // The zone's name. It is empty for a time that is the same on every clock.
	known  bool   // The offset from UTC is known.
}

func (m moment) inZone() string {
	if m.zone == "" {
		return ""
	}
	return " (" + m.zone + ")"
}

// exact spells the moment as ISO 8601, with no more than the file tells.
func (m moment) exact() string {
	switch {
	case m.allDay:
		return m.Format(time.DateOnly)
	case m.known:
		return m.Format(time.RFC3339)
	}
	return m.Format("2006-01-02T15:04:05")
}

// zones reads the times of one file.
type zones struct {
	owner *time.Location // The zone of the import.
	home  *time.Location // The calendar's own zone, or else the owner's. Times in UTC are shown in it.
	named map[string]*time.Location
	// defined holds the changes of the clocks in each zone that the file defines, as Outlook's files do.
	defined map[string][]change
}

// A change is a STANDARD or DAYLIGHT block: when the clocks go to an offset.
type change struct {
	first  time.Time // Its first occurrence, as the clocks show it.
	offset int       // Seconds east of UTC.
	rule   map[string]string
}

func newZones(owner *time.Location) *zones {
	return &zones{owner: owner, home: owner, named: map[string]*time.Location{}, defined: map[string][]change{}}
}

func (z *zones) setHome(name string) { z.home = cmp.Or(z.location(name), z.owner) }

// location returns the zone with a name such as Europe/Zurich, or nil.
func (z *zones) location(name string) *time.Location {
	location, tried := z.named[name]
	if !tried && name != "" && name != "Local" {
		location, _ = time.LoadLocation(name) // The file may define a zone that is not known here.
		z.named[name] = location
	}
	return location
}

func (z *zones) define(b *contentline.Block) {
	const mostChanges = 500
	first, firstErr := time.Parse(wallLayout, b.Text("DTSTART"))
	sample, offsetErr := time.Parse("-0700", b.Text("TZOFFSETTO"))
	if b.Parent == nil || firstErr != nil || offsetErr != nil {
		return
	}
	if name := b.Parent.Text("TZID"); len(z.defined[name]) < mostChanges {
		_, offset := sample.Zone()
		z.defined[name] = append(z.defined[name], change{first, offset, ruleParts(b.Text("RRULE"))})
	}
}

// in returns when the change happens in a year. Its rule names a day such as the last Sunday of March.
func (c change) in(year int) time.Time {
	month, byDay := time.Month(words.Number(c.rule["BYMONTH"])), c.rule["BYDAY"]
	day, ok := weekday(byDay[max(0, len(byDay)-2):])
	if until := c.rule["UNTIL"]; len(until) >= 4 {
		year = min(year, words.Number(until[:4]))
	}
	if !ok || month == 0 || year < c.first.Year() {
		return c.first
	}
	week, _ := strconv.Atoi(cmp.Or(byDay[:len(byDay)-2], c.rule["BYSETPOS"], "1"))
	at := time.Date(year, month, 1+7*(week-1), c.first.Hour(), c.first.Minute(), 0, 0, time.UTC)
	if week < 0 {
		at = at.AddDate(0, 0, -7*(week-1)).AddDate(0, 1, 7*week)
	}
	return at.AddDate(0, 0, int(day-at.Weekday()+7)%7)
}

// definedAt returns the offset that a zone of the file has at a time on its clocks, or nil.
func (z *zones) definedAt(name string, wall time.Time) (location *time.Location) {
	var latest time.Time
	for _, c := range z.defined[name] {
		for _, at := range []time.Time{c.in(wall.Year() - 1), c.in(wall.Year())} {
			if !at.After(wall) && at.After(latest) {
				latest, location = at, time.FixedZone(name, c.offset)
			}
		}
	}
	return location
}

func (z *zones) moment(p contentline.Property) (moment, bool) {
	value := strings.ToUpper(strings.ReplaceAll(strings.ReplaceAll(p.Text(), "-", ""), ":", ""))
	if day, err := time.ParseInLocation("20060102", value, z.home); err == nil {
		return moment{Time: day, allDay: true}, true
	}
	value, utc := strings.CutSuffix(value, "Z")
	wall, err := time.Parse(wallLayout, value)
	if err != nil {
		return moment{}, false
	}
	if utc {
		at := wall.In(z.home)
		name := z.home.String()
		if name == "Local" {
			name = at.Format("MST")
		}
		return moment{Time: at, zone: name, known: true}, true
	}
	name := p.Parameter("TZID")
	location := z.location(name)
	if location == nil {
		location = z.definedAt(name, wall)
	}
	at, err := time.ParseInLocation(wallLayout, value, cmp.Or(location, z.home))
	return moment{Time: at, zone: name, known: location != nil}, err == nil
}

// list spells the moments of properties such as EXDATE, each of which may hold several.
func (z *zones) list(properties []contentline.Property) (texts []string) {
	for _, p := range properties {
		for _, value := range p.List() {
			p.Value, _, _ = strings.Cut(value, "/") // A period is a start, a slash and an end.
			if m, ok := z.moment(p); ok {
				texts = append(texts, m.exact())
			}
		}
	}
	return texts
}
