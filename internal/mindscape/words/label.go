package words

import (
	"slices"
	"strings"
)

const (
	// LeastMessages is how many of a cluster's messages must hold each of its terms.
	LeastMessages = 2
	// termsKept leaves some in reserve for when messages are forgotten.
	termsKept    = 20
	essenceTerms = 10
	nameTerms    = 3
)

// Label is the terms that describe a cluster. Each is a lower-case word or word
// pair that [LeastMessages] of the cluster's messages hold.
type Label struct {
	// Terms are best first, and no two share a word.
	Terms []string `json:"terms"`
	// Title is the terms that make its name.
	Title []string `json:"title"`
	// SmallTalk is set when its messages say little, and few hold a term of the title.
	SmallTalk bool `json:"smallTalk,omitzero"`
}

// Essence returns the ten best terms as a list.
func (l *Label) Essence() string {
	return strings.Join(l.Terms[:min(len(l.Terms), essenceTerms)], ", ")
}

// Drop removes terms, and fills the title from those that are left.
func (l *Label) Drop(gone func(term string) bool) {
	l.Terms, l.Title = slices.DeleteFunc(l.Terms, gone), slices.DeleteFunc(l.Title, gone)
	for _, term := range l.Terms {
		if !l.SmallTalk && len(l.Title) < nameTerms && !repeats(term, l.Title) {
			l.Title = append(l.Title, term)
		}
	}
}

// repeats reports whether a term shares a word with a title.
func repeats(term string, title []string) bool {
	said := strings.Fields(strings.Join(title, " "))
	return slices.ContainsFunc(strings.Fields(term), func(w string) bool { return slices.Contains(said, w) })
}

// Distinguish changes the last term of a title that is among those taken, if
// another term can, and adds the title to them.
func (l *Label) Distinguish(taken map[string]bool) {
	key := func(title []string) string { return strings.Join(slices.Sorted(slices.Values(title)), ",") }
	if len(l.Title) == 0 || l.SmallTalk {
		return
	}
	head := slices.Clip(l.Title[:len(l.Title)-1])
	for _, term := range l.Terms {
		if other := append(head, term); taken[key(l.Title)] && !repeats(term, l.Title) && !taken[key(other)] {
			l.Title = other
		}
	}
	taken[key(l.Title)] = true
}
