// Package setup tests a newcomer's first commands: connect, the hooks, the service and doctor.
package setup

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"mycelium/test/harness"
)

var (
	write    = harness.WriteFile
	read     = harness.ReadFile
	mustHold = harness.Has
)

func TestMain(m *testing.M) { harness.Main(m) }

// newcomer has an empty home, no key and no keychain.
func newcomer(t *testing.T) *harness.Home {
	if runtime.GOOS != "linux" {
		t.Skip("these tests know where Linux keeps clients' files")
	}
	t.Parallel()
	home := harness.NewHome(t)
	home.Env = []string{"HOME=" + home.Dir,
		"PATH=" + os.Getenv("PATH"), "MYCELIUM_DISABLE_EMBED=1", "MYCELIUM_REST_PORT=0",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home.Dir, "no-bus"), "MYCELIUM_KEY_SOURCE=file"}
	return home
}

type entry struct {
	Command string
	Args    []string
	Env     map[string]string
}

// entryIn reads a config file as its client would.
func entryIn(t *testing.T, path, key string) entry {
	t.Helper()
	text := []byte(strings.TrimPrefix(read(t, path), "\uFEFF"))
	var config map[string]any
	err := toml.Unmarshal(text, &config)
	if filepath.Ext(path) == ".json" {
		text, _ = hujson.Standardize(text)
		err = json.Unmarshal(text, &config)
	}
	var servers map[string]entry
	if mcp, ok := config["mcp"].(object); ok { // OpenCode has a layout of its own
		stored := mcp["mycelium"].(object)
		command := stored["command"].([]any)
		mcp["mycelium"] = object{"command": command[0], "args": command[1:], "env": stored["environment"]}
	}
	text, _ = json.Marshal(config[key])
	if err != nil || json.Unmarshal(text, &servers) != nil || !filepath.IsAbs(servers["mycelium"].Command) {
		t.Fatalf("no entry (%v) in:\n%s", err, read(t, path))
	}
	return servers["mycelium"]
}

func TestEveryClientReachesTheVault(t *testing.T) {
	home := newcomer(t).With("MYCELIUM_DATA_DIR=my vault")
	for client, place := range map[string][2]string{
		"claude-desktop": {".config/Claude/claude_desktop_config.json", "mcpServers"},
		"claude-code":    {".claude.json", "mcpServers"},
		"cursor":         {".cursor/mcp.json", "mcpServers"},
		"vscode":         {".config/Code/User/mcp.json", "servers"},
		"codex":          {".codex/config.toml", "mcp_servers"},
		"gemini":         {".gemini/settings.json", "mcpServers"},
		"windsurf":       {".codeium/windsurf/mcp_config.json", "mcpServers"},
		"antigravity":    {".gemini/config/mcp_config.json", "mcpServers"},
		"zed":            {".config/zed/settings.json", "context_servers"},
		"opencode":       {".config/opencode/opencode.json", "mcp"},
	} {
		path := filepath.Join(home.Dir, place[0])
		snippet := home.Must("connect", client, "--print")
		if _, err := os.Stat(path); err == nil {
			t.Errorf("--print wrote %s", path)
		}
		home.Must("connect", client)
		stored := read(t, path)
		if stored != snippet || strings.Contains(stored, strings.TrimSpace(home.Must("key", "show"))) {
			t.Errorf("%s got:\n%s\nbut --print gave:\n%s", client, stored, snippet)
		}
		home.Must("call", "captureMessage", `{"content":"hello `+client+`"}`)

		e := entryIn(t, path, place[1])
		if (e.Env["MYCELIUM_TOOLS"] == "core") == (client == "claude-desktop") {
			t.Errorf("%s has the settings %v", client, e.Env)
		}
		cmd := exec.Command(e.Command, e.Args...)
		cmd.Dir, cmd.Env = t.TempDir(), []string{"HOME=" + home.Dir}
		for name, value := range e.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		mustHold(t, harness.Connect(t, &mcp.CommandTransport{Command: cmd}).Call("getContext", nil), "hello "+client)
		mustHold(t, home.Must("connect", client), "already connected")
	}
	if report := home.Must("doctor"); strings.Count(report, "uses this vault.") != 10 {
		t.Errorf("doctor said:\n%s", report)
	}
}

func TestAllConnectsTheClientsThatAreThere(t *testing.T) {
	home := newcomer(t).With("PATH=")
	mustHold(t, home.Run("", "connect", "--all").Stderr, "found no client")
	write(t, filepath.Join(home.Dir, ".cursor/mcp.json"), "broken")
	write(t, filepath.Join(home.Dir, ".codex/config.toml"), "[mcp_servers.mycelium.env]\nMYCELIUM_TOOLS = 'all'\n")
	write(t, filepath.Join(home.Dir, ".gemini/antigravity/state"), "")
	openCode := write(t, filepath.Join(home.Dir, ".config/opencode/opencode.jsonc"), "// mine")

	result := home.Run("", "connect", "--all", "--hook")
	harness.Expect(t, result.Stdout, "Connected Codex", "/hooks", "Connected Antigravity", "!Gemini CLI", "!Claude")
	if result.Status != 1 || !strings.Contains(result.Stderr, "mcp.json cannot be understood") {
		t.Errorf("%+v", result)
	}
	mustHold(t, read(t, openCode), "// mine", `"type": "local"`)
	mustHold(t, read(t, home.Dir, ".codex/config.toml"), "MYCELIUM_TOOLS = 'all'")

	home.Run("", "connect", "--all", "--remove")
	harness.Lacks(t, read(t, openCode)+read(t, home.Dir, ".codex/hooks.json"), "mycelium")
}

func TestGeminisHomeAndTrustAreMinded(t *testing.T) {
	elsewhere := t.TempDir()
	mustHold(t, newcomer(t).With("GEMINI_CLI_HOME="+elsewhere).Must("connect", "gemini"), "folders that you trust")
	entryIn(t, filepath.Join(elsewhere, ".gemini/settings.json"), "mcpServers")
}

func TestConnectingAndRemovingKeepTheRest(t *testing.T) {
	home := newcomer(t)
	for _, c := range []struct{ client, path, key, content string }{
		{"vscode", ".config/Code/User/mcp.json", "servers",
			"// my servers\n{\n\t\"servers\": {\n\t\t/* first */ \"git\": {\"command\": \"git-mcp\", \"n\": " +
				"1.50} // keep\n\t},\n\t\"inputs\": [],\n}\n"},
		{"cursor", ".cursor/mcp.json",
			"mcpServers", "\uFEFF{\r\n    \"big\": 12345678901234567890,\r\n    \"html\": \"<\\u0026>\"\r\n}\r\n"},
		{"codex", ".codex/config.toml", "mcp_servers",
			"# mine\nnote = '''\n[mcp_servers.mycelium]\n'''\n\n[mcp_servers.git] # keep\ncommand = " +
				"\"git-mcp\"\n\n[[profiles]]\nname = 'a'\n"},
	} {
		path := filepath.Join(home.Dir, c.path)
		write(t, path, c.content)
		_, backup, _ := strings.Cut(home.Must("connect", c.client), "The file as it was: ")
		if backup, _, _ = strings.Cut(backup, "\n"); read(t, backup) != c.content {
			t.Errorf("%s is not the earlier file", backup)
		}
		entryIn(t, path, c.key)
		text := read(t, path)
		if strings.Contains(c.content, "\r") && strings.Count(text, "\r\n") != strings.Count(text, "\n") {
			t.Errorf("line endings are mixed in %q", text)
		}
		home.Must("connect", c.client, "--remove")
		// A comment can be left standing on a line of its own.
		got := read(t, path)
		if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(c.content), " ") {
			t.Errorf("got %q, want %q", got, c.content)
		}
	}
}

func TestReconnectingKeepsTheOwnersOptions(t *testing.T) {
	home := newcomer(t)
	for _, c := range []struct{ client, path, key, content string }{
		{"gemini", ".gemini/settings.json", "mcpServers", `{"mcpServers": {"mycelium": {
			// why
			"command": "/gone", "timeout": 9000, "env": {"MYCELIUM_TZ": "Asia/Tokyo", "MYCELIUM_DATA_DIR": "/old"}}}}`},
		{"codex", ".codex/config.toml", "mcp_servers",
			"[ mcp_servers . \"mycelium\" ]\ncommand = '/gone' # why\nargs = [\n 'a',\n]\ntimeout = " +
				"9000\n[other]\nx = 1\n[mcp_servers.mycelium.env]\nMYCELIUM_TZ = 'Asia/Tokyo'\nMYCELIUM_DATA_DIR = " +
				"'/old'\n"},
		{"codex", ".codex/config.toml", "mcp_servers",
			"[mcp_servers]\n# why\nmycelium = { command = '/gone', timeout = 9000, " +
				"env = { MYCELIUM_TZ = 'Asia/Tokyo' } }\n"},
	} {
		path := filepath.Join(home.Dir, c.path)
		write(t, path, c.content)
		home.Must("connect", c.client)
		mustHold(t, read(t, path), "why", "9000")
		e := entryIn(t, path, c.key)
		if e.Command != harness.Binary || e.Env["MYCELIUM_TZ"] != "Asia/Tokyo" || e.Env["MYCELIUM_DATA_DIR"] != "" {
			t.Errorf("%s: %+v", c.client, e)
		}
	}
}

func TestAConfigThatCannotBeEditedIsLeftAlone(t *testing.T) {
	home := newcomer(t)
	for _, c := range [][4]string{
		{"cursor", ".cursor/mcp.json", "{\n\"token\": hunter2}", "line 2"},
		{"cursor", ".cursor/mcp.json", `[]`, "not a JSON object"},
		{"cursor", ".cursor/mcp.json", `{"mcpServers": []}`, "mcpServers is not an object"},
		{"codex", ".codex/config.toml", "token = hunter2", "line 1"},
		{"codex", ".codex/config.toml", "mcp_servers = { git = { command = 'x' } }", "--print"},
	} {
		path := filepath.Join(home.Dir, c[1])
		write(t, path, c[2])
		result := home.Run("", "connect", c[0])
		mustHold(t, result.Stderr, path, c[3])
		if result.Status != 1 || read(t, path) != c[2] || strings.Contains(result.Stderr, "hunter2") {
			t.Errorf("%q: %+v", c[2], result)
		}
	}
	mustHold(t, home.Run("", "connect", "emacs").Stderr, "claude-desktop, claude-code")
}

func TestAKeyInTheEnvironmentIsNeverWritten(t *testing.T) {
	home := newcomer(t).With("MYCELIUM_KEY_SOURCE=",
		"USER_MASTER_KEY="+harness.Key, "MYCELIUM_REST_TOKEN=a-token-of-some-length")
	result := home.Run("", "connect", "cursor")
	mustHold(t, result.Stderr, "will not find the key", "key restore")
	text := read(t, filepath.Join(home.Dir, ".cursor/mcp.json"))
	if result.Status != 1 || strings.Contains(text, harness.Key) || strings.Contains(text, "a-token") {
		t.Errorf("status %d, and the config is:\n%s", result.Status, text)
	}
}

func TestATemporaryBuildIsCopied(t *testing.T) {
	home := newcomer(t)
	temporary := filepath.Join(t.TempDir(), "go-build123", "b001", "exe", "mycelium")
	if err := os.MkdirAll(filepath.Dir(temporary), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Link(harness.Binary, temporary); err != nil {
		t.Fatal(err)
	}
	cmd := home.Command("connect", "cursor")
	cmd.Path = temporary
	if output, err := cmd.CombinedOutput(); err != nil || os.Remove(temporary) != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	cmd = home.Command("status")
	cmd.Path = entryIn(t, filepath.Join(home.Dir, ".cursor/mcp.json"), "mcpServers").Command
	if !strings.HasPrefix(cmd.Path, home.Dir) || cmd.Run() != nil {
		t.Errorf("%s does not run", cmd.Path)
	}
}
