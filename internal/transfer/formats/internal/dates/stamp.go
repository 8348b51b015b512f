// Package dates reads dates and times as locales and people write them.
package dates

import (
	"regexp"
	"strings"
	"time"
	"unicode"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Stamp is a date and time as some locale writes them, before the order of the
// date is decided: that takes the whole file.
type Stamp struct {
	date                       [3]int
	Order                      importer.DateOrder // empty unless the spelling settles it
	dotted                     bool               // 1.2.2025, which no locale starts with the month
	american                   bool               // 1/2/25, 3:04 PM, which only the US writes just so
	HasClock                   bool
	hour, minute, second, nano int
	Zone                       *time.Location // nil unless given
	unknownWord                bool           // the time has a word that is not understood
}

var (
	numericDate = regexp.MustCompile(`^(\d{1,4}) ?([./\-年년]) ?(\d{1,2}) ?[./\-月월] ?(\d{1,4})[.日일]?(?: ?[гр]\.)?`)
	compactDate = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d)(Z?))?$`)
	monthLeads  = regexp.MustCompile(`^(\pL{3,})\.? (\d{1,2})(?:st|nd|rd|th)?,? (\d{4})`)
	dayLeads    = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th|\.)?[ /-](\pL{3,})\.?,?[ /-](\d{4}|\d\d)\b`)
	weekday     = regexp.MustCompile(`(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? `)
	clockTime   = regexp.MustCompile(`^([^\d:]{0,24}?)(\d{1,2})(?:[:.]| ?h ?)(\d\d)` +
		`(?:(?:[:.]| min )(\d\d)(?:[.,](\d{1,9}))?)?(.{0,32})$`)
	zoneSuffix = regexp.MustCompile(`(?i)(?:\bZ|\b(?:UTC|GMT)|(?:\b(?:UTC|GMT))?([+-])(\d\d?):?(\d\d)?(?: UTC)?)$`)
	usStamp    = regexp.MustCompile(`^[1-9]\d?/[1-9]\d?/\d\d, [1-9]\d?:[\d:]+ [AP]M$`)
)

var months = words.Lookup(map[time.Month]string{
	1: "jan january", 2: "feb february", 3: "mar march", 4: "apr april", 5: "may", 6: "jun june", 7: "jul july",
	8: "aug august", 9: "sep sept september", 10: "oct october", 11: "nov november", 12: "dec december",
})

// dayPart is what a word beside a time says about its hour. The value is the
// first of the twelve hours that it can mean.
type dayPart int

const (
	anyHour   dayPart = -1 // a word such as "at"
	morning   dayPart = 0
	midday    dayPart = 10
	afternoon dayPart = 12
	night     dayPart = 18
)

var dayParts = words.Lookup(map[dayPart]string{
	anyHour: "t at à às um alas alle om klo kl uhr h s ч น เวลา",
	morning: "am vorm morgens vormittags damanhã damadrugada delamañana delamadrugada inthemorning fm öö πμ ص дп sa " +
		"pg 上午 凌晨 清晨 早上 午前 오전 새벽",
	midday: "mittags meiodia delmediodía noon 中午",
	afternoon: "pm nachm nachmittags abends datarde delatarde intheafternoon intheevening em ös μμ م пп ch ptg 下午 傍晚 " +
		"午後 오후 저녁",
	night: "nachts danoite meianoite delanoche atnight midnight mitternacht 晚上 午夜 半夜 밤",
})

// normalize gives text ASCII digits and spaces, and drops its invisible marks.
func normalize(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return r
		}
		for _, zero := range "٠۰०০๐０" {
			if r >= zero && r <= zero+9 {
				return '0' + r - zero
			}
		}
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)), " ")
}

// maxStamp is more bytes than any date and time take.
const maxStamp = 128

// Parse reads a date, with or without a time.
func Parse(text string) (s Stamp, ok bool) {
	if len(text) > maxStamp {
		return s, false
	}
	// Programs write this form, often millions of times, and it needs none of the patterns.
	if t, err := time.ParseInLocation(time.RFC3339, text, time.UTC); err == nil && t.Location() == time.UTC {
		return Stamp{
			date: [3]int{t.Year(), int(t.Month()), t.Day()}, Order: importer.YearFirst, Zone: time.UTC,
			HasClock: true, hour: t.Hour(), minute: t.Minute(), second: t.Second(), nano: t.Nanosecond(),
		}, true
	}
	text = normalize(text)
	if m := compactDate.FindStringSubmatch(text); m != nil {
		if text = strings.Join(m[1:4], "-"); m[4] != "" {
			text += " " + strings.Join(m[4:7], ":") + m[7]
		}
	}
	rest, ok := s.readDate(text)
	if !ok || rest == "" {
		return s, ok
	}
	m := clockTime.FindStringSubmatch(rest)
	if m == nil {
		return s, false
	}
	s.HasClock, s.american = true, s.Order == "" && usStamp.MatchString(text)
	s.hour, s.minute, s.second = words.Number(m[2]), words.Number(m[3]), words.Number(m[4])
	s.nano = words.Number((m[5] + "000000000")[:9])
	after := m[6]
	if z := zoneSuffix.FindStringSubmatch(after); z != nil {
		offset := words.Number(z[2])*3600 + words.Number(z[3])*60
		if z[1] == "-" {
			offset = -offset
		}
		s.Zone, after = time.FixedZone("", offset), strings.TrimSuffix(after, z[0])
		s.unknownWord = words.Number(z[2]) > 14
	}
	for _, word := range []string{words.Keyword(m[1]), words.Keyword(after)} {
		part, known := dayParts[word]
		if !known {
			s.unknownWord = s.unknownWord || word != ""
		} else if part != anyHour && s.hour <= 12 {
			s.hour = (int(part) + (s.hour+24-int(part))%12) % 24
		}
	}
	return s, true
}

// readDate fills in the date that opens text, and returns what follows it.
func (s *Stamp) readDate(text string) (rest string, ok bool) {
	if m := numericDate.FindStringSubmatch(text); m != nil {
		s.date, s.dotted = [3]int{words.Number(m[1]), words.Number(m[3]), words.Number(m[4])}, m[2] == "."
		if len(m[1]) > 2 || len(m[2]) > 1 {
			s.Order = importer.YearFirst
		}
		return text[len(m[0]):], true
	}
	text = weekday.ReplaceAllString(text, "")
	m := monthLeads.FindStringSubmatch(text)
	if m != nil {
		m[1], m[2] = m[2], m[1]
	} else if m = dayLeads.FindStringSubmatch(text); m == nil {
		return "", false
	}
	month, ok := months[strings.ToLower(m[2])]
	s.date, s.Order = [3]int{words.Number(m[1]), int(month), words.Number(m[3])}, importer.DayFirst
	return text[len(m[0]):], ok
}

// Unambiguous reports whether s can be read in only one way, and then sets its Order.
func (s *Stamp) Unambiguous() bool {
	if s.Order == "" {
		switch day, month := s.Time(importer.DayFirst, time.UTC), s.Time(importer.MonthFirst, time.UTC); {
		case s.date[2] < 100: // the year could be at either end
		case day.IsZero():
			s.Order = importer.MonthFirst
		case month.IsZero(), month.Equal(day), s.dotted:
			s.Order = importer.DayFirst
		}
	}
	return s.Order != ""
}

// PlausibleYear reports whether a record could have been made in this year.
func PlausibleYear(year int) bool { return year >= 1970 && year < 2400 }

// buddhistEra is how far Thai phones count years ahead.
const buddhistEra = 543

// Time returns s read in this order, unless it has its own, and in this zone,
// unless it has its own. It returns zero if no such time exists.
func (s *Stamp) Time(order importer.DateOrder, zone *time.Location) time.Time {
	if s.Order != "" {
		order = s.Order
	}
	if s.Zone != nil {
		zone = s.Zone
	}
	year, month, day := s.date[0], s.date[1], s.date[2]
	switch order {
	case importer.YearFirst:
	case importer.DayFirst:
		day, year = year, day
	case importer.MonthFirst:
		month, day, year = year, month, day
	}
	switch {
	case year < 70:
		year += 2000
	case year < 100:
		year += 1900
	case year > 2500 && year < 2700:
		year -= buddhistEra
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if s.unknownWord || !PlausibleYear(year) || int(date.Month()) != month || date.Day() != day || s.hour > 24 ||
		s.minute > 59 || s.second > 59 {
		return time.Time{}
	}
	if !s.HasClock {
		return memory.StartOfDay(year, date.Month(), day, zone)
	}
	// Some phones write the hour after midnight as 24.
	return time.Date(year, date.Month(), day, s.hour%24, s.minute, s.second, s.nano, zone).Truncate(time.Millisecond)
}
