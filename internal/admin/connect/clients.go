// Package connect edits the config files of MCP clients, so that they start
// Mycelium. Whatever else a file holds stays as it was, comments included.
package connect

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// serverName is what clients call Mycelium.
const serverName = "mycelium"

// Client is one MCP client on this machine.
type Client struct {
	Name  string // on the command line
	Title string
	File  string // its config file, which need not exist
	// HookFile holds its hooks. Only Claude Code has one.
	HookFile string

	servers string // the key that lists its servers
	typed   bool   // its entries name their transport
}

// Clients returns the known clients, given the user's home and config folders.
func Clients(home, configDir string) []Client {
	claude := os.Getenv("CLAUDE_CONFIG_DIR")
	return []Client{
		{Name: "claude-desktop", Title: "Claude Desktop", File: claudeDesktopFile(configDir), servers: "mcpServers"},
		{
			Name: "claude-code", Title: "Claude Code", File: filepath.Join(cmp.Or(claude, home), ".claude.json"), servers: "mcpServers", typed: true,
			HookFile: filepath.Join(cmp.Or(claude, filepath.Join(home, ".claude")), "settings.json"),
		},
		{Name: "cursor", Title: "Cursor", File: filepath.Join(home, ".cursor", "mcp.json"), servers: "mcpServers"},
		{Name: "vscode", Title: "VS Code", File: filepath.Join(configDir, "Code", "User", "mcp.json"), servers: "servers", typed: true},
		{Name: "codex", Title: "Codex", File: filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml"), servers: "mcp_servers"},
		{Name: "gemini", Title: "Gemini CLI", File: filepath.Join(home, ".gemini", "settings.json"), servers: "mcpServers"},
	}
}

// claudeDesktopFile prefers the folder of the Microsoft Store build, which does
// not read the usual one.
func claudeDesktopFile(configDir string) string {
	dir := filepath.Join(configDir, "Claude")
	if runtime.GOOS == "windows" {
		if found, _ := filepath.Glob(filepath.Join(os.Getenv("LOCALAPPDATA"), "Packages", "Claude_*", "LocalCache", "Roaming", "Claude")); len(found) > 0 {
			dir = found[0]
		}
	}
	return filepath.Join(dir, "claude_desktop_config.json")
}

// Names returns the clients' names.
func Names() []string {
	var names []string
	for _, c := range Clients("", "") {
		names = append(names, c.Name)
	}
	return names
}

// Entry is how a client starts Mycelium.
type Entry struct {
	Command string // empty in an entry for a remote server
	Args    []string
	Env     map[string]string
}

// Entry returns the client's entry for Mycelium, or nil if it has none.
func (c Client) Entry() (*Entry, error) {
	f, err := c.open(c.File)
	if err != nil {
		return nil, err
	}
	servers, _ := f.value[c.servers].(object)
	stored, ok := servers[serverName].(object)
	if !ok {
		return nil, nil
	}
	e := &Entry{Env: map[string]string{}}
	e.Command, _ = stored["command"].(string)
	args, _ := stored["args"].([]any)
	for _, arg := range args {
		text, _ := arg.(string)
		e.Args = append(e.Args, text)
	}
	env, _ := stored["env"].(object)
	for name, value := range env {
		e.Env[name], _ = value.(string)
	}
	return e, nil
}

// vaultSettings choose the vault and its key. Left over from an earlier entry,
// they would lead the client elsewhere.
var vaultSettings = []string{"MYCELIUM_DATA_DIR", "MYCELIUM_DB", "MYCELIUM_KEY_SOURCE", "MYCELIUM_KEY_FILE"}

// Connect gives the client the entry, keeping any options its owner has added.
func (c Client) Connect(e Entry) (Change, error) { return c.edit(c.File, c.adding(e)) }

// Snippet returns what [Client.Connect] would write to a new file.
func (c Client) Snippet(e Entry) (string, error) { return c.snippet(c.File, c.adding(e)) }

func (c Client) adding(e Entry) func(object) error {
	return func(config object) error {
		stored, err := objectAt(config, c.servers, serverName)
		if err != nil {
			return err
		}
		args := []any{}
		for _, arg := range e.Args {
			args = append(args, arg)
		}
		stored["command"], stored["args"] = e.Command, args
		if c.typed || stored["type"] != nil {
			stored["type"] = "stdio"
		}
		for _, remote := range []string{"url", "httpUrl", "headers"} {
			delete(stored, remote)
		}
		env, err := objectAt(stored, "env")
		if err != nil {
			return err
		}
		for _, name := range vaultSettings {
			delete(env, name)
		}
		for name, value := range e.Env {
			env[name] = value
		}
		dropIfEmpty(stored, "env")
		return nil
	}
}

// Disconnect removes the client's entry for Mycelium.
func (c Client) Disconnect() (Change, error) {
	return c.edit(c.File, func(config object) error {
		if servers, _ := config[c.servers].(object); servers[serverName] != nil {
			delete(servers, serverName)
			dropIfEmpty(config, c.servers)
		}
		return nil
	})
}

// Find returns the client of that name.
func Find(clients []Client, name string) (Client, error) {
	i := slices.IndexFunc(clients, func(c Client) bool { return strings.EqualFold(c.Name, name) })
	if i < 0 {
		return Client{}, memory.Errorf(memory.Invalid, "unknown client %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return clients[i], nil
}
