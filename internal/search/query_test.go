package search

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		text, terms, required string
		phrases               int
	}{
		{"What did the Cats eat?", "cat eat", "", 0},
		{"Sarah's café", "sarah cafe", "", 0},
		{"to be or not", "to be or not", "", 0},
		{"did Will visit the US", "will visit us", "", 0},
		{`rice "the red pot"`, "rice the red pot", "the red pot", 1},
		{"“red pot” „blue pan“", "red pot blue pan", "red pot blue pan", 2},
		{`an "unclosed quote`, "unclos quot", "", 0},
		{`" * "" -`, "", "", 0},
	} {
		q := parse(c.text)
		var terms, required []string
		for _, term := range q.terms {
			if terms = append(terms, term.Text); term.Required {
				required = append(required, term.Text)
			}
		}
		if !slices.Equal(terms, strings.Fields(c.terms)) || !slices.Equal(required, strings.Fields(c.required)) ||
			len(q.phrases) != c.phrases {
			t.Errorf("%q gave terms %q, required %q and %d phrases", c.text, terms, required, len(q.phrases))
		}
	}
}

func TestPeriods(t *testing.T) {
	// A day or month runs three days over, as people tell of things afterwards.
	for text, want := range map[string]string{
		"the trip last March":      "2026-03-01 2026-04-04",
		"last June":                "2025-06-01 2025-07-04",
		"in June":                  "2026-06-01 2026-07-04",
		"in December":              "2025-12-01 2026-01-04",
		"Sept. 2023":               "2023-09-01 2023-10-04",
		"on 2024-02-29":            "2024-02-29 2024-03-04",
		"the 3rd of May, 2021":     "2021-05-03 2021-05-07",
		"May 3, 2021":              "2021-05-03 2021-05-07",
		"on October 9":             "2025-10-09 2025-10-13",
		"during 2019":              "2019-01-01 2020-01-01",
		"Yesterday":                "2026-06-16 2026-06-17",
		"last week":                "2026-06-08 2026-06-15",
		"this month":               "2026-06-01 2026-07-04",
		"last year":                "2025-01-01 2026-01-01",
		"three days ago":           "2026-06-13 2026-06-16",
		"2 weeks ago":              "2026-05-27 2026-06-11",
		"a month ago":              "2026-04-17 2026-06-18",
		"last Friday":              "2026-06-12 2026-06-16",
		"last Wednesday":           "2026-06-10 2026-06-14",
		"last weekend":             "2026-06-13 2026-06-18",
		"may I walk 2000 steps":    "",
		"the march of the penguin": "",
	} {
		got := ""
		if p := parse(text).period; p != (period{}) {
			got = p.from.Format(time.DateOnly) + " " + p.to.Format(time.DateOnly)
		}
		if got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func TestPeriodsFollowTheVaultsZone(t *testing.T) {
	tokyo := time.FixedZone("Tokyo", 9*60*60)
	p := Parse("today", now.In(tokyo)).period // it is just the 18th there
	if !p.holds(now.UnixMilli()) || p.holds(now.Add(-time.Minute).UnixMilli()) {
		t.Errorf("today is %v", p)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"", `"`, `a "b c" d`, "DEC-0054 atomic_write_json", "東京タワー ไทย", "31st of Feb 1900",
		"999 years ago", "İ\xff“x”"} {
		f.Add(seed, strings.Repeat("filler 東京 words. ", 40))
	}
	f.Fuzz(func(t *testing.T, text, padding string) {
		for _, q := range []*Query{parse(text), RelatedTo(text)} {
			seen := map[string]bool{}
			for _, term := range q.terms {
				if term.Text == "" || term.Weight <= 0 || seen[term.Text] {
					t.Fatalf("the index cannot score %+v", q.terms)
				}
				seen[term.Text] = true
			}
			if q.period.to.Before(q.period.from) {
				t.Fatalf("the period is %v", q.period)
			}
			m := newMatcher(q, q.terms, make([]float64, len(q.terms)))
			if held := m.held([]string{text}); slices.Contains(held[m.firstPhrase:], false) {
				t.Fatal("the query does not hold its own phrases")
			}
			whole := strings.ToValidUTF8(padding+text+padding, "?")
			e := m.Excerpt(Hit{}, whole)
			if !utf8.ValidString(e.Text) || !strings.Contains(whole, strings.Trim(e.Text, "…")) ||
				len(e.Text) > 2*shortText {
				t.Fatalf("the passage is %q", e.Text)
			}
			end := 0
			for _, match := range e.Matches() {
				if match.Start < end || match.End <= match.Start || match.End > len(e.Text) {
					t.Fatalf("the matches are %v", e.Matches())
				}
				end = match.End
			}
		}
	})
}
