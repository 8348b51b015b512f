package calendar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"mycelium/internal/transfer/extract"
	"mycelium/internal/transfer/formats/internal/contentline"
	"mycelium/internal/transfer/formats/internal/words"
)

const (
	dayLayout   = "Monday 2 January 2006"
	clockLayout = "15:04"
)

// describe writes an event as its title, a line for each detail, and its description.
func describe(e *event, zones *zones) string {
	var lines []string
	add := func(caption string, values ...string) {
		if value := strings.Join(slices.DeleteFunc(values, words.IsBlank), ", "); value != "" {
			lines = append(lines, caption+": "+strings.ReplaceAll(value, "\n", ", "))
		}
	}
	if start, ok := zones.moment(e.First("DTSTART")); ok {
		add("When", period(start, e.end(start, zones)))
		add("Starts", start.exact())
	}
	add("Due", zones.list(e.All("DUE"))...)
	add("Repeats", repetition(e.Text("RRULE")))
	add("Also on", zones.list(e.All("RDATE"))...)
	add("Except", zones.list(append(e.All("EXDATE"), e.dropped...))...)
	add("Where", e.Text("LOCATION"))
	add("Organiser", people(e.All("ORGANIZER"))...)
	add("Invited", people(e.All("ATTENDEE"))...)
	if status := strings.ToLower(e.Text("STATUS")); status != "confirmed" {
		add("Status", status)
	}
	add("Categories", e.First("CATEGORIES").List()...)
	add("Link", e.Text("URL"))
	description := e.Text("DESCRIPTION")
	if htmlTag().MatchString(description) { // Google Calendar writes HTML here.
		description = extract.HTMLText(strings.ReplaceAll(description, "\n", "<br>"))
	}
	text := strings.TrimSpace(e.Text("SUMMARY") + "\n\n" + strings.Join(lines, "\n") + "\n\n" + description)
	return strings.ToValidUTF8(text, "\ufffd")
}

var htmlTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<br ?/?>|</(?:a|b|i|u|p|li|div|span)>`)
})

var durationPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?T?(?:(\d{1,5})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?$`)
})

// end returns when an event ends, which is its start if it does not say.
func (e *event) end(start moment, zones *zones) moment {
	if end, ok := zones.moment(e.First("DTEND")); ok {
		return end
	}
	if m := durationPattern().FindStringSubmatch(e.Text("DURATION")); m != nil {
		seconds := words.Number(m[3])*3600 + words.Number(m[4])*60 + words.Number(m[5])
		days := 7*words.Number(m[1]) + words.Number(m[2])
		start.Time = start.AddDate(0, 0, days).Add(time.Duration(seconds) * time.Second)
	}
	return start
}

func period(start, end moment) string {
	text := start.Format(dayLayout)
	if start.allDay {
		// The file gives the day after the last.
		if last := end.AddDate(0, 0, -1); last.After(start.Time) {
			text += " to " + last.Format(dayLayout)
		}
		return text + ", all day"
	}
	text += ", " + start.Format(clockLayout)
	switch {
	case !end.After(start.Time):
	case end.zone != start.zone:
		return text + start.inZone() + " to " + end.Format(dayLayout+", "+clockLayout) + end.inZone()
	case end.Format(time.DateOnly) == start.Format(time.DateOnly):
		text += " to " + end.Format(clockLayout)
	default:
		text += " to " + end.Format(dayLayout+", "+clockLayout)
	}
	return text + start.inZone()
}

func people(properties []contentline.Property) (names []string) {
	for _, p := range properties {
		name, address := p.Parameter("CN"), strings.TrimPrefix(strings.ToLower(p.Text()), "mailto:")
		if name != "" && !strings.EqualFold(name, address) && strings.Contains(address, "@") {
			name += " <" + address + ">"
		}
		if name = cmp.Or(name, address); words.Keyword(p.Parameter("PARTSTAT")) == "declined" {
			name += " (declined)"
		}
		names = append(names, name)
	}
	return names
}

// ruleParts splits a recurrence rule such as FREQ=WEEKLY;BYDAY=MO.
func ruleParts(rule string) map[string]string {
	parts := map[string]string{}
	for part := range strings.SplitSeq(strings.ToUpper(rule), ";") {
		name, value, _ := strings.Cut(part, "=")
		parts[name] = value
	}
	return parts
}

// weekday reads a rule's day, such as "MO".
func weekday(code string) (time.Weekday, bool) {
	i := slices.Index([]string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}, code)
	return time.Weekday(i), i >= 0
}

// repetition gives the common parts of a rule in words, and then the rule itself. A series is never expanded.
func repetition(rule string) string {
	if rule == "" {
		return ""
	}
	parts := ruleParts(rule)
	text := strings.ToLower(parts["FREQ"])
	if words.Number(parts["INTERVAL"]) > 1 {
		unit := strings.TrimSuffix(strings.Replace(text, "daily", "day", 1), "ly")
		text = "every " + parts["INTERVAL"] + " " + unit + "s"
	}
	var days []string
	for code := range strings.SplitSeq(parts["BYDAY"], ",") {
		if day, ok := weekday(code); ok && parts["BYSETPOS"] == "" {
			days = append(days, day.String())
		}
	}
	if len(days) > 0 {
		text += " on " + strings.Join(days, ", ")
	}
	if parts["COUNT"] != "" {
		text += ", " + parts["COUNT"] + " times"
	}
	return text + " (" + rule + ")"
}
