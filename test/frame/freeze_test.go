package frame

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"mycelium/test/harness"
)

// freeze fills a vault with something of every kind, and keeps it in dir.
func freeze(t *testing.T, dir string) {
	h := frozenHome(t)
	var messages []string
	for i := range 240 {
		const message = `{"id":"m%d","conversationId":"c%d","timestamp":%q,"content":` +
			`"The lighthouse keeper counted %[1]d gulls, and wrote tide%[1]d-a tide%[1]d-b tide%[1]d-c tide%[1]d-d."}`
		at := time.Date(2025, 1, 1, 0, 30*i, 0, 0, time.UTC)
		messages = append(messages, fmt.Sprintf(message, i, i/8, at.Format(time.RFC3339)))
	}
	var link string
	for _, call := range [][2]string{
		{"importMessages", `{"messages":[` + strings.Join(messages, ",") + `]}`},
		{"captureMessage",
			`{"id":"pinned","author":"Ada","source":"notes","content":"Quince jam from 東京, naïvely 🍐","metadata":{"a":[1]}}`},
		{"mark", `{"type":"message","id":"pinned","pinned":true}`},
		{"mark", `{"type":"message","id":"m3","sensitive":true}`},
		{"captureMessage", `{"id":"gone","content":"To be forgotten"}`},
		{"forget", `{"type":"message","id":"gone"}`},
		{"saveDocument", `{"path":"recipes/bread","content":"Rye."}`},
		{"saveDocument", `{"path":"recipes/bread","content":"Rye. And salt."}`},
		{"publishDocument", `{"path":"recipes/bread","slug":"bread"}`},
		{"remember", `{"kind":"fact","category":"food","key":"jam","value":"Plum"}`},
		{"remember", `{"kind":"fact","category":"food","key":"jam","value":"Quince"}`},
		{"remember", `{"kind":"entity","entityType":"person","name":"Ada","summary":"Makes jam","aliases":["A."]}`},
		{"link", `{"entity":"Ada","type":"document","id":"recipes/bread"}`},
		{"createTask", `{"content":"Water the fig","deadline":"2025-01-05","repeat":"weekly"}`},
		{"writeMindFileWhole", `{"filename":"model.md","content":"Likes gulls."}`},
		{"snapshotMindFile", `{"filename":"model.md"}`},
		{"captureMessage", `{"id":"wish","conversationId":"c1","content":"Always give me metric units."}`},
		{"captureMessage", `{"id":"long","conversationId":"c1","role":"assistant","content":"` +
			strings.Repeat("A fathom is about two metres. ", 200) + `A furlong is longer."}`},
		{"remember", `{"category":"style","key":"units","value":"Metric","sources":["[message:wish]"]}`},
		{"remember", `{"kind":"entity","name":"Ada","renameTo":"Ada Lark","summary":"Makes quince jam"}`},
		{"mark", `{"type":"conversation","id":"c4","sensitive":true}`},
		{"forget", `{"type":"conversation","id":"c5"}`},
		{"saveDocument", `{"path":"letter","title":"A letter","content":"Dear keeper"}`},
		{"publishDocument", `{"path":"letter","visibility":"link"}`},
	} {
		link = h.Must("call", call[0], call[1])
	}
	importFiles(t, h)
	h.Must("enrich")
	daemon := h.Start("serve")
	upload := post(t, daemon.URL("REST API")+"/api/v1/upload?filename=jar.bin&asMessage=1", "\x00\x01 lid")
	post(t, daemon.URL("REST API")+"/do/renameTopic", `{"level":"realm","id":1,"name":"Seabirds"}`)
	daemon.Stop()
	h.Must("token", "create", "narrow", "--read-only", "--only", "source:notes")
	values := map[string]string{
		"token":      strings.TrimSpace(h.Must("token", "create", "frozen")),
		"link":       regexp.MustCompile(`/s/[\w?=.-]*\w`).FindString(link),
		"attachment": regexp.MustCompile(`"attachmentId":"([^"]+)`).FindStringSubmatch(upload)[1],
	}
	h.Must("enrich")
	h.Must("export", "export")

	check(t, os.CopyFS(filepath.Join(dir, "export"), os.DirFS(filepath.Join(h.Dir, "export"))))
	check(t, os.Mkdir(filepath.Join(dir, "data"), 0o755))
	for _, name := range []string{"mycelium.db", "auth.db"} {
		sealed, err := os.ReadFile(filepath.Join(h.Data, name))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(dir, "data", name), sealed, 0o644))
	}
	for name, value := range values {
		check(t, os.WriteFile(filepath.Join(dir, name+".txt"), []byte(value), 0o644))
	}
}

// importFiles leaves imports that can be undone, one that was corrected, and one that was undone.
func importFiles(t *testing.T, h *harness.Home) {
	const chat = "WhatsApp Chat with Bo.txt"
	check(t, os.Mkdir(filepath.Join(h.Dir, "garden"), 0o700))
	for name, text := range map[string]string{
		"health.json": `{"data":{"metrics":[{"name":"step_count","units":"count",` +
			`"data":[{"date":"2025-01-02 00:00:00 +0000","qty":9000}]}]}}`,
		chat:               "13/01/2025, 10:00 - Ada: Sloes?\n13/01/2025, 10:01 - Bo: Damsons.\n",
		"garden/fig.md":    "---\naliases: [Ficus]\n---\nIt grows by the [[shed]]. #trees\n",
		"garden/shed.md":   "The shed leaks.\n",
		"by-mistake.jsonl": `{"role":"user","content":"Not mine","timestamp":"2025-01-03T10:00:00Z"}`,
	} {
		check(t, os.WriteFile(filepath.Join(h.Dir, name), []byte(text), 0o600))
	}
	h.Must("import", "health.json", chat, "garden")
	h.Must("import", chat, "--me", "Ada", "--tz", "Asia/Tokyo")
	h.Must("import", "by-mistake.jsonl")
	h.Must("imports", "undo", latestImport(t, h), "--yes")
}

func latestImport(t *testing.T, h *harness.Home) string {
	var imports []struct{ ID string }
	check(t, json.Unmarshal([]byte(h.Must("imports", "--json")), &imports))
	return imports[0].ID
}

func post(t *testing.T, url, body string) string {
	response, err := http.Post(url, "", strings.NewReader(body)) //nolint:noctx // the daemon ends with the test
	check(t, err)
	reply, err := io.ReadAll(response.Body)
	check(t, errors.Join(err, response.Body.Close()))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", response.Status, reply)
	}
	return string(reply)
}
