package note

import (
	"slices"
	"strings"
	"testing"
)

func targets(n Note) (all []string) {
	for _, link := range n.Links {
		all = append(all, link.Target)
	}
	return all
}

var notes = []struct{ text, links, tags, aliases string }{
	{"[[A]] ![[b/B#Head|label]] [[a]] [[#Here]] | [[C\\|c]] |", "A;b/B;C", "", ""},
	{`[x](../a/My%20Note.md#h "t") [y](<Two (old).md>) [z](https://x.org/a) [m](mailto:a@b) [h](#here)`,
		"../a/My Note.md;./Two (old).md", "", ""},
	{"#one two#no #2024 #a/b, #Über. #ONE\n# Heading\nhttp://x.org/#no \\#no \\[[no]]", "", "one;a/b;Über", ""},
	{"`#no [[no]]` ``a ` #no`` ` #yes\n\n```c\n#include [[no]]\n\n~~~\n```\n[[Yes]]", "Yes", "yes", ""},
	{"text\n\n    #no\n\n- item\n\n    #yes\n- ```\n  #no\n  ```\n> ```\n> #no\n> ```", "", "yes", ""},
	{"---\r\ntags: [a, '#b']\r\naliases:\r\n  - One, two\r\n  - Three\r\nup: \"[[Up]]\"\r\nsee: [[Also]]\r\n---\r\n#c",
		"Up;Also", "a;b;c", "One, two;Three"},
	{"---\nTags: a, b c\nalias: Solo\nempty:\n---\n", "", "a;b;c", "Solo"},
	{"---\ntags: [broken\n---\n[[A]]", "A", "", ""},
	{"---\nA rule, not front matter #yes\n---\n", "", "yes", ""},
}

func TestParse(t *testing.T) {
	for _, want := range notes {
		n := Parse(want.text)
		got := []string{strings.Join(targets(n), ";"), strings.Join(n.Tags, ";"), strings.Join(n.Aliases, ";")}
		if !slices.Equal(got, []string{want.links, want.tags, want.aliases}) {
			t.Errorf("%q gave %q", want.text, got)
		}
	}
}

func TestResolve(t *testing.T) {
	paths := []string{
		"notes/v/a/n.md", "notes/v/b/n.md", "notes/v/n.md", "notes/w/x/n.md", "notes/w/y/z/n.md", "saved/n",
	}
	for _, c := range []struct {
		target, from string
		want         int
	}{
		{"n", "notes/v/a/s.md", 2}, {"b/n", "notes/v/a/s.md", 1}, {"./n.md", "notes/v/a/s.md", 0},
		{"../b/n.md", "notes/v/a/s.md", 1}, {"./b/n.md", "notes/v/a/s.md", 1}, {"n", "notes/w/s.md", 3},
		{"n", "notes/w/y/s.md", 4}, {"saved/n", "notes/v/s.md", 5}, {"n", "saved/s", 5}, {"c/n", "notes/v/s.md", -1},
	} {
		if got := Resolve(c.target, c.from, paths); got != c.want {
			t.Errorf("%s from %s gave %d, want %d", c.target, c.from, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, n := range notes {
		f.Add(n.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n := Parse(text)
		if !strings.HasSuffix(text, n.Body) || slices.Contains(slices.Concat(targets(n), n.Tags, n.Aliases), "") {
			t.Errorf("%q gave %+v", text, n)
		}
	})
}
