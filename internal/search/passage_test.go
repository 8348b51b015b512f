package search

import (
	"slices"
	"strings"
	"testing"
)

func excerptOf(query string, hit Hit, text string) Excerpt {
	q := parse(query)
	return newMatcher(q, q.terms, make([]float64, len(q.terms))).Excerpt(hit, text)
}

var padding = strings.Repeat("Nothing much happened that afternoon. ", 30)

func TestExcerptShowsTheBestMatch(t *testing.T) {
	for _, c := range []struct{ name, query, text, want string }{
		{"most words", "copper kettle", padding + "A copper coin. " + padding + "The kettle is copper. " + padding,
			"The kettle is copper."},
		{"the phrase", `"red pot" lid`, "A pot, red, with a lid. " + padding + "The red pot. " + padding,
			"The red pot."},
		{"at the end", "kettle", padding + "Last, the kettle", "Last, the kettle"},
		{"unspaced", "東京", strings.Repeat("あ", 400) + "東京" + strings.Repeat("い", 400), "あ東京い"},
		{"no match", "kettle", "It opens so. " + padding, "It opens so."},
	} {
		got := excerptOf(c.query, Hit{}, c.text).Text
		inner := strings.Trim(got, "…")
		if !strings.Contains(got, c.want) || !strings.Contains(c.text, inner) || len(inner) > shortText ||
			strings.HasPrefix(got, "…") == strings.HasPrefix(c.text, inner) ||
			strings.HasSuffix(got, "…") == strings.HasSuffix(c.text, inner) && c.name == "at the end" {
			t.Errorf("%s: %q", c.name, got)
		}
	}
	if short := " A *short* <text>\n"; excerptOf("text", Hit{}, short).Text != short {
		t.Error("a short text is not shown whole")
	}
}

func TestExcerptShowsThePassageNearestInMeaning(t *testing.T) {
	const answer = "The vet treated Biscuit."
	text := "A sick note. " + padding + answer + " " + padding
	start := strings.Index(text, answer)
	hit := Hit{nearest: Span{Start: start, End: start + len(answer)}}
	if got := excerptOf("when was my dog sick or ill", hit, text).Text; got != "…"+answer+"…" {
		t.Errorf("one stray word of the query gave %q", got)
	}
	if got := excerptOf("sick note", hit, text).Text; !strings.HasPrefix(got, "A sick note.") {
		t.Errorf("the whole query, matched elsewhere, gave %q", got)
	}
}

func TestExcerptLocatesMatchedWords(t *testing.T) {
	e := excerptOf("the cafés DEC-0054", Hit{}, padding+"In the Café we read DEC-0054. "+padding)
	var words []string
	for _, match := range e.Matches() {
		words = append(words, e.Text[match.Start:match.End])
	}
	if want := []string{"Café", "DEC-0054"}; !slices.Equal(words, want) {
		t.Errorf("got %q, want %q", words, want)
	}
}
