package vault

import (
	"strings"
	"testing"
)

func TestAwkwardTextIsFound(t *testing.T) {
	c := start(t)
	stored := map[string][]string{
		"We settled DEC-0054 on Monday":     {"DEC-0054", "dec 0054", "0054"},
		"call atomic_write_json everywhere": {"atomic_write_json", "atomic"},
		"npm install @scope/pkg":            {"@scope/pkg", "pkg"},
		"released as 2026.4.10":             {"2026.4.10"},
		"Sarah's bicycles":                  {"sarah", "bicycle"},
		"un café à São Paulo":               {"CAFE", "sao"},
		"我们明天去北京吃烤鸭":                        {"北京", "鸭"},
		"東京タワーへ行きました":                       {"タワー"},
		"어제 도서관에서 공부했다":                     {"도서관"},
		"ฉันชอบกินข้าวเหนียว":               {"ข้าว"},
		"मुझे किताब पसंद है":                {"किताब"},
		"to be or not to be":                {"to be", "NOT"},
	}
	for content := range stored {
		c.call("captureMessage", args{"content": content})
	}
	for content, queries := range stored {
		for _, query := range queries {
			c.call("searchMindscape", args{"query": query, "limit": 1}).has(content)
		}
	}
	for _, query := range []string{`"`, `*`, `""`, `a AND (`, `-`, `\`, "NEAR(x y)", "\x00", "🙂"} {
		c.search(query)
	}
}

func TestQuotedPhrasesMustMatch(t *testing.T) {
	c := start(t)
	c.capture("phrase", "we agreed on a rolling update of the cluster")
	c.capture("apart", "update me when the dough is rolling")
	c.search("rolling update").has("[message:phrase]", "[message:apart]")
	c.search(`"rolling update"`).has("[message:phrase]").lacks("[message:apart]")
}

func TestAHitShowsThePassageThatMatched(t *testing.T) {
	c := start(t)
	filler := strings.Repeat("Nothing of note happened on that morning. ", 400)
	c.capture("long", "OPENING "+filler+"The spare key is under the *blue* <flowerpot>. "+filler)
	c.search("flowerpot").has("The spare key is under the *blue* <flowerpot>.").lacks("OPENING")
	c.search("flowerpot unheardof").lacks("unheardof")
}

func TestAnOldExactMatchBeatsARecentWeakOne(t *testing.T) {
	c := start(t)
	c.call("captureMessage", args{
		"id": "old", "content": "sourdough starter feeding schedule", "timestamp": "2019-01-01",
	})
	c.capture("new", "the train schedule changed again this week")
	c.search("sourdough feeding schedule").inOrder("[message:old]", "[message:new]")
}

func TestScopesAndFilters(t *testing.T) {
	c := start(t)
	c.call("captureMessage", args{"id": "a", "content": "quince jam", "source": "chatgpt", "conversationId": "one"})
	c.call("captureMessage", args{"id": "b", "content": "quince tree", "source": "claude", "conversationId": "two"})
	c.call("remember", args{"category": "food", "key": "fruit", "value": "quince"})
	c.call("remember", args{"kind": "entity", "name": "Ines", "summary": "grows quince", "aliases": []string{"Nessa"}})
	c.call("saveDocument", args{"path": "recipes/paste", "content": "boil the quince"})
	c.call("writeMindFileWhole", args{"filename": "private.md", "content": "quince in a mind file"})

	c.search("quince").has("[message:a]", "[message:b]", "[fact:food/fruit]", "[entity:",
		"[document:recipes/paste]").lacks("mind file")
	c.call("searchMindscape",
		args{"query": "quince", "scope": "documents"}).has("[document:").lacks("[message:", "[fact:")
	c.call("searchMindscape",
		args{"query": "quince", "source": "chat"}).has("[message:a]").lacks("[message:b]", "[fact:")
	c.call("searchMindscape", args{"query": "quince", "conversationId": "two"}).has("[message:b]").lacks("[message:a]")
	c.call("searchMindscape", args{"query": "nessa", "scope": "entities"}).has("Ines")
	c.call("searchMindscape", args{"scope": "facts"}).has("[fact:food/fruit]")
	c.call("searchMindscape", args{"query": "quince", "scope": "messages", "limit": 1}).times("[message:",
		1).has("page=2")
	c.refuses("searchMindscape", nil).has("query or relatedTo")
	c.refuses("searchMindscape", args{"query": strings.Repeat("q ", 4097)}).has("query", "8 KiB")
}

func TestLooseArgumentsGiveTheSameReply(t *testing.T) {
	c := start(t)
	c.call("importMessages", turns("t", "plum 1", "plum 2", "plum 3", "plum 4", "plum 2026"))
	typed := c.call("searchMindscape", args{"query": "plum", "limit": 3, "scope": "messages"}).times("[message:", 3)
	c.call("searchMindscape",
		args{"query": "plum", "limit": "3", "scope": "MESSAGES", "unknown": 1, "from": nil}).is(typed.s)
	c.call("searchMindscape", args{"query": "plum", "limit": "3.0", "scope": "messages"}).is(typed.s)
	c.call("searchMindscape", args{"query": 2026}).has("plum 2026")
	c.call("getContext", args{"include": `["facts"]`}).lacks("plum")
	c.call("importMessages", args{"messages": `[{"content":"as a string"}]`}).has("1 new")
}
