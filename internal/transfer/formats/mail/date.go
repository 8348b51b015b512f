package mail

import (
	"cmp"
	"strings"
	"time"
)

// zoneOffsets holds the names of zones that mail uses. Go would take each for UTC.
var zoneOffsets = [...][2]string{
	{"UT|UTC|GMT|Z", "+0000"}, {"EDT", "-0400"}, {"EST|CDT", "-0500"}, {"CST|MDT", "-0600"}, {"MST|PDT", "-0700"},
	{"PST", "-0800"}, {"CET|BST", "+0100"}, {"CEST|EET", "+0200"}, {"EEST|MSK", "+0300"}, {"JST|KST", "+0900"},
}

// parseDate reads the date of a header or of a separator, such as "Mon, 1 Jan
// 2024 12:00:00 +0100" or "Mon Jan 1 12:00:00 2024". A time without an offset is in zone.
func parseDate(text string, zone *time.Location) (time.Time, bool) {
	text, _, _ = strings.Cut(text, "(")
	if at, err := time.Parse(time.RFC3339, strings.TrimSpace(text)); err == nil {
		return at, true
	}
	var date []string
	var clock, offset string
	for _, field := range strings.Fields(strings.ReplaceAll(text, ",", " ")) {
		field = strings.Replace(strings.Replace(field, "GMT+", "+", 1), "GMT-", "-", 1)
		switch {
		case field[0] == '+' || field[0] == '-':
			offset = strings.ReplaceAll(field, ":", "")
		case strings.Contains(field, ":"):
			if clock = field; strings.Count(clock, ":") == 1 {
				clock += ":00"
			}
		case namedOffset(field) != "":
			offset = cmp.Or(offset, namedOffset(field))
		case !isOneOf(field[:min(len(field), 3)], "mon|tue|wed|thu|fri|sat|sun"):
			date = append(date, field)
		}
	}
	text, layoutEnd := strings.Join(date, " ")+" "+clock, " 15:4:5"
	if offset != "" {
		text, layoutEnd = text+" "+offset, layoutEnd+" -0700"
	}
	for _, layout := range [...]string{"2 Jan 2006", "Jan 2 2006", "2 Jan 06", "2 January 2006", time.DateOnly} {
		if at, err := time.ParseInLocation(layout+layoutEnd, text, zone); err == nil && at.Unix() > 0 {
			return at, true
		}
	}
	return time.Time{}, false
}

func namedOffset(name string) string {
	for _, zone := range zoneOffsets {
		if isOneOf(name, zone[0]) {
			return zone[1]
		}
	}
	return ""
}
