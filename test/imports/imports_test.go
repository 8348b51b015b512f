package imports

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/test/harness"
)

func TestChangedNotesBecomeRevisions(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	const path = "notes/Studio/Kiln.md"
	save := func(text string, age time.Duration) {
		if at := time.Now().Add(-age); os.Chtimes(write(home, "Studio/Kiln.md", text), at, at) != nil {
			t.Fatal("cannot date the note")
		}
	}
	save("cone six, see [[Glazes]]", 3*time.Hour)
	equal(t, "first", imported(home, "Studio").Documents, memory.Tally{New: 1})
	save("cone ten", 2*time.Hour)
	equal(t, "dry run", imported(home, "--dry-run", "Studio").Documents, memory.Tally{Updated: 1})
	equal(t, "changed", imported(home, "Studio").Documents, memory.Tally{Updated: 1})
	client := home.Stdio()
	has(t, client.Call("getItem", args{"type": "document", "id": path, "revision": 1}), "cone six, see [[Glazes]]")

	save("cone six, see [[Glazes]]", time.Hour)
	equal(t, "changed back", imported(home, "Studio").Documents, memory.Tally{Updated: 1})
	client.Call("saveDocument", args{"path": path, "content": "the assistant's edit"})
	equal(t, "edited in the vault", imported(home, "Studio").Documents, memory.Tally{Duplicate: 1})
	client.Call("forget", args{"type": "document", "id": path})
	equal(t, "forgotten", imported(home, "Studio").Documents, memory.Tally{Forgotten: 1})
}

func TestANoteIsKnownWhicheverOfItsFoldersIsNamed(t *testing.T) {
	t.Parallel()
	for _, first := range []struct{ folder, prefix string }{{"Notes", "notes/Notes/Work/"},
		{"Notes/Work", "notes/Work/"}} {
		home := harness.NewHome(t)
		write(home, "Notes/Work/kept.md", "cone six")
		write(home, "Notes/Work/secret.md", "dodo")
		imported(home, first.folder)
		home.Stdio().Call("forget", args{"type": "document", "id": first.prefix + "secret.md"})
		for _, again := range [][]string{{"Notes"}, {"Notes/Work"}, {"--dry-run", "Notes"},
			{"Notes/Work/kept.md", "Notes/Work/secret.md"}} {
			equal(t, fmt.Sprint(first.folder, " and then ", again), imported(home, again...).Documents,
				memory.Tally{Duplicate: 1, Forgotten: 1})
		}
		write(home, "Notes/Work/kept.md", "cone ten")
		equal(t, "the changed file alone", imported(home, "Notes/Work/kept.md").Documents, memory.Tally{Updated: 1})
		has(t, home.Stdio().Call("getItem", args{"type": "document", "id": first.prefix + "kept.md"}), "cone ten")
	}
}

func TestNamesakeNotesStayApart(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for _, name := range []string{"Diary/2024/May/1.md", "Diary/2025/May/1.md", "a/Work/To/do.md", "b/Work/To/do.md",
		"docs/docs/x.md", "docs/docs/docs/x.md"} {
		write(home, name, "in "+name)
	}
	imported(home, "Diary/2025/May")
	equal(t, "another May", imported(home, "Diary").Documents, memory.Tally{New: 1, Duplicate: 1})
	equal(t, "another Work", imported(home, "a/Work", "b/Work/To").Documents, memory.Tally{New: 2})
	equal(t, "a folder in its namesake", imported(home, "docs/docs").Documents, memory.Tally{New: 2})
}

func TestEntitiesMergeAndStayForgotten(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	client := home.Stdio()
	client.Call("remember", args{"kind": "entity", "name": "Ana", "summary": "My sister"})
	file := write(home, "memory.json",
		`{"type":"entity","name":"Ana","entityType":"person","observations":["Throws pots"]}
{"type":"entity","name":"Kiln_Co","entityType":"company","observations":["Sells clay"]}`)
	equal(t, "first", imported(home, file).Entities, memory.Tally{New: 1, Updated: 1})
	has(t, client.Call("getItem", args{"type": "entity", "id": "Ana"}), "My sister", "Throws pots")
	client.Call("forget", args{"type": "entity", "id": "Kiln Co"})
	equal(t, "again", imported(home, file).Entities, memory.Tally{Duplicate: 1, Forgotten: 1})
}

func TestFlagsAndFailures(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	chat := write(home, "chat.txt", "01/02/25, 12:00 - Ana: the kiln is hot\n")
	result := home.Run("", "import", chat)
	equal(t, "ambiguous", result.Status, 1)
	has(t, result.Stderr, "line 1", "--date-order")
	for _, wrong := range []string{"--date-order=dym", "--tz=Mars/Olympus"} {
		equal(t, wrong, home.Run("", "import", wrong, chat).Status, 2)
	}
	has(t, home.Must("import", "--date-order", "dmy", "--tz", "Asia/Tokyo", chat), "read as Asia/Tokyo", "1 new")
	has(t, home.Must("search", "kiln"), "2025-02-01 03:00 Ana (whatsapp, another person)")

	result = home.Run("", "import", write(home, "cut.jsonl", `{"time":"2025-01-01","text":"whole"}`+"\n"+`{"time":"20`))
	equal(t, "truncated", result.Status, 1)
	has(t, result.Stdout, "1 new", "line 2 is cut short")
}

func transcriptLine(id int, text string) string {
	return fmt.Sprintf(`{"type":"user","uuid":"%d","sessionId":"s","timestamp":"2025-01-01T00:00:00Z",`+
		`"message":{"role":"user","content":%q}}`+"\n", id, text)
}

func TestHookCapturesATranscriptEvenIfEmpty(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.Must("status") // the first run says that it made the vault
	for _, content := range []string{"", `{"type":"something-new"}`, transcriptLine(1, "glaze recipe") +
		`{"type":"assis`} {
		result := home.Run(fmt.Sprintf(`{"hook_event_name":"Stop","transcript_path":%q}`,
			write(home, "s.jsonl", content)), "hook", "claude-code")
		equal(t, "hook", result, harness.Result{})
	}
	has(t, home.Must("search", "glaze"), "glaze recipe")
}

func TestWatch(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	write(home, "w/s.jsonl", transcriptLine(1, "first words")+transcriptLine(2, "second words")[:40])
	note := write(home, "w/a.md", "porcelain")
	watcher := home.Start("import", "--watch", "w")
	eventually(t, "the first round", func() bool { return strings.Contains(watcher.Log(), "Watching") })
	write(home, "w/s.jsonl", transcriptLine(1, "first words")+transcriptLine(2, "second words"))
	write(home, "w/new/b.md", "stoneware")
	if err := os.Remove(note); err != nil {
		t.Fatal(err)
	}
	client := home.Stdio()
	for _, text := range []string{"second words", "stoneware"} {
		eventually(t, text, func() bool {
			return strings.Contains(client.Call("searchMindscape", args{"query": text}),
				": "+text)
		})
	}
	found := func() bool {
		return strings.Contains(client.Call("searchMindscape", args{"query": "porcelain"}), ": porcelain")
	}
	eventually(t, "the deleted note to leave", func() bool { return !found() })
	harness.Lacks(t, client.Call("listDocuments", args{}), "a.md")
	has(t, client.Call("getItem", args{"type": "document", "id": "notes/w/a.md"}), "porcelain")
	write(home, "w/a.md", "porcelain")
	eventually(t, "the note to return", found)
	equal(t, "records", len(importsOf(home)), 1)
	equal(t, "status", watcher.Stop(), 0)
	has(t, home.Must("check"), "OK")
}

func TestKilledImportFinishesWhenRunAgain(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("imports several full batches")
	}
	const total = 25_000
	home := harness.NewHome(t)
	var rows strings.Builder
	rows.WriteString("timestamp,content\n")
	for i := range total {
		fmt.Fprintf(&rows, "%d,pot number%d\n", 1735689600+i, i%100)
	}
	file, client := write(home, "a.csv", rows.String()), home.Stdio()
	importer := home.Command("import", file)
	if err := importer.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the first batch", func() bool {
		return strings.Contains(client.Call("searchMindscape", args{"query": "number7"}), "pot number7")
	})
	_, _ = importer.Process.Kill(), importer.Wait() // on a stalled machine it may have ended
	client.Call("captureMessage", args{"content": "in between"})

	rest := imported(home, file).Messages
	if t.Logf("the second run stored %d", rest.New); rest.Duplicate == 0 || rest.New+rest.Duplicate != total {
		t.Errorf("got %+v", rest)
	}
	has(t, home.Must("status"), "25,001")
	has(t, home.Must("check"), "OK")
}

func TestAnImportIsListedAndUndone(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	chat := write(home, "WhatsApp Chat with Ilse.txt",
		"21/02/2025, 09:12 - Ilse: glaze?\n21/02/2025, 09:14 - Tom: yes\n")
	id := imported(home, "--me", "Tom", chat).Import
	has(t, home.Must("imports"), id, "--me Tom", "Messages: 2 new")
	has(t, home.Must("imports", "undo", id), "Would remove 2 messages", "Nothing was changed")
	equal(t, "imports", len(importsOf(home)), 1)
	has(t, home.Must("imports", "undo", id, "--yes"), "Removed 2 messages")
	equal(t, "messages", len(exportOf(t, home).messages), 0)
	equal(t, "imported again", imported(home, chat).Messages.New, 2)
}

func TestARestoreKnowsNotesThatWereRenamedSince(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	dir, backup := filepath.Dir(write(home, "Garden/a.md", "I owe Perrin")), filepath.Join(t.TempDir(), "backup")
	write(home, "Garden/b.md", "the dose is doubled")
	imported(home, dir)
	home.Must("backup", backup)
	for _, name := range []string{"a.md", "b.md"} {
		harness.Check(t, os.Rename(filepath.Join(dir, name), filepath.Join(dir, "new-"+name)))
	}
	imported(home, dir)
	home.Must("forget", "--matching", "Perrin", "--yes")
	home.Must("mark", "--sensitive", "--matching", "dose", "--yes")
	home.Must("restore", backup)
	documents := exportOf(t, home).documents
	if len(documents) != 1 || !documents[0].Sensitive {
		t.Errorf("got %+v, want only the sensitive note", documents)
	}
}
