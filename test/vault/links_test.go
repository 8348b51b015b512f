package vault

import (
	"fmt"
	"path/filepath"
	"testing"

	"mycelium/test/harness"
)

func (c client) save(path, content string) {
	c.T.Helper()
	c.call("saveDocument", args{"path": path, "content": content})
}

func (c client) document(id string) text {
	c.T.Helper()
	return c.call("getItem", args{"type": "document", "id": id})
}

func TestLinksResolveWhicheverNoteComesFirst(t *testing.T) {
	t.Parallel()
	h, folder := harness.NewHome(t), filepath.Join(t.TempDir(), "Vault")
	harness.WriteFile(t, filepath.Join(folder, "Trips", "Porto.md"),
		"---\naliases: [Oporto]\ntags: travel/europe\n---\nWith [[people/ana#Food|her]], see [[Packing]] ![[map.png]]")
	harness.WriteFile(t, filepath.Join(folder, "People", "Ana.md"), "[trip](../Trips/Porto.md) #traveller `#code`")
	h.Must("import", folder)
	c := client{h.Stdio()}
	const porto, ana = "notes/Vault/Trips/Porto.md", "notes/Vault/People/Ana.md"
	c.document(porto).inOrder("Tags: #travel/europe", "Also called: Oporto", "no document: Packing\n",
		"## Links to", ana, "## Linked from", ana)

	c.save("lists/packing", "For [[oporto]]")
	c.document("Oporto").inOrder("## Links to", ana, "lists/packing", "## Linked from", "lists/packing", ana).
		lacks("no document")
	c.call("getDocument", args{"path": "oporto"}).has("[document:" + porto + "]")
	c.call("listDocuments", args{"tag": "#Travel"}).has(porto).lacks(ana)
	c.call("listDocuments", args{"tag": "code"}).has("No documents")
	c.refuses("forget", args{"type": "document", "id": "Oporto"}).has("not found")

	c.save("lists/packing", "No link now")
	c.document(ana).times("lists/packing", 0)
	c.document(porto).times("lists/packing", 1)
	c.save("other/ana", "a namesake")
	c.refuses("getDocument", args{"path": "Ana"}).has("2 documents", ana, "other/ana")
	c.call("forget", args{"type": "document", "id": ana})
	c.document(porto).has("no document: people/ana").lacks("Linked from")
	h.Must("check")
}

func TestLinksKeepASensitiveNoteBack(t *testing.T) {
	c := start(t)
	c.save("open", "plain")
	c.call("saveDocument", args{
		"path": "diary", "content": "---\nalias: Journal\n---\n[[open]] #shared", "sensitive": true,
	})
	c.save("index", "[[Journal]]")
	c.document("open").lacks("diary")
	c.document("index").lacks("diary")
	c.call("listDocuments", args{"tag": "shared"}).lacks("diary")
	c.refuses("getDocument", args{"path": "Journal"}).lacks("diary")
	c.call("getItem", args{"type": "document", "id": "open", "includeSensitive": true}).has("Linked from", "diary")
}

func TestManyBacklinksComeInPages(t *testing.T) {
	c := start(t)
	c.save("hub", "the middle")
	for i := range 51 {
		c.save(fmt.Sprintf("spoke/%02d", i), "[[hub]]")
	}
	c.document("hub").has("spoke/49", "page=2").lacks("spoke/50")
	c.call("getItem", args{"type": "document", "id": "hub", "page": 2}).has("spoke/50").lacks("the middle")
}
