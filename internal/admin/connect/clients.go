// Package connect edits the config files of MCP clients, so that they start Mycelium. Whatever else a file holds
// stays as it was, comments included.
package connect

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// Client is one MCP client on this machine.
type Client struct {
	Name     string // on the command line
	Title    string
	File     string // its config file, which need not exist
	HookFile string // "" if Mycelium has no hook for it
	// Note and HookNote say what the person must still do before the client uses the entry or the hook.
	Note, HookNote string

	coding    bool   // it is a coding agent, which gets the core tools
	program   string // its command, if it has one
	folder    string // exists once it has run; the default is File's folder
	servers   string // the key that lists its servers; the default is mcpServers
	transport string // the type that its entries must name, if any
	// joinsCommand is OpenCode's layout: the arguments are part of "command", and "env" is "environment".
	joinsCommand bool
	hooks        hookLayout
}

// Clients returns the known clients, given the user's home and config folders.
func Clients(home, configDir string) []Client {
	join := filepath.Join
	claudeDir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), join(home, ".claude"))
	codexDir := cmp.Or(os.Getenv("CODEX_HOME"), join(home, ".codex"))
	geminiDir := join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
	openCodeDir := join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), join(home, ".config")), "opencode")
	zedDir := join(configDir, "zed")
	if runtime.GOOS == "darwin" {
		zedDir = join(home, ".config", "zed")
	}
	clients := []Client{{
		Name: "claude-desktop", Title: "Claude Desktop", File: claudeDesktopFile(configDir),
	}, {
		Name: "claude-code", Title: "Claude Code", coding: true, program: "claude", folder: claudeDir,
		File: join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json"), transport: "stdio",
		HookFile: join(claudeDir, "settings.json"), hooks: claudeHooks,
	}, {
		Name: "cursor", Title: "Cursor", coding: true, program: "cursor", File: join(home, ".cursor", "mcp.json"),
		HookFile: join(home, ".cursor", "hooks.json"), hooks: cursorHooks,
	}, {
		Name: "vscode", Title: "VS Code", coding: true, program: "code",
		File: join(configDir, "Code", "User", "mcp.json"), servers: "servers", transport: "stdio",
	}, {
		Name: "codex", Title: "Codex", coding: true, program: "codex",
		File: join(codexDir, "config.toml"), servers: "mcp_servers",
		HookFile: join(codexDir, "hooks.json"), hooks: codexHooks,
		HookNote: "Codex runs a new or changed hook only once you trust it: start `codex` in a terminal, " +
			"and trust all three under /hooks.",
	}, {
		// Antigravity makes ~/.gemini too, so only a folder inside it shows Gemini CLI.
		Name: "gemini", Title: "Gemini CLI", coding: true, program: "gemini", folder: join(geminiDir, "tmp"),
		File: join(geminiDir, "settings.json"), HookFile: join(geminiDir, "settings.json"), hooks: geminiHooks,
		Note: "Gemini CLI uses Mycelium only in folders that you trust. If `gemini mcp list` shows it as disabled, " +
			"trust the folder with /permissions.",
	}, {
		Name: "windsurf", Title: "Windsurf", coding: true, program: "windsurf",
		File: join(home, ".codeium", "windsurf", "mcp_config.json"),
	}, {
		Name: "antigravity", Title: "Antigravity", coding: true, program: "antigravity",
		File: join(home, ".gemini", "config", "mcp_config.json"), folder: join(home, ".gemini", "antigravity"),
	}, {
		Name: "zed", Title: "Zed", coding: true, File: join(zedDir, "settings.json"), servers: "context_servers",
	}, {
		Name: "opencode", Title: "OpenCode", coding: true, program: "opencode",
		File: join(openCodeDir, "opencode.json"), servers: "mcp", transport: "local", joinsCommand: true,
	}}
	for i := range clients {
		c := &clients[i]
		c.servers, c.folder = cmp.Or(c.servers, "mcpServers"), cmp.Or(c.folder, filepath.Dir(c.File))
		if c.joinsCommand && exists(c.File+"c") { // opencode.jsonc overrides opencode.json
			c.File += "c"
		}
	}
	return clients
}

// claudeDesktopFile prefers the folder of the Microsoft Store build, which does not read the usual one.
func claudeDesktopFile(configDir string) string {
	dir := filepath.Join(configDir, "Claude")
	if runtime.GOOS == "windows" {
		pattern := filepath.Join(os.Getenv("LOCALAPPDATA"), "Packages", "Claude_*", "LocalCache", "Roaming", "Claude")
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			dir = found[0]
		}
	}
	return filepath.Join(dir, "claude_desktop_config.json")
}

// Installed reports whether the client seems to be on this machine.
func (c Client) Installed() bool {
	_, notOnPath := exec.LookPath(c.program)
	return exists(c.File) || exists(c.folder) || c.program != "" && notOnPath == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Names returns the clients' names.
func Names() (names []string) {
	for _, c := range Clients("", "") {
		names = append(names, c.Name)
	}
	return names
}

// HookNames returns the names of the clients that Mycelium has a hook for.
func HookNames() (names []string) {
	for _, c := range Clients("", "") {
		if c.HookFile != "" {
			names = append(names, c.Name)
		}
	}
	return names
}

// Find returns the client of that name or title, in any letter case.
func Find(clients []Client, name string) (Client, error) {
	i := slices.IndexFunc(clients, func(c Client) bool {
		return strings.EqualFold(c.Name, name) || strings.EqualFold(c.Title, strings.ReplaceAll(name, "-", " "))
	})
	if i < 0 {
		return Client{}, memory.Errorf(memory.Invalid,
			"unknown client %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return clients[i], nil
}
