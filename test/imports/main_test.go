// Package imports tests the import command through the real program.
package imports

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/sink"
	"mycelium/test/harness"
)

var has, eventually = harness.Has, harness.Eventually

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// write puts a file in the home, and returns its path.
func write(home *harness.Home, name, content string) string {
	home.T.Helper()
	path := filepath.Join(home.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		home.T.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		home.T.Fatal(err)
	}
	return path
}

// imported runs an import that must succeed.
func imported(home *harness.Home, arguments ...string) (report sink.Report) {
	home.T.Helper()
	if err := json.Unmarshal([]byte(home.Must(append([]string{"import", "--json"}, arguments...)...)),
		&report); err != nil {
		home.T.Fatal(err)
	}
	return report
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func callREST(t testing.TB, base, tool string, arguments args) string {
	t.Helper()
	body, _ := json.Marshal(arguments)
	response, err := http.Post(base+"/api/v1/"+tool, "application/json", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	var envelope struct{ Result string }
	if err := json.NewDecoder(response.Body).Decode(&envelope); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v", tool, response.Status, err)
	}
	return envelope.Result
}

func importsOf(home *harness.Home) []memory.Import {
	return harness.Decode[[]memory.Import](home.T, home.Must("imports", "--json"))
}
