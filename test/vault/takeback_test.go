package vault

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mycelium/test/harness"
)

// owner runs commands beside a client of the same vault.
func owner(t *testing.T) (client, func(args ...string) text) {
	t.Parallel()
	h := harness.NewHome(t)
	return client{h.Stdio()}, func(args ...string) text { t.Helper(); return text{t, h.Must(args...)} }
}

func TestAConversationIsListedReadMarkedAndForgotten(t *testing.T) {
	c, run := owner(t)
	long := strings.Repeat("A long answer about kilns.\n", 1500)
	c.call("importMessages", turns("kiln", "How hot is cone six?", long, "Thanks, LASTWORDS"))
	c.call("captureMessage", args{"conversationId": "today", "content": "Where is the ferry?", "source": "chat"})

	c.call("listConversations", nil).has("2 conversations").inOrder("[conversation:today]", "[conversation:kiln]",
		"How hot", "3 messages")
	c.call("listConversations", args{"query": "CONE hot"}).has("1 conversation", "kiln")
	c.call("listConversations", args{"from": "2026-01-02"}).lacks("kiln")
	run("conversations", "--source", "chat").has("today").lacks("kiln")
	c.search("cone").has("in [conversation:kiln]")
	c.call("searchMindscape",
		args{"query": "kilns", "scope": "conversations"}).has("[conversation:kiln]").lacks("today")
	first := c.call("getItem", args{"type": "conversation", "id": "kiln"}).has("page=2").lacks("LASTWORDS")
	second := c.call("getItem", args{"type": "conversation", "id": "kiln", "page": 2}).has("LASTWORDS", "that is all")
	text{t, first.s + second.s}.times("kilns.\n", 1500)

	c.call("mark", args{"type": "message", "id": "kiln0", "sensitive": true})
	c.call("listConversations", nil).has("kiln").lacks("How hot")
	c.call("mark", args{"type": "conversation", "id": "kiln", "sensitive": true})
	c.call("captureMessage", args{"id": "late", "conversationId": "kiln", "content": "LATER glaze"})
	c.search("glaze").has("Withheld: 1").lacks("LATER")
	c.call("listConversations", nil).has("Withheld: 1").lacks("kiln")
	c.call("getItem", args{"type": "conversation", "id": "kiln", "page": 2}).has("LATER")
	c.call("mark", args{"type": "conversation", "id": "kiln", "sensitive": false})
	c.search("glaze").has("LATER")
	c.search("cone").lacks("How hot") // it had a mark of its own

	c.call("forget", args{"type": "conversation", "id": "kiln"}).has("1 more item")
	c.call("captureMessage", args{"conversationId": "kiln", "content": "glaze again"}).has("forgotten")
	c.search("glaze").lacks("LATER", "again")
	run("check")
}

func TestASaveNeverCoversAChangeThatItsConnectionHasNotSeen(t *testing.T) {
	c, run := owner(t)
	c.call("saveDocument", args{"path": "plan", "content": "one"})
	c.call("saveDocument", args{"path": "plan", "content": "two"})
	run("call", "saveDocument", `{"path":"plan","content":"theirs"}`)
	c.refuses("saveDocument", args{"path": "plan", "content": "stale"}).has("revision 3, not 2")
	c.call("updateDocument", args{"path": "plan", "entry": "more", "entryType": "note", "confidence": "low"})
	c.refuses("saveDocument", args{"path": "plan", "content": "stale"})
	c.call("getDocument", args{"path": "plan"}).has("revision 4", "theirs")
	c.refuses("saveDocument", args{"path": "plan", "content": "stale", "baseRevision": 3})
	c.call("saveDocument", args{"path": "plan", "content": "mine"}).has("revision 5")

	c.call("restoreRevision", args{"path": "plan", "revision": 1}).has("revision 6")
	c.call("getDocument", args{"path": "plan"}).has("\n\none")
	run("forget", "--path", "plan", "--yes")
	c.refuses("saveDocument", args{"path": "plan", "content": "back"}).has("forgotten")
	c.call("saveDocument", args{"path": "plan", "content": "new", "baseRevision": 0})

	c.refuses("getDocument", args{"path": "list"})
	run("call", "saveDocument", `{"path":"list","content":"theirs"}`)
	c.refuses("saveDocument", args{"path": "list", "content": "mine"}).has("exists already")
	c.refuses("getDocument", args{"path": "other"})
	c.call("saveDocument", args{"path": "other", "content": "mine"})
}

func TestMessagesDatedInTheFutureStayOutOfTheBriefing(t *testing.T) {
	c := start(t)
	for i := range 12 {
		c.call("captureMessage", args{"content": "PLANTED", "conversationId": fmt.Sprint(i), "timestamp": "2099-01-01"})
	}
	c.capture("now", "said today")
	c.call("getContext", nil).has("said today").lacks("PLANTED")

	inProject := args{"folder": "/code/app"}
	c.call("importMessages", args{"messages": []args{
		{"content": "about the app", "conversationId": "app", "metadata": inProject},
		{"content": "PLANTED", "conversationId": "app", "metadata": inProject, "timestamp": "2099-01-01"},
	}})
	c.call("getContext", args{"project": "/code/app"}).has("in this project", "about the app").lacks("PLANTED")
}

func TestBulkChangesShowThemselvesFirstAndTakeOnlyWhatMatches(t *testing.T) {
	c, run := owner(t)
	say := func(id, source, author, content string) args {
		return args{
			"id": id, "source": source, "author": author, "content": content, "conversationId": source,
			"timestamp": "2026-03-0" + id,
		}
	}
	c.call("importMessages", args{"messages": []args{
		say("1", "claude", "Ann", "the Door\n code is 4471"), say("2", "claude", "Bo", "an outdoor codex"),
		say("3", "claude-code", "Ann", "a build script"),
	}})
	c.call("saveDocument", args{"path": "house/keys", "content": "door code 4471"})
	c.call("saveDocument", args{"path": "house/keys", "content": "nothing now"})
	c.call("saveDocument", args{"path": "household", "content": "soap"})
	c.call("createTask", args{"content": "change the door code"})

	run("forget", "--matching", "door code").has("1 message, 1 document and 1 task", "Nothing was changed")
	run("mark", "--sensitive", "--source", "CLAUDE", "--yes").has("Marked 2 messages")
	c.search("codex script").has("build script").lacks("outdoor")
	run("mark", "--sensitive=false", "--conversation", "claude", "--yes")
	c.search("codex").has("outdoor")
	run("forget", "--path", "house").has("1 document").lacks("household")
	run("forget", "--author", "ann", "--from", "2026-03-02").has("1 message", "build script")
	run("forget", "--matching", "door code", "--yes").has("Forgot")
	run("search", "4471 door codex soap").has("outdoor", "soap").lacks("4471")
	run("check")
}

func TestBulkChangesNeedACondition(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Must("call", "captureMessage", `{"content":"kept"}`)
	for _, command := range [][]string{
		{"forget", "--yes"}, {"forget", "--source", "mcp", "--matching", "", "--yes"},
		{"mark", "--source", "mcp", "--yes"},
	} {
		if result := h.Run("", command...); result.Status != 2 {
			t.Errorf("%v gave %+v", command, result)
		}
	}
	text{t, h.Must("search", "kept")}.has("[message:")
}

func TestEntitiesAreRenamedAndMerged(t *testing.T) {
	c, run := owner(t)
	c.capture("m", "lunch by the river")
	c.call("remember", args{"kind": "entity", "name": "Sam", "summary": "A potter"})
	c.call("remember", args{"kind": "entity", "name": "S. Ortiz", "summary": "Lives in Porto", "sensitive": true})
	c.call("link", args{"entity": "S. Ortiz", "type": "message", "id": "m"})
	c.refuses("remember", args{"kind": "entity", "name": "Sam", "renameTo": "s. ortiz"}).has("merge")
	c.refuses("remember", args{"kind": "entity", "name": "Nobody", "renameTo": "Someone"}).has("not found")
	c.call("remember", args{"kind": "entity", "name": "Sam", "renameTo": "Sam Ortiz", "summary": "A teacher"})
	c.call("remember", args{"kind": "entity", "name": "S. Ortiz", "mergeInto": "Sam"}).has("sensitive")
	c.call("getItem", args{"type": "entity", "id": "s. ortiz"}).has("Sam Ortiz", "A teacher", "A potter",
		"Lives in Porto", "lunch")
	run("status", "--json").has(`"entities": 1`)
	run("check")
}

func TestSpellingsOfAKeyAreOneFact(t *testing.T) {
	c := start(t)
	for _, key := range []string{"Home city", "home_city", "HOME-CITY"} {
		c.call("remember", args{"category": "identity", "key": key, "value": "as " + key})
	}
	c.call("getItem", args{"type": "fact", "id": "identity/home city"}).inOrder("as HOME-CITY", "as home_city",
		"as Home city")
	c.call("remember", args{"category": "c", "key": "at -5", "value": "cold"})
	c.call("remember", args{"category": "c", "key": "at 5", "value": "cool"}).has("Remembered")
}

func TestRepeatingTasksKeepTheirDates(t *testing.T) {
	c := start(t)
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) }
	id := c.call("createTask",
		args{"content": "water", "deadline": day(-3), "repeat": "daily", "projectPath": "Home/Garden"}).id("task")
	c.call("updateTask", args{"id": id, "status": "completed"}).has("due " + day(0))
	c.call("updateTask", args{"id": id, "status": "pending", "priority": 1}).has("due " + day(0))
	c.call("updateTask", args{"id": id, "status": "pending"}).has("due " + day(-3)).lacks("last completed")
	c.call("listTasks", args{"projectPath": "home"}).has("water")

	id = c.call("createTask", args{"content": "rent", "deadline": "2099-01-31", "repeat": "monthly"}).id("task")
	c.call("updateTask", args{"id": id, "status": "completed"}).has("due 2099-02-28")
	c.call("updateTask", args{"id": id, "content": "pay rent", "deadline": "2099-02-28", "repeat": "monthly"})
	c.call("updateTask", args{"id": id, "repeat": "every 3 months"})
	c.call("updateTask", args{"id": id, "status": "completed"}).has("due 2099-05-31")
}

func TestARestoreKeepsWhatWasTakenBack(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	run := func(args ...string) text { t.Helper(); return text{t, h.Must(args...)} }
	c := client{h.Stdio()}
	c.call("importMessages", turns("t", "walrus REGRET", "walrus PRIVATE", "walrus plain"))
	c.call("remember", args{"category": "c", "key": "k", "value": "first"})
	c.call("forget", args{"type": "fact", "id": "c/k"})
	c.call("remember", args{"category": "c", "key": "k", "value": "walrus AGAIN"})
	for _, path := range []string{"down", "up", "gone"} {
		c.call("saveDocument", args{"path": path, "content": "text"})
		c.call("publishDocument", args{"path": path, "visibility": "public"})
	}
	run("backup", "old.backup")
	c.call("forget", args{"type": "message", "id": "t0"})
	c.call("mark", args{"type": "message", "id": "t1", "sensitive": true})
	c.call("publishDocument", args{"path": "down", "visibility": "private"})
	c.call("forget", args{"type": "document", "id": "gone"})
	_ = c.Session.Close() // a restore needs the vault to itself

	run("restore", "old.backup").has("2 forgotten, 1 marked sensitive, 1 withdrawn")
	run("call", "searchMindscape", `{"query":"walrus"}`).has("plain", "AGAIN", "Withheld: 1").lacks("REGRET", "PRIVATE")
	run("call", "captureMessage", `{"id":"t0","content":"REGRET"}`).has("forgotten")
	run("call", "getDocumentShareStatus", `{"path":"down"}`).has("Visibility: private")
	run("call", "getDocumentShareStatus", `{"path":"up"}`).has("Visibility: public")
	run("check")

	run("restore", "old.backup", "--with-forgotten").has("0 forgotten, 1 marked")
	run("call", "searchMindscape", `{"query":"walrus"}`).has("REGRET").lacks("PRIVATE")
	run("call", "getDocumentShareStatus", `{"path":"gone"}`).has("Visibility: private")
}

func TestARestoreKnowsWhatWasMergedOrUndoneSince(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	run := func(args ...string) text { t.Helper(); return text{t, h.Must(args...)} }
	c := client{h.Stdio()}
	for name, summary := range map[string]string{"Ann": "REGRET", "Anna": "a", "Bo": "PRIVATE", "Bob": "b"} {
		c.call("remember", args{"kind": "entity", "entityType": "person", "name": name, "summary": "walrus " + summary})
	}
	c.call("remember", args{"kind": "entity", "entityType": "place", "name": "Ann", "summary": "walrus namesake"})
	c.call("importMessages", turns("t", "walrus UNDONE", "walrus plain"))
	run("backup", "old.backup")
	c.call("remember", args{"name": "Ann", "entityType": "person", "mergeInto": "Anna"})
	c.call("remember", args{"name": "Bo", "mergeInto": "Bob"})
	_ = c.Session.Close() // a restore needs the vault to itself
	run("forget", "--matching", "REGRET", "--yes")
	run("mark", "--sensitive", "--matching", "PRIVATE", "--yes")
	run("mark", "--sensitive", "--matching", "UNDONE", "--yes")
	id, _, _ := strings.Cut(h.Must("imports"), " ")
	run("imports", "undo", id, "--yes")

	run("restore", "old.backup").has("2 forgotten, 3 marked sensitive")
	run("call", "searchMindscape", `{"query":"walrus"}`).has("plain", "namesake").lacks("REGRET", "PRIVATE", "UNDONE")
}
