package vault

import (
	"testing"
	"time"
)

func TestAFactKeepsEachEarlierValueOnce(t *testing.T) {
	c := start(t)
	c.call("remember", args{"category": "identity", "key": "city", "value": "Berlin", "pinned": true})
	c.call("remember", args{"category": "Identity", "key": "CITY", "value": "Lisbon"}).has("Updated", "pinned")
	c.call("remember", args{"category": "identity", "key": "city", "value": "Lisbon"}).has("Already")
	c.call("getItem", args{"type": "fact", "id": "identity/city"}).inOrder("Lisbon", "Earlier values",
		"Berlin").times("Lisbon", 1).times("Berlin", 1)
	c.call("getContext", nil).has("Lisbon").lacks("Berlin")
	c.refuses("remember", args{"category": "identity", "value": "x"}).has("key is required")
}

func TestEntitiesGatherAliasesAndLinks(t *testing.T) {
	c := start(t)
	id := c.call("remember", args{"kind": "entity", "name": "Ines Duarte", "aliases": []string{"Nessa"}}).id("entity")
	c.call("remember", args{"kind": "entity", "name": "nessa", "aliases": []string{"ID"}, "summary": "sister"}).has(id)
	c.capture("m", "the ferry leaves at nine")
	link := args{"entity": "Nessa", "type": "message", "id": "m"}
	c.call("link", link).has("Linked", id)
	c.call("link", link).has("already")
	c.call("getItem", args{"type": "entity", "id": "Ines Duarte"}).has("Nessa / ID", "sister").times("ferry", 1)
	c.search("Ines").has("ferry")

	c.refuses("link", args{"entity": "Nobody", "type": "message", "id": "absent"})
	c.refuses("getItem", args{"type": "entity", "id": "Nobody"}) // the failed call created nothing
	link["remove"] = true
	c.call("link", link).has("Unlinked")
	c.call("getItem", args{"type": "entity", "id": id}).lacks("ferry")
}

func TestSensitiveItemsShowOnlyWhenAskedFor(t *testing.T) {
	c := start(t)
	c.call("importMessages", turns("t", "how did the appointment go", "the biopsy at Northgate clinic was SECRET1",
		"glad to hear"))
	c.call("remember", args{"category": "health", "key": "biopsy", "value": "Northgate clinic SECRET2"})
	c.call("remember", args{"kind": "entity", "name": "Northgate clinic", "summary": "biopsy SECRET3"})
	c.call("saveDocument", args{"path": "letter", "content": "Northgate clinic biopsy SECRET4"})
	related := args{"relatedTo": "I am going back to Northgate clinic about the biopsy"}
	c.call("searchMindscape", related).has("SECRET")
	for kind, id := range map[string]string{"message": "t1", "fact": "health/biopsy", "entity": "Northgate clinic",
		"document": "letter"} {
		c.call("mark", args{"type": kind, "id": id, "sensitive": true, "pinned": true})
	}
	c.call("getContext", nil).has("glad to hear").lacks("SECRET")
	c.call("searchMindscape", related).lacks("SECRET")
	c.call("getItem", args{"type": "message", "id": "t0"}).has("glad to hear").lacks("SECRET")
	c.search("appointment").lacks("SECRET")
	c.search("biopsy").has("Withheld: 4 sensitive items", "includeSensitive").lacks("SECRET")
	c.call("searchMindscape", args{"query": "biopsy", "includeSensitive": true}).
		has("SECRET1", "SECRET2", "SECRET3", "SECRET4", "sensitive").lacks("Withheld")

	c.call("mark", args{"type": "fact", "id": "health/biopsy", "sensitive": false}).has("pinned, not sensitive")
	c.call("getContext", nil).has("SECRET2")
	c.refuses("mark", args{"type": "fact", "id": "health/biopsy"}).has("pinned or sensitive")
}

func TestItemsCanBeSensitiveFromTheStart(t *testing.T) {
	c := start(t)
	c.call("captureMessage", args{"content": "Northgate biopsy SECRET1", "sensitive": true}).has("as sensitive")
	c.call("importMessages", args{"messages": []args{
		{"content": "Northgate biopsy SECRET2", "sensitive": true}, {"content": "Northgate car park"},
	}})
	c.call("saveDocument", args{"path": "letter", "content": "Dear doctor"})
	c.call("publishDocument", args{"path": "letter"})
	c.call("saveDocument",
		args{"path": "letter", "content": "Northgate biopsy", "sensitive": true}).has("no longer published")
	c.call("saveDocument", args{"path": "letter", "content": "Northgate biopsy SECRET3"}).lacks("live")
	c.call("getContext", nil).has("car park").lacks("SECRET")
	c.call("searchMindscape",
		args{"relatedTo": "I am going back to Northgate about the biopsy"}).has("car park").lacks("SECRET")
	c.search("biopsy").has("Withheld: 3").lacks("SECRET")
}

func TestForgottenItemsStayGone(t *testing.T) {
	c := start(t)
	history := turns("t", "walrus in a message", "a turn that stays")
	c.call("importMessages", history)
	c.call("saveDocument", args{"path": "states/dreams", "content": "walrus in a document"})
	c.call("remember", args{"category": "a", "key": "b", "value": "walrus in a fact"})
	c.call("remember", args{"kind": "entity", "name": "Wally", "summary": "walrus in an entity"})
	c.call("writeMindFileWhole", args{"filename": "model.md", "content": "walrus in a mind file"})
	task := c.call("createTask", args{"content": "walrus in a task", "deadline": "today"}).id("task")
	c.call("getContext", nil).times("walrus", 6) // the message also names its conversation

	for kind, id := range map[string]string{"message": "t0", "document": "states/dreams", "fact": "a/b",
		"entity": "Wally", "mindfile": "model.md", "task": task} {
		c.call("forget", args{"type": kind, "id": id}).has("Forgot").lacks("pending")
		c.call("forget", args{"type": kind, "id": id}).has("already forgotten")
		c.refuses("forget", args{"type": kind, "id": "never/was"})
	}
	c.call("importMessages", history).has("0 new, 1 duplicates, 1 skipped", "forgotten")
	c.search("walrus").has("No matches")
	c.call("getContext", nil).has("a turn that stays").lacks("walrus")
	c.refuses("readMindFile", args{"filename": "dreams.md"})

	c.call("remember", args{"category": "a", "key": "b", "value": "deliberate"})
	c.call("getItem", args{"type": "fact", "id": "a/b"}).has("deliberate").lacks("walrus")
}

func TestTasks(t *testing.T) {
	c := start(t)
	in := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
	late := c.call("createTask",
		args{"content": "renew passport", "deadline": in(-3), "priority": 1}).has("overdue").id("task")
	chore := c.call("createTask", args{"content": "water plants", "deadline": in(2), "repeat": "every 3 days",
		"projectPath": "household/garden"}).id("task")
	c.call("createTask", args{"content": "learn the oboe", "deadline": in(400)}).has("priority 3")

	c.call("listTasks", nil).inOrder("oboe", "plants", "passport")
	c.call("listTasks", args{"projectPath": "household"}).times("[task:", 1).has("plants")
	c.call("getContext", args{"include": []string{"tasks"}}).inOrder("passport", "plants").lacks("oboe")

	c.call("updateTask", args{"id": chore, "status": "completed"}).has("pending", "due "+in(5))
	c.call("updateTask", args{"id": chore, "status": "skipped", "deadline": ""}).has("due " + in(8))
	c.call("updateTask", args{"id": late, "status": "completed"})
	c.call("listTasks", nil).lacks("passport")
	c.call("listTasks", args{"status": "completed"}).times("[task:", 1).has("passport")

	c.refuses("createTask", args{"content": "x", "deadline": "2026-02-30"}).has("deadline")
	c.refuses("createTask", args{"content": "x", "priority": 9}).has("priority")
	c.refuses("createTask", args{"content": "x", "repeat": "sometimes"}).has("repeat")
	c.refuses("updateTask", args{"id": chore, "content": "changed", "deadline": "soon"})
	c.call("listTasks", args{"status": "all"}).times("[task:", 3).lacks("changed")
}

func TestTheBriefing(t *testing.T) {
	c := start(t)
	c.call("getContext", nil).has("Current time", "mycelium import").lacks("## ")
	c.call("importMessages", turns("t", "ancient vow", "filler", "second last", "very last"))
	c.call("mark", args{"type": "message", "id": "t0", "pinned": true})
	c.call("remember", args{"category": "a", "key": "old", "value": "pinned fact", "pinned": true})
	c.call("remember", args{"category": "a", "key": "new", "value": "plain fact"})
	c.call("getContext", args{"recentMessages": 2}).inOrder("pinned fact", "plain fact", "ancient vow", "second last",
		"very last").lacks("filler", "mycelium import")
	c.call("getContext", args{"include": []string{"facts"}}).has("plain fact").lacks("very last")
	for _, name := range []string{"cognitiveState", "cognitiveHistory", "mindscape"} {
		c.call(name, nil).has("50", "mycelium import", "mycelium enrich")
	}
}
