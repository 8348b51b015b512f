package portal_test

import (
	"strings"
	"testing"
)

func TestAConversationIsShownWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, m := range []args{
		{"id": "q", "role": "user", "content": "What is 2*3*5, _exactly_?"},
		{"id": "a", "role": "assistant", "content": "**Thirty** <!-- aside --> [1]\n\n[1]: https://a.example\n\n" +
			strings.Repeat("More. ", 5000) + "Last words"},
		{"id": "s", "role": "user", "content": "A private turn", "sensitive": true},
	} {
		m["conversationId"], m["source"] = "c", "notebook"
		s.call("captureMessage", m)
	}
	expect(t, s.page("/conversation?id=c"),
		"2*3*5, _exactly_", "<strong>Thirty", "&lt;!-- aside", "Last words", "A private turn", ">Sensitive<")
	expect(t, s.page("/conversation?id=c&exact=1"), "**Thirty**")
	expect(t, s.page("/message?id=a&q=word"), "Last <mark>words</mark>")
	expect(t, s.page("/conversations?source=notebook&q=exactly"), "What is 2*3*5", "3 messages")
	expect(t, s.page("/conversations?to=2001-01-01"), "No conversation matches")
}

func TestTheLibraryReadsAsObsidianDoes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for path, content := range map[string]string{
		"notes/garden/Pears.md": "---\nsort: Comice\nsee: \"[[Plums]]\"\ntags: " +
			"[fruit]\n---\n> [!tip] Wait\n> for [[Plums|them]]",
		"notes/Plums.md": "Sweet.",
		"notes/sums.txt": "# 2*3*5 [[Plums]] _x_",
	} {
		s.call("saveDocument", args{"path": path, "content": content})
	}
	expect(t, s.page("/document?id=notes/garden/Pears.md"),
		">sort</dt>", "Comice", `Plums.md">Plums</a>`, `Plums.md">them</a>`, `data-callout="tip"`, "#fruit")
	expect(t, s.page("/document?id=notes/Plums.md"), "Notes that link here", "Pears")
	expect(t, s.page("/document?id=notes/sums.txt"), "# 2*3*5 [[Plums]] _x_")
	expect(t, s.page("/library?folder=notes/garden"), "Pears", "!Sweet")
	expect(t, s.page("/library?tag=fruit"), "Pears", "!Sweet")
	expect(t, s.page("/library?q=sweet"), "<mark>Sweet</mark>", "!Pears")
	expect(t, s.page("/library?q=sweet&folder=notes/garden"), "No matches")
}
