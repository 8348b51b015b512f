package search

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// period is a stretch of time that a query names.
type period struct{ from, to time.Time }

// reportDelay is how long after a day or month people still speak of it.
const reportDelay = 3 * 24 * time.Hour

func (p period) named() bool { return p != period{} }

func (p period) holds(unixMilli int64) bool {
	return unixMilli >= p.from.UnixMilli() && unixMilli < p.to.UnixMilli()
}

// has reports whether an item is from the period. A document may be so by its own date.
func (p period) has(kind memory.Kind, item index.Item) bool {
	return p.named() && (p.holds(item.Time) || kind == memory.KindDocument && p.holds(item.Position))
}

// datePattern pairs a way to write a date with how to read its groups. It is
// matched against lower-case text.
type datePattern struct {
	pattern *regexp.Regexp
	read    func(groups []string, now time.Time) period
}

const (
	monthWord = `(january|february|march|april|may|june|july|august|september|october|november|december|` +
		`(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b)\.?`
	dayWord  = `([0-3]?\d)(?:st|nd|rd|th)?`
	yearWord = `((?:19|20)\d\d)`
)

// dateHint is a quick test that spares most queries the patterns.
var dateHint = strings.Fields("19 20 jan feb mar apr may jun jul aug sep oct nov dec day week month year")

// datePatterns are tried in order, the most exact first. A month or a year needs
// a word before it, or "may" and "2000 steps" would be dates.
var datePatterns = sync.OnceValue(func() []datePattern {
	on := func(pattern string, read func([]string, time.Time) period) datePattern {
		return datePattern{regexp.MustCompile(`\b` + pattern + `\b`), read}
	}
	count := `(\d\d?|few|` + strings.Join(countWords, "|") + `)`
	return []datePattern{
		on(yearWord+`-([01]\d)-([0-3]\d)`, func(g []string, now time.Time) period {
			return dayOf(g[1], time.Month(number(g[2])), g[3], now)
		}),
		on(dayWord+`(?: of)? `+monthWord+`(?:,? ?`+yearWord+`)?`, func(g []string, now time.Time) period {
			return dayOf(g[3], monthNamed(g[2]), g[1], now)
		}),
		on(monthWord+` `+dayWord+`(?:, ?| )`+yearWord, func(g []string, now time.Time) period {
			return dayOf(g[3], monthNamed(g[1]), g[2], now)
		}),
		on(monthWord+`,? (?:of )?`+yearWord, func(g []string, now time.Time) period {
			return monthOf(number(g[2]), monthNamed(g[1]), now)
		}),
		on(monthWord+` `+dayWord, func(g []string, now time.Time) period {
			return dayOf("", monthNamed(g[1]), g[2], now)
		}),
		on(`(in|last|this|during|of|early|late) `+monthWord, func(g []string, now time.Time) period {
			year, month := now.Year(), monthNamed(g[2])
			if month > now.Month() || month == now.Month() && g[1] == "last" {
				year--
			}
			return monthOf(year, month, now)
		}),
		on(`(?:in|during|of|early|late) `+yearWord, func(g []string, now time.Time) period {
			return yearOf(number(g[1]), now)
		}),
		on(`(today|yesterday)`, func(g []string, now time.Time) period {
			day := memory.AddDays(now, -back(g[1] == "yesterday"))
			return period{day, memory.AddDays(day, 1)}
		}),
		on(count+` (day|week|month|year)s? ago`, func(g []string, now time.Time) period {
			n := countOf(g[1])
			// Such counts are rough, so one more or one less will do.
			return period{unitsAgo(now, g[2], n+1), memory.AddDays(unitsAgo(now, g[2], n-1), 1)}
		}),
		on(`(?:last|past) `+count+` (day|week|month|year)s`, func(g []string, now time.Time) period {
			return period{unitsAgo(now, g[2], countOf(g[1])), memory.AddDays(now, 1)}
		}),
		on(`past (week|month|year)`, func(g []string, now time.Time) period {
			return period{unitsAgo(now, g[1], 1), memory.AddDays(now, 1)}
		}),
		on(`last (weekend|(?:sun|mon|tues|wednes|thurs|fri|satur)day)`, func(g []string, now time.Time) period {
			name, days := g[1], 1
			if name == "weekend" {
				name, days = "saturday", 2
			}
			day := memory.AddDays(now, -days)
			for !strings.EqualFold(day.Weekday().String(), name) {
				day = memory.AddDays(day, -1)
			}
			return period{day, memory.AddDays(day, days).Add(reportDelay)}
		}),
		on(`(last|this) (week|month|year)`, func(g []string, now time.Time) period {
			switch n := back(g[1] == "last"); g[2] {
			case "week":
				monday := memory.AddDays(now, -(int(now.Weekday())+6)%7-7*n)
				return period{monday, memory.AddDays(monday, 7)}
			case "month":
				return monthOf(now.Year(), now.Month()-time.Month(n), now)
			default:
				return yearOf(now.Year()-n, now)
			}
		}),
	}
})

// periodIn returns the period that an English question names, or an empty one,
// and the question without the words that name it.
func periodIn(text string, now time.Time) (named period, rest string) {
	lower := []byte(text) // only ASCII changes, so that offsets hold
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	if slices.ContainsFunc(dateHint, func(hint string) bool { return bytes.Contains(lower, []byte(hint)) }) {
		for _, p := range datePatterns() {
			if at := p.pattern.FindIndex(lower); at != nil {
				return p.read(p.pattern.FindStringSubmatch(string(lower)), now), text[:at[0]] + text[at[1]:]
			}
		}
	}
	return period{}, text
}

// countWords are in order of value, but for "a".
var countWords = strings.Fields("a one two three four five six seven eight nine ten")

func countOf(word string) int {
	if word == "few" {
		word = "four"
	}
	return max(number(word), slices.Index(countWords, word), 1)
}

// unitsAgo returns the start of the day that was n days, weeks, months or years ago.
func unitsAgo(now time.Time, unit string, n int) time.Time {
	switch unit {
	case "year":
		now = now.AddDate(-n, 0, 0)
	case "month":
		now = now.AddDate(0, -n, 0)
	case "week":
		now = now.AddDate(0, 0, -7*n)
	default:
		now = now.AddDate(0, 0, -n)
	}
	return memory.AddDays(now, 0)
}

func back(previous bool) int {
	if previous {
		return 1
	}
	return 0
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 for a word
	return n
}

func monthNamed(name string) time.Month {
	return time.Month(1 + strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", name[:3])/len("jan "))
}

// dayOf takes a day with no year for its latest occurrence.
func dayOf(year string, month time.Month, day string, now time.Time) period {
	start := memory.StartOfDay(number(year), month, number(day), now.Location())
	if year == "" {
		if start = memory.StartOfDay(now.Year(), month, number(day), now.Location()); start.After(now) {
			start = start.AddDate(-1, 0, 0)
		}
	}
	return period{start, memory.AddDays(start, 1).Add(reportDelay)}
}

func monthOf(year int, month time.Month, now time.Time) period {
	zone := now.Location()
	return period{memory.StartOfDay(year, month, 1, zone), memory.StartOfDay(year, month+1, 1, zone).Add(reportDelay)}
}

func yearOf(year int, now time.Time) period {
	zone := now.Location()
	return period{memory.StartOfDay(year, time.January, 1, zone), memory.StartOfDay(year+1, time.January, 1, zone)}
}
