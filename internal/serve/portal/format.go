package portal

import (
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
)

func functions(now func() time.Time, drafts *drafts) template.FuncMap {
	return template.FuncMap{
		"day":   func(t time.Time) string { return dayName(t, now()) },
		"clock": func(t time.Time) string { return t.In(now().Location()).Format("15:04") },
		"when": func(t time.Time) string {
			return dayName(t, now()) + ", " + t.In(now().Location()).Format("15:04")
		},
		"date":     date,
		"number":   number,
		"count":    count,
		"bytes":    func(n int64) string { return humanize.Bytes(uint64(max(n, 0))) },
		"short":    reply.Short,
		"sentence": sentence,
		"forPage":  forPage,
		"kept":     drafts.of,
		"iconPath": func(name string) string { return icons[name] },
		"capital":  capital,
		"link":     link,
		"amend":    amend,
		"list":     func(items ...any) []any { return items },
	}
}

func date(t time.Time) string { return t.Format(time.DateOnly) }

// dayName writes a day as briefly as is clear today.
func dayName(t, now time.Time) string {
	t = t.In(now.Location())
	for offset, name := range []string{"Yesterday", "Today", "Tomorrow"} {
		if date(t) == date(memory.AddDays(now, offset-1)) {
			return name
		}
	}
	if t.Year() == now.Year() {
		return t.Format("2 Jan")
	}
	return t.Format("2 Jan 2006")
}

func number(n int) string { return humanize.Comma(int64(n)) }

// count writes "1 message" or "1,200 messages".
func count(n int, noun string) string { return english.Plural(n, noun, "") }

func capital(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence gives an error's message its capital and its full stop.
func sentence(text string) string { return capital(strings.TrimSuffix(text, ".")) + "." }

// series joins words as a sentence does: "a, b and c".
func series(words []string) string { return english.WordSeries(words, "and") }

// decimal writes a coordinate.
func decimal(v float64) string { return fmt.Sprintf("%.2f", v) }
