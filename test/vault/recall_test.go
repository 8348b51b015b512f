package vault

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
)

// exchange imports a person's turn as ID-asked, and its answer as ID-answer.
func (c client) exchange(id, when, asked, answer string) {
	c.T.Helper()
	c.call("importMessages", args{"messages": []args{
		{"id": id + "-asked", "conversationId": id, "timestamp": when, "content": asked},
		{"id": id + "-answer", "conversationId": id, "timestamp": when, "content": answer, "role": "assistant"},
	}})
}

// places checks the messages that have a place of their own in a reply, in order.
func (x text) places(want ...string) text {
	x.t.Helper()
	var got []string
	for _, match := range regexp.MustCompile(`(?m)^- \[message:([^\]]+)\]`).FindAllStringSubmatch(x.s, -1) {
		got = append(got, match[1])
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		x.t.Errorf("the hits are %v, want %v:\n%.3000s", got, want, x.s)
	}
	return x
}

var advice = strings.Repeat("There are several further points to weigh with some care. ", 40)

func TestAnExchangeTakesOnePlace(t *testing.T) {
	c := start(t)
	c.exchange("kiln", "2025-03-01", "My kiln reaches cone six", advice+"A kiln needs a vent. "+advice)
	c.exchange("glaze", "2025-04-01", "Which glaze suits porcelain?", advice+"Fire celadon in a gas kiln. "+advice)
	c.search("kiln").places("kiln-asked", "glaze-answer").
		has("\n  - [message:kiln-answer]", "A kiln needs a vent", "\n  - [message:glaze-asked]", "Total: 2 messages")
	c.call("searchMindscape", args{"query": "kiln", "role": "user"}).places("kiln-asked").lacks("-answer]")
	c.call("searchMindscape", args{"query": "vent", "role": "assistant"}).places("kiln-answer").lacks("-asked]")
	c.search(`"needs a vent"`).places("kiln-answer")

	offset := regexp.MustCompile(`\(offset (\d+)\): …(.{30})`).FindStringSubmatch(c.search("celadon").s)
	if offset == nil {
		t.Fatal("the passage has no offset")
	}
	c.call("getItem", args{"type": "message", "id": "glaze-answer", "offset": offset[1]}).has("```\n" + offset[2])

	c.call("mark", args{"type": "message", "id": "glaze-asked", "sensitive": true})
	c.search("celadon").places("glaze-answer").lacks("porcelain")
	c.search("porcelain glaze").places().has("Withheld: 1")
}

func TestAFewWordsOfAnAnswerFindIt(t *testing.T) {
	c := start(t)
	for i := range 12 {
		c.exchange(fmt.Sprint("other", i), "2025-03-01",
			"Trim the wick, warm the mould, then pour the wax slowly", "Yes.")
	}
	c.exchange("quoted", "2025-01-01", "Any tips?",
		advice+"Slowly pour the wax, then warm a mould and trim a wick. "+advice)
	c.call("searchMindscape",
		args{"query": "slowly pour then warm mould trim wick", "limit": 1}).places("quoted-answer")
}

func TestALastingWishIsSeenBesideBetterMatches(t *testing.T) {
	c := start(t)
	c.exchange("wish", "2024-01-01", "Always give me grams, never cups, when I ask you for any recipe", "Noted.")
	for i := range 9 {
		c.exchange(fmt.Sprint("bake", i), "2025-03-01", "A scone recipe", "Here is a scone recipe.")
	}
	c.search("scone recipe").places("bake8-asked", "bake7-asked", "bake6-asked", "bake5-asked", "wish-asked")
}

func TestEditedAwayMessagesRankLow(t *testing.T) {
	c := start(t)
	c.call("importMessages", args{"messages": []args{
		{"id": "live", "content": "The ferry leaves from the north harbour on most weekday mornings"},
		{"id": "old", "content": "The ferry harbour", "metadata": args{"superseded": true}},
	}})
	c.search("ferry harbour").places("live", "old").has("superseded")
}

func TestQuestionsAboutTime(t *testing.T) {
	c := start(t)
	c.exchange("lisbon", "2019-05-01", "I live in Lisbon", "Lovely.")
	c.exchange("porto", "2024-09-01", "Since the autumn I live in Porto, in a small flat by the river", "Lovely.")
	c.exchange("asking", "2025-01-01", "Where do I live?", "I cannot tell.")
	reply := c.search("where do I live now").places("porto-asked", "lisbon-asked", "asking-asked").times("(earlier)", 1)
	reply.has("(earlier): I live in Lisbon")
	c.search("where did I first live").places("lisbon-asked", "porto-asked", "asking-asked").lacks("earlier")
	c.search("where did I live in 2024").inOrder("porto-asked", "lisbon-asked")
	c.call("searchMindscape", args{"query": "live", "sort": "oldest"}).places("lisbon-asked", "porto-asked",
		"asking-asked")
	c.call("searchMindscape",
		args{"query": "live", "sort": "newest", "limit": 1}).places("asking-asked").has("Total: 3")
	c.call("searchMindscape", args{"query": "live river", "sort": "newest"}).places("porto-asked")

	c.exchange("recent", time.Now().AddDate(0, 0, -2).Format(time.RFC3339), "Repotted the fig", "Good.")
	c.search("What did we talk about in the past week?").places("recent-asked").lacks("No strong match")
}

func TestAQueryThatNothingBearsOn(t *testing.T) {
	c := start(t)
	for i := range 5 {
		c.exchange(fmt.Sprint("page", i), "2025-03-01", "Fix my page", advice+`<i data-feather="home"></i>`+advice)
	}
	const turn = "Why is my parrot plucking its feathers and screeching?"
	reply := c.search(turn).times("[message:", 3).times("(weak)", 3).lacks("page=2", "Total")
	if !strings.HasPrefix(reply.s, "No strong match") {
		t.Errorf("the reply starts %.50q", reply.s)
	}
	c.search("zeppelin").has("No strong match", "No matches")
	c.call("searchMindscape", args{"relatedTo": turn}).has("Nothing related")
	c.search("feather").lacks("No strong match", "weak")
}

func TestWeakKindsDoNotPadAnAnswer(t *testing.T) {
	c := start(t)
	c.capture("boiler", "The boiler pressure valve was replaced in winter")
	c.call("saveDocument", args{"path": "tyres", "content": "Tyre pressure is 2.4 bar"})
	const query = "boiler pressure valve replaced"
	c.search(query).has("[message:boiler]", "scope documents").lacks("[document:")
	c.call("searchMindscape", args{"query": query, "scope": "documents"}).has("[document:tyres]")
}

func TestUnfinishedAndMisspeltWords(t *testing.T) {
	c := start(t)
	c.capture("bread", "The sourdough starter is in the fridge")
	c.capture("meeting", "Our meeting at the restaurant, ticket AB1234")
	c.capture("cat", "The cat ignored the catalogue")
	c.capture("catalogue", "A catalogue of seeds")
	for query, want := range map[string]string{
		"sourd": "bread", "starter fri": "bread", "sourdogh starter": "bread", "meeti": "meeting",
		"restaraunt": "meeting", "emeting": "meeting", "AB12": "meeting",
	} {
		c.search(query).places(want).has("near spelling").lacks("No strong match")
	}
	c.search("cat").places("cat")
	for _, query := range []string{"AB1235", `"sourdogh"`} {
		c.search(query).places()
	}
}
