package frame

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// freeze fills a vault with something of every kind, and keeps it in dir.
func freeze(t *testing.T, dir string) {
	h := frozenHome(t)
	var messages []string
	for i := range 240 {
		messages = append(messages,
			fmt.Sprintf(
				`{"id":"m%d","conversationId":"c%d","timestamp":%q,"content":"The lighthouse keeper counted %[1]d gulls, and wrote tide%[1]d-a tide%[1]d-b tide%[1]d-c tide%[1]d-d."}`,
				i, i/8, time.Date(2025, 1, 1, 0, 30*i, 0, 0, time.UTC).Format(time.RFC3339)))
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
		{"saveDocument", `{"path":"letter","title":"A letter","content":"Dear keeper"}`},
		{"publishDocument", `{"path":"letter","visibility":"link"}`},
	} {
		link = h.Must("call", call[0], call[1])
	}
	health := `{"data":{"metrics":[{"name":"step_count","units":"count","data":[{"date":"2025-01-02 00:00:00 +0000","qty":9000}]}]}}`
	check(t, os.WriteFile(filepath.Join(h.Dir, "health.json"), []byte(health), 0o600))
	h.Must("import", "health.json")
	daemon := h.Start("serve")
	response, err := http.Post(daemon.URL("REST API")+"/api/v1/upload?filename=jar.bin&asMessage=1", "", strings.NewReader("\x00\x01 lid")) //nolint:noctx // the daemon ends with the test
	check(t, err)
	upload, err := io.ReadAll(response.Body)
	check(t, err)
	check(t, response.Body.Close())
	daemon.Stop()
	values := map[string]string{
		"token":      strings.TrimSpace(h.Must("token", "create", "frozen")),
		"link":       regexp.MustCompile(`/s/[\w?=.-]*\w`).FindString(link),
		"attachment": regexp.MustCompile(`"attachmentId":"([^"]+)`).FindStringSubmatch(string(upload))[1],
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
