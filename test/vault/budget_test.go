package vault

import (
	"fmt"
	"strings"
	"testing"
)

// client.call fails any reply that is over the budget.
func TestLargeVaultsGetBoundedRepliesThatSayHowToGoOn(t *testing.T) {
	c := start(t)
	messages := make([]args, 10_000)
	if testing.Short() {
		messages = messages[:500]
	}
	for i := range messages {
		messages[i] = args{
			"id": fmt.Sprint("m", i), "conversationId": "c", "content": "pebble", "timestamp": 1767261600 + i,
		}
	}
	c.call("importMessages", args{"messages": messages})
	long, name := strings.Repeat("pebble 石 ", 300), strings.Repeat("名", 240)
	for i := range 60 {
		id := fmt.Sprint(name, i)
		c.call("captureMessage", args{"id": id, "content": long, "conversationId": "c", "author": name, "source": name})
		c.call("mark", args{"type": "message", "id": id, "pinned": true})
		c.call("remember", args{"category": name, "key": id, "value": long})
		c.call("remember", args{"category": "a", "key": "b", "value": long + id})
		c.call("remember", args{"kind": "entity", "name": id, "summary": long})
		c.call("link", args{"entity": name + "0", "type": "message", "id": id})
		c.call("createTask", args{"content": long, "deadline": "today", "projectPath": name})
		c.call("saveDocument", args{"path": id, "content": long, "title": long, "summary": long})
		c.call("updateInternalModel", args{"section": "notes", "content": long})
	}
	huge := strings.Repeat("pebble ```` ", 1<<20/12)
	c.call("saveDocument", args{"path": "huge", "content": huge})
	c.call("captureMessage", args{"id": "huge", "content": huge, "conversationId": "c"})

	const million = 1_000_000
	c.call("getContext", args{"recentMessages": million}).has("left out", "## Facts", "## Recent messages", "## Tasks")
	c.call("searchMindscape", args{"query": "pebble", "limit": million}).has("page=2", "## Messages", "## Documents")
	c.call("searchMindscape", args{"scope": "facts", "limit": million}).has("page=2")
	c.call("searchMindscape", args{"scope": "entities", "limit": million}).has("page=2")
	c.call("getDailyMessages", args{"date": "2026-01-01"}).has("page=2")
	c.call("getDailyMessages", nil).has("page=2")
	c.call("listTasks", args{"limit": million}).has("page=2")
	c.call("listDocuments", nil).has("page=2")
	c.call("getDocument", args{"path": "huge"}).has("Partial", "offset=")
	c.call("readMindFile", args{"filename": "model.md"}).has("Partial", "offset=")
	c.call("getItem", args{"type": "message", "id": "huge", "around": million}).has("Partial", "offset=")
	c.call("getItem", args{"type": "document", "id": "huge"}).has("Partial", "offset=")
	c.call("getItem", args{"type": "fact", "id": "a/b"}).has("page=2")
	c.call("getItem", args{"type": "entity", "id": name + "0"}).has("page=2")
}
