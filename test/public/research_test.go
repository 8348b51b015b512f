package public_test

import (
	"slices"
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/test/harness"
)

type source struct {
	ID, Title, Text, URL string
	Metadata             struct{ Next string }
}

const researchOn = "MYCELIUM_CHATGPT_TOOLS=1"

func TestResearchToolsAreListedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for h, want := range map[*harness.Home]int{home: 0, home.With(researchOn): 2} {
		listed := 0
		for tool, err := range h.Stdio().Session.Tools(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			if (tool.Name == "search" || tool.Name == "fetch") && tool.Annotations.ReadOnlyHint {
				listed++
			}
		}
		if listed != want {
			t.Errorf("%d research tools, want %d", listed, want)
		}
	}
}

func TestSearchThenFetch(t *testing.T) {
	t.Parallel()
	c := harness.NewHome(t, researchOn).Stdio()
	has(t, c.Call("search", args{"query": "quince"}), `"results":[]`)
	c.Call("saveDocument", args{"path": "garden/what? [100%]", "content": "The quince is by the wall."})
	c.Call("captureMessage", args{"content": "When is the quince ripe?", "conversationId": "c"})
	c.Call("captureMessage", args{"content": "In October.", "role": "assistant", "conversationId": "c"})
	c.Call("remember", args{"category": "taste", "key": "jam", "value": "quince"})
	c.Call("remember", args{"kind": "entity", "entityType": "place", "name": "Old Orchard", "summary": "Has a quince."})
	c.Call("remember", args{"category": "health", "key": "allergy", "value": "quince rash", "sensitive": true})

	reply := c.Call("search", args{"query": "quince"})
	var kinds []string
	for _, hit := range harness.Decode[struct{ Results []source }](t, reply).Results {
		kind, _, _ := strings.Cut(hit.ID[1:], ":")
		kinds = append(kinds, kind)
		whole := harness.Decode[source](t, c.Call("fetch", args{"id": hit.ID}))
		if byURL := harness.Decode[source](t, c.Call("fetch", args{"id": hit.URL})); whole != byURL ||
			whole.ID != hit.ID || whole.URL != hit.URL || hit.Title == "" {
			t.Errorf("%+v fetches %+v by id and %+v by URL", hit, whole, byURL)
		}
		has(t, whole.Text, "quince")
		if sensitive := hit.ID == "[fact:health/allergy]"; strings.Contains(hit.Title, "sensitive") != sensitive ||
			strings.Contains(whole.Title, "sensitive") != sensitive {
			t.Errorf("%s has the titles %q and %q", hit.ID, hit.Title, whole.Title)
		}
		if kind == "message" {
			has(t, whole.Text, "In October.")
		}
	}
	slices.Sort(kinds)
	if got := strings.Join(slices.Compact(kinds), " "); got != "document entity fact message" {
		t.Errorf("found %s", got)
	}
	for _, id := range []string{"", "quince", "https://example.com/", "[document:missing]",
		"[fact:taste/jam]?offset=-1", "[fact:taste/jam]?offset=9999"} {
		if text, failed := c.Try("fetch", args{"id": id}); !failed || strings.Contains(text, "internal") {
			t.Errorf("%q gives %s", id, text)
		}
	}
}

func TestFetchGivesALongTextInParts(t *testing.T) {
	t.Parallel()
	c := harness.NewHome(t, researchOn).Stdio()
	content := strings.Repeat("\"é\\\t語🍄\u2028", 6000)
	c.Call("saveDocument", args{"path": "long", "content": content})
	var whole string
	for id := "[document:long]"; id != "" && len(whole) <= len(content); {
		reply := c.Call("fetch", args{"id": id})
		if len(reply) > memory.MaxReply {
			t.Errorf("a reply of %d bytes", len(reply))
		}
		part := harness.Decode[source](t, reply)
		_, text, _ := strings.Cut(part.Text, "\n\n")
		text, _, _ = strings.Cut(text, "\n\n")
		whole, id = whole+text, part.Metadata.Next
	}
	if whole != content {
		t.Errorf("the parts make %d bytes, want %d", len(whole), len(content))
	}
}
