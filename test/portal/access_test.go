package portal_test

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"mycelium/internal/bridge"
	"mycelium/internal/memory"
	"mycelium/test/harness"
)

func TestAClientsGrantIsEditedAndHoldsAtOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const page = "/client?id=editor"
	s.Must("clients", "set", "editor", "--new")
	for _, source := range []string{"work", "home, old"} {
		s.call("captureMessage", args{"content": "quince at " + source, "source": source, "conversationId": source})
	}
	editor := s.With("MYCELIUM_CLIENT=editor").Stdio()
	search := func() string { return editor.Call("searchMindscape", args{"query": "quince"}) }
	expect(t, search(), "at work", "at home")

	save := s.form(page, "setGrant")
	expect(t, save(args{"onlyFolders": "~/notes"}), "error")
	expect(t, save(args{"exceptSources": []string{"home, old"}, "exceptFolders": "dairy"}), "!error",
		"the folder “dairy”")
	expect(t, search(), "at work", "!at home")
	refusal, _ := editor.Try("createTask", args{"content": "Write"})
	expect(t, refusal, "only read")
	expect(t, save(args{"writes": true, "sensitive": true}), "stale")
	expect(t, search(), "!at home")

	harness.Check(t, editor.Session.Close())
	s.With("MYCELIUM_CLIENT=editor").Must("call", "listTasks")
	expect(t, s.page(page), "except the source “home, old”", `value="home, old" checked`, "reach: 1 conversation.")
	expect(t, s.page("/access"), "Never gets anything sensitive", "Search memory")
}

func (s *site) bridgeFolder() *bridge.Folder {
	folder := bridge.NewFolder(filepath.Join(s.Data, "bridge"), 1<<20)
	harness.Check(s.T, folder.Queue.Prepare())
	return folder
}

func TestQuestionsArePagedAndDeclined(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	expect(t, s.page("/bridge"), "mycelium bridge url", "!rotate")
	queue, last := s.bridgeFolder().Queue, ""
	for i := range 21 {
		id, err := queue.Ask(fmt.Sprintf("Question %d?", i), false)
		harness.Check(t, err)
		last = id
	}
	expect(t, s.page("/bridge"), "Question 19?", "!Question 20?", "?questions=2")
	expect(t, s.page("/bridge?questions=2"), "Question 20?", "!Question 19?")
	expect(t, s.do("decline", args{"id": last, "answer": "half an answer"}), "!error")
	answer, _ := queue.AnswerTo(last)
	expect(t, answer.Failure, "declined", "!half")
	expect(t, s.do("answer", args{"id": last, "answer": "Yes."}), "already answered")
}

func TestDeletingMediaTakesItsNoteToo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	store := s.bridgeFolder().Media
	for _, name := range []string{"noted.txt", "unnoted.txt"} {
		file, err := store.Save(t.Context(), name, "text/plain", base64.StdEncoding.AppendEncode(nil, []byte(name)))
		harness.Check(t, err)
		if name == "noted.txt" {
			s.call("importMessages", args{"messages": []args{
				{"id": bridge.MediaID(file), "source": memory.SourceMuse, "content": "A file arrived"},
			}})
			expect(t, s.page("/timeline"), "A file arrived")
		}
	}
	for _, m := range regexp.MustCompile(`value="(muse-media[^"]+)"`).FindAllStringSubmatch(s.page("/bridge"), -1) {
		expect(t, s.do("deleteMedia", args{"id": m[1]}), "!error")
	}
	expect(t, s.page("/bridge")+s.page("/timeline"), "!noted.txt", "!A file arrived")
	s.call("captureMessage", args{"id": "other", "content": "Not a file"})
	expect(t, s.do("deleteMedia", args{"id": "other"}), "error")
}
