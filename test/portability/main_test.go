// Package portability_test tests the ways out of a vault and back in: export,
// backup, key rotation, and the import of a V1 vault.
package portability_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
	"mycelium/test/harness"
)

var (
	check      = harness.Check
	has        = harness.Has
	lacks      = harness.Lacks
	write      = harness.WriteFile
	read       = harness.ReadFile
	eventually = harness.Eventually
)

type args = harness.Args

var otherKey = strings.Repeat("c3", 32)

func TestMain(m *testing.M) {
	if step := os.Getenv(dieAtVariable); step != "" {
		dieAt(step, os.Args[1:])
	}
	harness.Main(m)
}

// fails checks that a run ended with status 1, and said all of parts.
func fails(t testing.TB, r harness.Result, parts ...string) {
	t.Helper()
	if r.Status != 1 {
		t.Errorf("exit %d, want 1:\n%s%s", r.Status, r.Stdout, r.Stderr)
	}
	has(t, r.Stdout+r.Stderr, parts...)
}

func succeeds(t testing.TB, r harness.Result) string {
	t.Helper()
	if r.Status != 0 {
		t.Fatalf("exit %d:\n%s%s", r.Status, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

func call(h *harness.Home, tool string, a args) string {
	h.T.Helper()
	text, err := json.Marshal(a)
	check(h.T, err)
	return h.Must("call", tool, string(text))
}

func imported(h *harness.Home, stdin string, arguments ...string) sink.Report {
	h.T.Helper()
	return harness.Decode[sink.Report](h.T,
		succeeds(h.T, h.Run(stdin, append([]string{"import", "--json"}, arguments...)...)))
}

// changes counts the items that an import added or changed.
func changes(r sink.Report) (n int) {
	for _, t := range []memory.Tally{r.Messages, r.Documents, r.Facts, r.Entities, r.Links, r.Tasks, r.MindFiles,
		r.Attachments, r.HealthDays} {
		n += t.New + t.Updated
	}
	return n
}

func exported(h *harness.Home) string {
	h.T.Helper()
	dir := filepath.Join(h.T.TempDir(), "export")
	h.Must("export", dir)
	return dir
}

func database(h *harness.Home) string { return filepath.Join(h.Data, "mycelium.db") }

func sealKeys(t testing.TB, hex string) sealedfs.Keys {
	key, err := keys.Parse(hex)
	check(t, err)
	return sealedfs.Keys{Master: key, System: key.System()}
}

// inVault opens the home's vault in this process, with a clock that ticks at each look.
func inVault(h *harness.Home, key string, use func(*vault.Vault)) {
	h.T.Helper()
	clock := make(chan time.Time, 1)
	clock <- time.Date(2025, 3, 1, 9, 0, 0, 0, time.UTC)
	v, err := vault.Open(h.T.Context(), database(h), vault.Options{Keys: sealKeys(h.T, key), Now: func() time.Time {
		now := (<-clock).Add(97*time.Minute + 7*time.Millisecond)
		clock <- now
		return now
	}})
	check(h.T, err)
	defer func() { check(h.T, v.Close()) }()
	use(v)
}

// keyInFile returns a home whose key, still the harness's, is in a file.
func keyInFile(t testing.TB) *harness.Home {
	h := harness.NewHome(t, "USER_MASTER_KEY=", "MYCELIUM_KEY_SOURCE=file")
	file := filepath.Join(h.Dir, "recovery.key")
	write(t, file, harness.Key)
	return h.With("MYCELIUM_KEY_FILE=" + file)
}

// tree returns the content of every file under dir.
func tree(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = read(t, dir, name)
		}
		return err
	}))
	return files
}

func allText(t testing.TB, dir string) string {
	var all strings.Builder
	for name, content := range tree(t, dir) {
		all.WriteString(name + "\n" + content + "\n")
	}
	return all.String()
}
