package geminitakeout

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

var (
	// zoneName matches an abbreviation at the end of a date. An offset is left to the date's parser.
	zoneName = regexp.MustCompile(`[\s\p{Zs}](\p{Lu}{3,5})$`)
	word     = regexp.MustCompile(`\pL+\.?`)
	// leadingZone matches an offset that stands before the time, as in Chinese.
	leadingZone = regexp.MustCompile(`^(.*?)(GMT[+-][\d:]+|\p{Lu}{3,5})[\s\p{Zs}](.*\d)$`)
	koreanClock = regexp.MustCompile(`(\d+)시 (\d+)분 (\d+)초`)
)

// monthNames maps the short names of months in other languages to English ones.
var monthNames = sync.OnceValue(func() map[string]string {
	return words.Lookup(map[string]string{
		"Jan": "janv ene gen sty янв oca", "Feb": "févr fev lut февр şub", "Mar": "mars märz mrt мар",
		"Apr": "avr abr kwi апр nis", "May": "mai mag mei maj мая", "Jun": "juin juni giu cze июн haz",
		"Jul": "juil juli lug lip июл tem", "Aug": "août ago sie авг ağu agu", "Sep": "set wrz сент eyl",
		"Oct": "okt out ott paź окт eki", "Nov": "lis нояб kas", "Dec": "déc dez dic gru дек ara des",
	})
})

// zoneOffsets gives, in minutes, the abbreviations that Google uses for only one offset.
var zoneOffsets = sync.OnceValue(func() map[string]int {
	return words.Lookup(map[int]string{
		-600: "HST", -540: "AKST", -480: "PST AKDT", -420: "PDT MST", -360: "MDT", -300: "EST CDT COT PET",
		-240: "EDT CLT VET", -210: "NST", -180: "ADT BRT ART CLST", -150: "NDT", 0: "UTC GMT WET WEZ",
		60: "CET MEZ BST WEST WESZ WAT", 120: "CEST MESZ EET OEZ SAST CAT", 180: "EEST OESZ MSK TRT EAT IDT",
		300: "PKT", 420: "WIB ICT", 480: "HKT SGT AWST PHT MYT WITA", 540: "JST KST", 570: "ACST", 600: "AEST",
		630: "ACDT", 660: "AEDT", 720: "NZST", 780: "NZDT",
	})
})

const unknownZone = "has a time zone that is unknown or stands for several, such as CST or IST; " +
	"name yours with --tz, such as --tz America/Chicago, or export JSON, whose times are exact"

// pageTime reads a line of a page as a date with a time. If the line is one
// but its moment cannot be told, the time is zero and fault says why.
func pageTime(line string, out *importer.Output) (at time.Time, fault string, isDate bool) {
	const maxDate = 100
	if line = strings.TrimSpace(line); len(line) > maxDate {
		return at, "", false
	}
	if m := koreanClock.FindStringSubmatch(line); m != nil {
		line = strings.Replace(line, m[0], fmt.Sprintf("%s:%02s:%02s", m[1], m[2], m[3]), 1)
	}
	line = leadingZone.ReplaceAllString(line, "$1$3 $2")
	var zone string
	if match := zoneName.FindStringSubmatch(line); match != nil {
		line, zone = strings.TrimSuffix(line, match[0]), match[1]
	}
	stamp, ok := dates.Parse(inEnglish(line))
	if !ok || !stamp.HasClock {
		return at, "", false
	}
	// The United States, which alone puts the month first, spells it out on these pages.
	order := importer.DayFirst
	if out.Options.DateOrder != "" {
		order = out.Options.DateOrder
	}
	if zone == "" {
		return dates.LocalTime(out, stamp, order), "", true
	}
	offset, ok := offsetOf(zone, stamp.Time(order, time.UTC), out.Zone())
	if !ok {
		return at, unknownZone, true
	}
	return stamp.Time(order, time.FixedZone("", offset)).UTC(), "", true
}

// inEnglish translates a date's month, and drops the small words around it.
func inEnglish(date string) string {
	return word.ReplaceAllStringFunc(strings.ReplaceAll(date, "\u2212", "-"), func(w string) string {
		key := words.Keyword(w)
		if month, ok := monthNames()[key]; ok {
			return month
		} else if key == "de" || key == "г" {
			return ""
		}
		return w
	})
}

// offsetOf returns the seconds that an abbreviation stands for. The person's
// own zone has the first say. A page gives all its times in the offset that
// held when it was made, so both seasons are tried.
func offsetOf(abbreviation string, near time.Time, own *time.Location) (int, bool) {
	for _, season := range []time.Time{near, near.AddDate(0, 6, 0)} {
		if name, offset := season.In(own).Zone(); name == abbreviation {
			return offset, true
		}
	}
	minutes, ok := zoneOffsets()[abbreviation]
	if _, offset := near.In(own).Zone(); !ok && isNumbered(near.In(own)) {
		return offset, true
	}
	return minutes * 60, ok
}

// isNumbered reports whether a time's zone has no abbreviation in the time zone database, though Google has one.
func isNumbered(t time.Time) bool {
	name, _ := t.Zone()
	return strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-")
}
