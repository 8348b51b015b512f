package portal_test

import (
	"fmt"
	"html"
	"maps"
	"regexp"
	"strings"
	"sync"
	"testing"
)

var hiddenField = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)

// form opens a page, and returns a function that sends the first form with an action
// as it was shown then, with some more fields.
func (s *site) form(path, action string) func(args) string {
	s.T.Helper()
	_, markup, found := strings.Cut(s.page(path), `action="/do/`+action+`"`)
	if !found {
		s.T.Fatalf("%s has no form for %s", path, action)
	}
	markup, _, _ = strings.Cut(markup, "</form>")
	return func(typed args) string {
		fields := args{}
		for _, m := range hiddenField.FindAllStringSubmatch(markup, -1) {
			fields[m[1]] = html.UnescapeString(m[2])
		}
		maps.Copy(fields, typed)
		return s.do(action, fields)
	}
}

func (s *site) do(action string, fields args) string {
	_, text := s.send("POST", "/do/"+action, toJSON(fields))
	return text
}

func TestNoFormCoversUnseenTextOrRevivesAnItem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, c := range []struct {
		kind, id, page, action, field, tool string
		fixed                               args
	}{
		{"document", "plan", "/edit", "editDocument", "content", "saveDocument", args{"path": "plan"}},
		{"fact", "a/b", "/fact", "editFact", "value", "remember", args{"category": "a", "key": "b"}},
		{"entity", "Sam", "/entity", "editEntity", "summary", "remember", args{"kind": "entity", "name": "Sam"}},
		{"mindfile", "a.md", "/mindfile", "replaceMindFile", "content", "writeMindFileWhole", args{"filename": "a.md"}},
	} {
		ref, page := args{"type": c.kind, "id": c.id}, c.page+"?id="+c.id
		assistantWrites := func(text string) { c.fixed[c.field] = text; s.call(c.tool, c.fixed) }
		typed := func(text string) args {
			if c.kind == "entity" {
				return args{"name": "Sam", c.field: text}
			}
			return args{c.field: text}
		}
		assistantWrites("first")

		var editors sync.WaitGroup
		save, replies := s.form(page, c.action), make([]string, 8)
		for i := range replies {
			editors.Go(func() { replies[i] = save(typed(fmt.Sprint("editor ", i))) })
		}
		if editors.Wait(); strings.Count(strings.Join(replies, ""), `"stale":true`) != len(replies)-1 {
			t.Errorf("%s: of editors who save at once, all but one must be told: %q", c.kind, replies)
		}

		save = s.form(page, c.action)
		s.call("forget", ref)
		expect(t, save(typed("revived")), "has been forgotten")
		expect(t, s.call("getItem", ref), "not found")
		assistantWrites("another")
		expect(t, save(typed("revived")), "error")
		expect(t, s.form(page, c.action)(typed("fresh")), "!error")
		expect(t, s.call("getItem", ref), "fresh", "!revived")
	}
	expect(t, s.do("addDocument", args{"path": "plan", "content": "covered"}), "already", "/document?id=plan")
	expect(t, s.do("addFact", args{"category": "A", "key": "B", "value": "covered"}), "already", "/fact?id=a")
	expect(t, s.do("addEntity", args{"name": "sam", "summary": "covered"}), "is taken", "/entity?id=")
	expect(t, s.do("addMindFile", args{"filename": "a.md", "content": "covered"}), "already")
	expect(t, s.page("/search?q=covered"), "No matches")
}

func TestAChoreIsTickedOnceAndUnticked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.call("createTask", args{"content": "Water", "repeat": "daily", "deadline": "2099-01-01"})
	tick := s.form("/tasks", "tickTask")
	expect(t, tick(args{"status": "completed"}), "undo")
	expect(t, tick(args{"status": "completed"}), "stale")
	expect(t, s.call("listTasks", nil), "2099-01-02")
	expect(t, s.form("/tasks", "tickTask")(args{"status": "pending"}), "!error")
	expect(t, s.call("listTasks", nil), "2099-01-01")
}

func TestADraftGoesWithItsItem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.call("saveDocument", args{"path": "plan", "content": "old"})
	s.send("POST", "/draft", toJSON(args{"key": "document:plan", "fields": "half a thought"}))
	expect(t, s.page("/edit?id=plan"), "half a thought")
	s.call("forget", args{"type": "document", "id": "plan"})
	s.page("/")
	s.call("saveDocument", args{"path": "plan", "content": "new"})
	expect(t, s.page("/edit?id=plan"), "!half a thought")
}

func TestForgettingSaysWhatGoesAlong(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, content := range []string{"one", "two"} {
		s.call("saveDocument", args{"path": "states/dreams", "content": content})
	}
	expect(t, s.do("previewForget", args{"type": "mindfile", "id": "dreams.md"}), "the document “states/dreams”",
		"1 earlier revision")
}

func TestABulkChangeReachesOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const page = "/takeback?matching=ada+lark&now=1"
	s.call("captureMessage", args{"content": strings.Repeat("A long day. ", 200) + "Met ADA\nLark."})
	s.call("captureMessage", args{"content": "Met a lark."})
	s.call("remember", args{"category": "a", "key": "b", "value": "Ada Lark rows"})
	expect(t, s.page(page), "1 message and 1 fact", "Ada Lark rows", "!Met a lark")
	mark := s.form(page, "markMany")
	s.call("captureMessage", args{"content": "“Ada Lark” again."})
	expect(t, mark(args{"sensitive": true}), "stale")
	expect(t, s.form(page, "markMany")(args{"sensitive": true}), "!error")
	expect(t, s.call("searchMindscape", args{"query": "lark"}), "Met a lark", "!Ada")
}

func TestSharing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const page = "/document?id=plan"
	s.call("saveDocument", args{"path": "plan", "content": "seen"})
	share := s.form(page, "share")
	s.call("saveDocument", args{"path": "plan", "content": "unseen"})
	expect(t, share(args{"visibility": "link"}), "stale")
	share = s.form(page, "share")
	expect(t, share(args{"visibility": "link", "expires": "2001-01-01"}), "last day is in the past")
	expect(t, share(args{"visibility": "link", "expires": "2099-01-01"})+share(args{"visibility": "link"}), "!error")
	expect(t, s.page(page), "Ends: 1 Jan 2099, 23:59", "No end")
	for _, badge := range []string{"Shared by link", "!Shared by link"} {
		expect(t, s.form(page, "endLink")(nil), "!error")
		expect(t, s.page("/library"), badge)
	}
}

func TestAnImportIsCorrectedInThePagesWords(t *testing.T) {
	t.Parallel()
	s := newSite(t, "MYCELIUM_TZ=UTC")
	const chat = "01/02/2025, 09:59 - Messages and calls are end-to-end encrypted.\n" +
		"01/02/2025, 10:00 - Ada: Plums?\n01/02/2025, 10:01 - Bo: Sloes.\n"
	s.upload("WhatsApp Chat with Bo.txt", chat, 0, "me", "Nobody")
	expect(t, s.importReport(), "under Options", "!--me", "!--date-order", "!--tz")
	expect(t, s.upload("chat.txt", chat, 0, "zone", "Mars/Olympus"), "time zone is not known")
	s.upload("WhatsApp Chat with Bo.txt", chat, 0, "me", "Ada", "zone", "Asia/Tokyo", "dateOrder", "dmy")
	expect(t, s.importReport(), "You are Ada", "Finished", "Left out: ")
	expect(t, s.page("/timeline?day=2025-02-01"), "Plums?", "01:00", "2 messages on 1 day")
	expect(t, s.page("/timeline?day=2025-01-02"), "!Plums?")
	expect(t, s.page("/search?q=plums&role=user"), "<mark>Plums</mark>")
}

func TestHealthDataIsRemovedAfterAPreview(t *testing.T) {
	t.Parallel()
	s := newDemo(t)
	expect(t, s.do("previewHealth", args{"metric": "steps", "to": "2001-01-01"}), "No health data meets")
	expect(t, s.do("previewHealth", args{"metric": "steps"}), "This destroys steps on")
	expect(t, s.page("/health"), "!Not measured")
	expect(t, s.do("forgetHealth", args{"metric": "steps"}), "!error")
	expect(t, s.page("/health"), "Not measured", "on average")
}
