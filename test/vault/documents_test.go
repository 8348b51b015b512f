package vault

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestSavingAgainMakesARevision(t *testing.T) {
	c := start(t)
	c.call("saveDocument", args{"path": "trips/porto", "content": "by train", "title": "Porto in May",
		"summary": "A plan"}).has("revision 1")
	c.call("saveDocument", args{"path": "notes/misc", "content": "odds and ends"})
	c.call("saveDocument", args{"path": "trips/porto", "content": "by ferry\r\n\n  \t"}).has("revision 2")
	c.call("getDocument",
		args{"path": "trips/porto"}).is("# Porto in May [document:trips/porto] (revision 2)\n\nby ferry\r\n\n  \t")
	c.call("getItem", args{"type": "document", "id": "trips/porto", "revision": 1}).has("by train", "Revision 1 of 2")
	c.call("listDocuments", nil).inOrder("Porto in May", "A plan", "misc", "odds and ends")
	c.call("listDocuments", args{"category": "notes"}).lacks("porto")
	c.search("train").has("No matches")

	c.call("updateDocument", args{"path": "notes/misc", "entry": "one more", "entryType": "note", "confidence": "low"})
	c.call("getDocument", args{"path": "notes/misc"}).has("odds and ends\n\n[20", "] [note] [low] one more")
	for _, path := range []string{"/a", "a/", "a//b", "a/../b", "."} {
		c.refuses("saveDocument", args{"path": path, "content": "x"}).has("path")
	}
	c.refuses("saveDocument", args{"path": "big", "content": strings.Repeat("x", 8<<20+1)}).has("8 MiB")
}

func TestSavingAtARefSaysThatItMadeAnotherDocument(t *testing.T) {
	c := start(t)
	c.call("saveDocument", args{"path": "100% rye", "content": "dense"}).is("Saved [document:100%25 rye], revision 1.")
	c.call("getDocument", args{"path": "100%25 rye"}).has("dense")
	c.call("saveDocument", args{"path": "100%25 rye", "content": "light"}).has("a new document",
		`pass the path "100% rye"`)
	c.call("saveDocument", args{"path": "100%25 rye", "content": "lighter"}).has("revision 2").lacks("a new document")
	c.call("getDocument", args{"path": "100% rye"}).has("dense")
}

var partial = regexp.MustCompile(
	`(?s)\(Partial: [^\n]*\)\n\n(.*?)(?:\n\n\(For the rest, call again with offset=(\d+)\.\))?$`)

func TestLongMultibyteTextReadsBackByteForByte(t *testing.T) {
	c := start(t)
	content := strings.Repeat("árvíztűrő 北京 🙂 e\u0301\r\n", 7000)
	c.call("saveDocument", args{"path": "long", "content": content})
	c.call("writeMindFileWhole", args{"filename": "long", "content": content})
	for _, name := range []string{"getDocument", "readMindFile"} {
		whole := ""
		for offset := "0"; offset != ""; {
			m := partial.FindStringSubmatch(c.call(name, args{"path": "long", "filename": "long", "offset": offset}).s)
			if m == nil {
				t.Fatalf("%s at %s does not say that it is partial", name, offset)
			}
			whole, offset = whole+m[1], m[2]
		}
		text{t, whole}.is(content)
	}
}

func TestMindFiles(t *testing.T) {
	c := start(t)
	edit := func(old, new string) args { return args{"filename": "n/a.md", "old_string": old, "new_string": new} }
	c.refuses("editMindFile", edit("a", "b")).has(`"error":"file-not-found"`)
	c.refuses("snapshotMindFile", args{"filename": "n/a.md"}).has(`"error":"source-not-found"`)
	c.call("writeMindFileWhole", args{"filename": "n/a.md", "content": "price: tbd, tea tea"}).has(`"ok":true`,
		`"snapshotted":false`)
	c.refuses("editMindFile", edit("coffee", "b")).has(`"error":"old-string-not-found"`)
	c.refuses("editMindFile", edit("tea", "b")).has(`"error":"old-string-not-unique"`, `"count":2`)
	c.call("editMindFile", edit("tbd", `$& $$ $1 \1`))
	c.call("readMindFile", args{"filename": "n/a.md"}).is(`price: $& $$ $1 \1, tea tea`)

	snapshot := regexp.MustCompile(`snapshots/n/a\.md/[\d-]{10}\.md`).FindString(c.call("snapshotMindFile",
		args{"filename": "n/a.md"}).has(`"idempotent":true`).s)
	c.call("readMindFile", args{"filename": snapshot}).is("price: tbd, tea tea")
	c.refuses("readMindFile", args{"filename": "other.md"}).has(`"n/a.md"`, snapshot)
	for _, name := range []string{"../x", `a\b`, "", snapshot} {
		c.refuses("writeMindFileWhole", args{"filename": name, "content": "x"}).has(`"error":"invalid-filename"`)
	}
	c.call("listDocuments", nil).has("No documents")

	c.call("saveDocument", args{"path": "internal/reflection_log", "content": "mirrored"})
	c.call("readMindFile", args{"filename": "reflections.md"}).is("mirrored")
}

func TestTheModelAndFlaggedTopics(t *testing.T) {
	c := start(t)
	for _, entry := range [][2]string{{"observations", "sleeps late"}, {"questions", "why oboe"},
		{"observations", "likes rain"}} {
		c.call("updateInternalModel", args{"section": entry[0], "content": entry[1]})
	}
	year := time.Now().UTC().Format("2006")
	c.call("readMindFile", args{"filename": "model.md"}).inOrder("## Observations", "- ["+year, "] sleeps late",
		"likes rain", "## Questions", "why oboe")
	c.call("flagForDiscussion", args{"topic": "Dentist", "context": "first reason"})
	c.call("flagForDiscussion", args{"topic": "dentist", "context": "second reason"})
	c.call("getContext", args{"include": []string{"mind"}}).has("likes rain", "second reason").lacks("first reason")
}
