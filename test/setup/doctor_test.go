package setup

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/harness"
)

func diagnose(t *testing.T, home *harness.Home, status int, want ...string) {
	t.Helper()
	result := home.Run("", "doctor")
	if result.Status != status {
		t.Errorf("status %d, want %d:\n%s%s", result.Status, status, result.Stdout, result.Stderr)
	}
	mustHold(t, result.Stdout, want...)
}

func TestDoctorMakesNothing(t *testing.T) {
	home := newcomer(t)
	diagnose(t, home.With("MYCELIUM_KEY_SOURCE=",
		"USER_MASTER_KEY="+harness.Key), 1, "There is no vault", "mycelium init", "mycelium connect")
	if left, _ := os.ReadDir(home.Dir); len(left) > 0 {
		t.Errorf("it made %v", left)
	}
}

func TestDoctorFindsWhyAClientSeesNoData(t *testing.T) {
	home := newcomer(t)
	home.Must("connect", "cursor")
	diagnose(t, home, 0, "is empty", "Cursor uses this vault")

	elsewhere := home.With("MYCELIUM_DATA_DIR=" + t.TempDir())
	elsewhere.Must("init")
	elsewhere.Must("call", "captureMessage", `{"content":"x"}`)
	diagnose(t, elsewhere, 1, "Messages: 1", "There is another vault", "Cursor uses another vault")

	diagnose(t, home.With("MYCELIUM_KEY_SOURCE=keychain"), 1, "is not at hand", "keychain")

	config := filepath.Join(home.Dir, ".cursor/mcp.json")
	for entry, want := range map[string]string{
		`"command": "/moved/mycelium"`: "/moved/mycelium, which is missing",
		fmt.Sprintf(`"command": %q, "args": ["--data-dir", "/other"]`, harness.Binary): "another vault, " +
			"/other/",
		fmt.Sprintf(`"command": %q, "env": {"MYCELIUM_KEY_FILE": "/absent/key"}`, harness.Binary): "cannot get the key",
		fmt.Sprintf(`"command": %q, "env": {"MYCELIUM_TZ": "Atlantis"}`, harness.Binary):          "bad setting",
		`"command": `: "cannot be understood",
	} {
		write(t, config, `{"mcpServers": {"mycelium": {`+entry+`}}}`)
		diagnose(t, home, 1, want)
	}
}

func portOf(url string) string { return url[strings.LastIndex(url, ":")+1:] }

func TestDoctorTellsItsOwnDaemonFromABusyPort(t *testing.T) {
	home := newcomer(t)
	onPortOf := func(url string) *harness.Home { return home.With("MYCELIUM_REST_PORT=" + portOf(url)) }
	diagnose(t, onPortOf(home.Start("serve").URL("REST API")), 0, "Mycelium is serving")
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	diagnose(t, onPortOf(other.URL), 1, "is in use", "MYCELIUM_REST_PORT")

	home.Must("bridge", "rotate")
	diagnose(t, home.With("MUSE_MCP_PORT="+portOf(other.URL)), 1, "`mycelium bridge` cannot start", "MUSE_MCP_PORT")
	bridge := home.With("MUSE_MCP_PORT=0").Start("bridge").URL("Muse bridge")
	diagnose(t, home.With("MUSE_MCP_PORT="+portOf(bridge)), 0, "The bridge is serving")
}
