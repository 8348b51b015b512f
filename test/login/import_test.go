package login_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mycelium/test/harness"
)

const graph = `{"type":"entity","name":"Marta","entityType":"person","observations":["Keeps bees"]}` + "\n"

const appleHealth = `<?xml version="1.0" encoding="UTF-8"?>
<HealthData locale="en_GB">
 <Record type="HKQuantityTypeIdentifierStepCount" sourceName="Phone" unit="count"
  startDate="2026-03-02 23:30:00 -0800" endDate="2026-03-02 23:40:00 -0800" value="4321"/>
</HealthData>`

const autoExport = `{"data":{"metrics":[{"name":"step_count","units":"count",
 "data":[{"date":"2026-03-04 23:30:00 -0800","qty":1234,"source":"Phone"}]}]}}`

func row(id, content string) string {
	return `{"id":"` + id + `","role":"user","content":"` + content + `","timestamp":"2026-03-01T10:00:00Z"}` + "\n"
}

// writeFiles writes a file of each kind of record, and returns their folder.
func writeFiles(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "Garden")
	for name, content := range map[string]string{
		"trees/quince.md": "# Quince\nIt flowers in May.", "trees/medlar.md": "# Medlar\nPick after frost.",
		"chat.jsonl": row("one", "Sow the beans") + row("two", "Net the currants"), "memory.jsonl": graph,
		"export.xml": appleHealth, "auto.json": autoExport,
	} {
		must(t, os.MkdirAll(filepath.Join(dir, "trees"), 0o700))
		harness.WriteFile(t, filepath.Join(dir, name), content)
	}
	return dir
}

func TestImportIsLikeALocalOne(t *testing.T) {
	p, dir, local := newPair(t).login(), writeFiles(t), harness.NewHome(t)
	same := func(args ...string) (remoteID string) {
		t.Helper()
		want := harness.Decode[map[string]any](t, local.Must(append([]string{"import", "--json"}, args...)...))
		got := harness.Decode[map[string]any](t, p.laptop.Must(append([]string{"import", "--json"}, args...)...))
		remoteID, _ = got["import"].(string)
		delete(want, "import")
		delete(got, "import")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("import %v:\n%s", args, diff)
		}
		return remoteID
	}
	same("--dry-run", dir)
	p.expectMessages(0)
	id := same(dir)
	p.expectMessages(2)
	has(t, p.laptop.Must("call", "getDocument", `{"path":"notes/Garden/trees/quince.md"}`), "flowers in May")
	has(t, p.laptop.Must("search", "bees"), "Marta")
	has(t, p.laptop.Must("call", "getHealthData", `{"from":"2026-03-01","to":"2026-03-06"}`), "4321", "1234")
	p.expectSealed("flowers in May", "Sow the beans")

	for _, home := range []*harness.Home{local, p.desktop} {
		home.Must("forget", "--matching", "Sow the beans", "--yes")
		home.Must("call", "forget", `{"type":"document","id":"notes/Garden/trees/medlar.md"}`)
	}
	same(filepath.Join(dir, "trees"), filepath.Join(dir, "chat.jsonl"))
	p.expectMessages(1)
	lacks(t, p.desktop.Must("search", "frost"), "Pick after")

	has(t, p.desktop.Must("imports"), id, "laptop")
	p.desktop.Must("imports", "undo", id, "--yes")
	lacks(t, p.desktop.Must("search", "bees"), "Marta")

	exported := filepath.Join(t.TempDir(), "export")
	local.Must("export", exported)
	has(t, p.fails("import", exported), "whole vault")
	p.goOffline()
	has(t, p.fails("import", dir), "does not answer")
}

func TestImportObeysScopeAndQuota(t *testing.T) {
	p, dir := newPair(t, "MYCELIUM_REMOTE_QUOTA=1MiB").login("--scope", "read"), writeFiles(t)
	has(t, p.fails("import", dir), "scope is read")
	p.login()
	harness.WriteFile(t, filepath.Join(dir, "long.md"), strings.Repeat("word ", 400_000))
	has(t, p.fails("import", dir), "MYCELIUM_REMOTE_QUOTA")
	p.expectMessages(0)
}

func TestWatchWaitsForTheServer(t *testing.T) {
	p, dir := newPair(t).login(), t.TempDir()
	chat := harness.WriteFile(t, filepath.Join(dir, "chat.jsonl"), row("one", "Sow the beans"))
	arrives := func(text string) {
		harness.Eventually(t, text, func() bool {
			return strings.Contains(p.desktop.Must("call", "getDailyMessages", `{"date":"2026-03-01"}`), text)
		})
	}
	p.goOffline()
	watcher := p.laptop.Start("import", "--watch", dir)
	harness.Eventually(t, "a complaint", func() bool { return strings.Contains(watcher.Log(), "does not answer") })
	p.reconnect()
	arrives("Sow the beans")
	harness.WriteFile(t, chat, row("one", "Sow the beans")+row("two", "Net the currants"))
	arrives("Net the currants")
	p.expectMessages(2)
}
