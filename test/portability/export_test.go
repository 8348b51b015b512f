package portability_test

import (
	"archive/zip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

// stock gives a home one item of each kind, whose text holds word.
func stock(h *harness.Home, word string) (refs []memory.Ref) {
	inVault(h, harness.Key, func(v *vault.Vault) {
		a, _, err := v.Upload(h.T.Context(), memory.Owner, "jar.txt", "text/plain",
			strings.NewReader(word+" upload"), true)
		check(h.T, err)
		check(h.T, v.Write(h.T.Context(), memory.Owner, func(w *vault.Writer) error {
			m := memory.Message{
				ID: "m1", Role: "user", Author: "Ada", Source: "mcp", Conversation: "c", Time: w.Now,
				Content: word + " message", Metadata: `{"a":1}`,
			}
			_, err := w.AddMessages([]memory.Message{m})
			check(h.T, err)
			_, err = w.SaveDocument(memory.Document{Path: "notes/jam", Content: word + " draft"})
			check(h.T, err)
			document, err := w.SaveDocument(memory.Document{Path: "notes/jam", Content: word + " document"})
			check(h.T, err)
			fact, _, _ := w.SaveFact("food", "jam", word+" fact", "stated")
			entity, _, err := w.SaveEntity("person", "Ada", word+" entity", nil)
			check(h.T, err)
			w.Link(entity, document)
			w.SaveTask(memory.Task{
				ID: "t1", Content: word + " task", Status: memory.Pending, Priority: 3, Created: w.Now,
			})
			check(h.T, w.WriteMindFile("model.md", word+" mind"))
			w.Snapshot("model.md")
			w.SaveHealthDay(memory.HealthDay{Date: "2025-01-02", Values: map[memory.Metric]float64{memory.Steps: 9000}})
			refs = []memory.Ref{
				a.Ref(), m.Ref(), w.Ref(document), w.Ref(fact), w.Ref(entity), {Kind: memory.KindTask, ID: "t1"},
				{Kind: memory.KindMindFile, ID: "model.md"},
			}
			return nil
		}))
	})
	return refs
}

func TestAnExportIsOpenAndPrivate(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t, "MYCELIUM_TZ=Asia/Tokyo")
	fails(t, h.Run("", "export", "out"), "there is no vault")
	stock(h, "quince")
	h.Must("call", "listTasks")
	has(t, h.Must("export", "out"), "2 messages", "not encrypted")
	dir := filepath.Join(h.Dir, "out")
	files := tree(t, dir)
	has(t, files["messages.jsonl"],
		`{"id":"m1","role":"user","author":"Ada","source":"mcp","conversationId":"c","timestamp":"2025-03-01T`,
		`Z","content":"quince message","pinned":false,"sensitive":false,"metadata":{"a":1}}`)
	has(t, files["access-log.jsonl"], "listTasks")
	for name, want := range map[string]string{
		"documents/notes/jam.md": "quince document", "revisions/notes/jam.md/1.txt": "quince draft",
		"mind/model.md":       "quince mind",
		"attachments/jar.txt": "quince upload", "health.csv": "date,steps\n2025-01-02,9000\n",
	} {
		if files[name] != want {
			t.Errorf("%s holds %q, want %q", name, files[name], want)
		}
	}
	for _, name := range append(slices.Collect(maps.Keys(files)), ".") {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 &&
			runtime.GOOS != "windows" {
			t.Errorf("%s is open to other users (%v)", name, err)
		}
	}
	fails(t, h.Run("", "export", "out"), "is not empty")
	fails(t, h.Run("", "export", "out/health.csv"), "cannot write the export")
	if !maps.Equal(files, tree(t, dir)) {
		t.Error("a refused export changed the folder")
	}
}

// No tool stores such paths, so they are put in by SQL.
func TestAnExportStaysInItsFolder(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Must("init")
	outside := t.TempDir()
	paths := []string{
		"../../../escape", filepath.Join(outside, "absolute"), "a/../../../../b", "..", "../messages.jsonl", "Case",
		"case", "CASE/x", "case.md", strings.Repeat("d/", 127) + "x",
	}
	withSQL(t, database(h), harness.Key, func(c *sqlite3.Conn) {
		for i, path := range paths {
			check(t, c.Exec(fmt.Sprintf("INSERT INTO documents VALUES (NULL, '%s', 1, 1, 1, 0, 0, '', '', '', "+
				"'', 'text %d')", path, i)))
		}
	})
	h.Must("export", filepath.Join(outside, "a", "b", "c"))
	texts, folded := map[string]bool{}, map[string]bool{}
	for name, content := range tree(t, outside) {
		if !strings.HasPrefix(name, "a/b/c/") || strings.HasPrefix(content, "text ") != strings.HasPrefix(name,
			"a/b/c/documents/") || folded[strings.ToLower(name)] {
			t.Errorf("%s is out of place, or differs from another only in case", name)
		}
		texts[content], folded[strings.ToLower(name)] = true, true
	}
	for i, path := range paths {
		if !texts[fmt.Sprint("text ", i)] {
			t.Errorf("%s was lost", path)
		}
	}
}

func TestWhatWasForgottenStaysSoThroughExports(t *testing.T) {
	t.Parallel()
	first, second, third := harness.NewHome(t), harness.NewHome(t), harness.NewHome(t)
	refs := stock(first, "quince")
	old := exported(first)
	inVault(first, harness.Key, func(v *vault.Vault) {
		for _, ref := range refs {
			_, err := v.Forget(t.Context(), memory.Owner, vault.Named(ref))
			check(t, err)
		}
	})
	imported(second, "", exported(first))
	imported(third, "", exported(second))
	stock(first, "medlar") // at the same paths and keys
	for _, h := range []*harness.Home{first, third} {
		if report := imported(h, "", old); changes(report) > 0 || report.Documents.Forgotten != 1 {
			t.Errorf("the old export gives %+v", report)
		}
		lacks(t, allText(t, exported(h)), "quince")
	}
	fresh := harness.NewHome(t)
	imported(fresh, "", exported(first))
	has(t, allText(t, exported(fresh)), "medlar document", "medlar fact", "medlar entity", "medlar mind")
}

func TestAnImportIntoAVaultInUseKeepsBothVersions(t *testing.T) {
	t.Parallel()
	older, newer := harness.NewHome(t), harness.NewHome(t)
	stock(older, "quince")
	client := newer.Stdio()
	client.Call("saveDocument", args{"path": "notes/jam", "content": "medlar document"})
	client.Call("mark", args{"type": "document", "id": "notes/jam", "sensitive": true})
	client.Call("captureMessage", args{"id": "m1", "content": "quince message"})
	client.Call("mark", args{"type": "message", "id": "m1", "pinned": true})
	client.Call("remember", args{"category": "Food", "key": "jam", "value": "medlar fact"})
	client.Call("remember", args{"kind": "entity", "name": "ada", "summary": "medlar entity"})
	client.Call("writeMindFileWhole", args{"filename": "model.md", "content": "medlar mind"})
	exports := map[*harness.Home]string{older: exported(newer), newer: exported(older)}
	for h, export := range exports {
		before := contentsOf(h, harness.Key)
		rehearsed := imported(h, "", "--dry-run", export)
		before.areIn(h, harness.Key, "a dry run")
		report := imported(h, "", export)
		for _, tally := range []memory.Tally{report.Documents, report.Facts, report.Entities, report.MindFiles,
			rehearsed.Documents, rehearsed.Facts} {
			if tally.Updated != 1 {
				t.Errorf("want one of each kind updated:\n%+v\n%+v", report, rehearsed)
			}
		}
		merged := contentsOf(h, harness.Key)
		imported(h, "", export)
		merged.areIn(h, harness.Key, "a repeat")
		h.Must("check")

		has(t, fmt.Sprint(merged["documents"]), "| 0 | 1 |  |  |  |  | medlar document")
		has(t, fmt.Sprint(merged["messages"]), "| 1 | 0 |")
		has(t, fmt.Sprint(merged["revisions"]), "quince document")
		has(t, fmt.Sprint(merged["facts"], merged["entities"]), "medlar fact", "quince entity", "medlar entity")
		has(t, fmt.Sprint(merged["fact_history"]), "quince fact")
		has(t, merged["mind_files"][0], "model.md", "medlar mind")
		has(t, fmt.Sprint(merged["mind_files"][1:]), "quince mind")
		if len(merged["entities"]) != 1 || len(merged["links"]) != 1 {
			t.Errorf("want one entity with its link: %v %v", merged["entities"], merged["links"])
		}
	}
}

func TestADamagedExportGivesWhatItCanAndSaysWhere(t *testing.T) {
	t.Parallel()
	source, h := harness.NewHome(t), harness.NewHome(t)
	stock(source, "quince")
	sound, damaged := exported(source), exported(source)
	messages := read(t, damaged, "messages.jsonl")
	write(t, filepath.Join(damaged, "messages.jsonl"), messages[:len(messages)-20])
	write(t, filepath.Join(damaged, "tasks.jsonl"), "")
	write(t, filepath.Join(damaged, "revisions/notes/jam.md/1.txt"), "quince")
	check(t, os.Remove(filepath.Join(damaged, "attachments/jar.txt")))
	write(t, filepath.Join(source.Dir, "secret"), "not for the vault")
	outside, err := filepath.Rel(damaged, filepath.Join(source.Dir, "secret"))
	check(t, err)
	_ = os.Symlink(outside, filepath.Join(damaged, "mind", "link")) // where it fails, the file is merely missing
	write(t, filepath.Join(damaged, "mind.jsonl"), read(t, damaged, "mind.jsonl")+
		fmt.Sprintf(
			"{\"name\":\"a\",\"file\":%q,\"updated\":1}\n{\"name\":\"b\",\"file\":\"mind/link\",\"updated\":1}\n",
			filepath.ToSlash(outside)))

	r := h.Run("", "import", damaged)
	fails(t, r, "messages.jsonl line 2", "tasks.jsonl holds 0 of the 1", "documents.jsonl line 1", "revision 1",
		"attachments.jsonl line 1", "is missing",
		"mind.jsonl line 3", "mind.jsonl line 4", "Facts: 1 new")
	lacks(t, r.Stdout+r.Stderr, "quince", "notes/jam")
	imported(h, "", filepath.Join(sound, "mycelium-export.json"))
	contentsOf(source, harness.Key).areIn(h, harness.Key, "importing the sound copy")

	write(t, filepath.Join(sound, "mycelium-export.json"), `{"myceliumExport":1}`)
	fails(t, h.Run("", "import", sound), "never finished")
	write(t, filepath.Join(sound, "mycelium-export.json"), `{"myceliumExport":999,"records":"changed"}`)
	fails(t, h.Run("", "import", sound), "newer Mycelium")
}

func TestAFileRejoinsAMessageThatCameLater(t *testing.T) {
	t.Parallel()
	source, h := harness.NewHome(t), harness.NewHome(t)
	stock(source, "quince")
	damaged := exported(source)
	remove(t, damaged, "messages.jsonl")
	fails(t, h.Run("", "import", damaged), "messages.jsonl is missing", "Attachments: 1 new")
	imported(h, "", exported(source))
	contentsOf(source, harness.Key).areIn(h, harness.Key, "importing the sound copy")
}

func TestAVaultIsNeverImportedAsLooseFiles(t *testing.T) {
	t.Parallel()
	source, h := harness.NewHome(t), harness.NewHome(t)
	stock(source, "quince")
	export := exported(source)
	file, err := os.Create(filepath.Join(h.Dir, "export.zip"))
	check(t, err)
	archive := zip.NewWriter(file)
	check(t, archive.AddFS(os.DirFS(filepath.Dir(export))))
	check(t, archive.Close())
	check(t, file.Close())
	fails(t, h.Run("", "import", "export.zip"), "unzip it")
	fails(t, h.Run("", "import", filepath.Dir(export)), export+" is a whole vault")
	fails(t, h.Run("", "import", source.Data), "`mycelium restore`")
	lacks(t, fmt.Sprint(contentsOf(h, harness.Key)), "quince")
}

func TestAKilledImportFinishesWhenRunAgain(t *testing.T) {
	t.Parallel()
	source, h := harness.NewHome(t), harness.NewHome(t)
	stock(source, "quince")
	inVault(source, harness.Key, func(v *vault.Vault) {
		for i := range 40 { // each is a transaction of the import
			_, _, err := v.Upload(t.Context(), memory.Owner, fmt.Sprint(i), "", strings.NewReader("bytes"), true)
			check(t, err)
		}
	})
	export := exported(source)
	h.Must("init")
	cmd := h.Command("import", export)
	inVault(h, harness.Key, func(v *vault.Vault) {
		check(t, cmd.Start())
		for stored, deadline := 0, time.Now().Add(time.Minute); stored == 0 &&
			time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			check(t, v.Read(t.Context(), memory.Owner, func(r *vault.Reader) error {
				stored = r.Count(memory.KindAttachment)
				return nil
			}))
		}
		_ = cmd.Process.Kill() // on a fast disk it may have ended
		_ = cmd.Wait()
	})
	t.Logf("left to do after the kill: %d", changes(imported(h, "", export)))
	contentsOf(source, harness.Key).areIn(h, harness.Key, "a kill and a second run")
}

func TestADamagedVaultExportsWhatCanBeRead(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	stock(h, "quince")
	var page, pages int
	withSQL(t, database(h), harness.Key, func(c *sqlite3.Conn) {
		_, err := fmt.Sscanf(query(t, c, "SELECT rootpage, page_count FROM sqlite_schema, pragma_page_count "+
			"WHERE name = 'documents'")[0], "%d | %d", &page, &pages)
		check(t, err)
	})
	data := []byte(read(t, database(h)))
	data[len(data)-(pages-page)*4096-100]++
	write(t, database(h), string(data))

	fails(t, h.Run("", "backup", "vault.backup"), "damaged")
	fails(t, h.Run(otherKey, "key", "rotate"), "damaged")
	fails(t, h.Run("", "export", "out"), "holds only what could be read")
	fresh := harness.NewHome(t)
	fails(t, fresh.Run("", "import", filepath.Join(h.Dir, "out")), "never finished")
	has(t, fmt.Sprint(contentsOf(fresh, harness.Key)), "quince message", "quince fact", "quince task", "quince upload")
	lacks(t, fmt.Sprint(slices.Collect(maps.Keys(tree(t, h.Dir)))), ".backup", ".partial")
}

func TestHistoryInTheLastBatchComesBack(t *testing.T) {
	t.Parallel()
	source, h := harness.NewHome(t), harness.NewHome(t)
	call(source, "saveDocument", args{"path": "jam", "content": "quince"})
	call(source, "saveDocument", args{"path": "jam", "content": "medlar"})
	imported(h, "", exported(source))
	contentsOf(source, harness.Key).areIn(h, harness.Key, "export and import")
}
