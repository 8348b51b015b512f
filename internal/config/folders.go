package config

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"

	"mycelium/internal/fsutil"
)

const (
	appFolder  = "mycelium"
	vaultFile  = "mycelium.db"
	configFile = "config.env"
	// The key's folder is a sibling, because the config folder is also the data
	// folder on macOS, and a copy of the data must not carry the key.
	keyFolder = "mycelium-key"
)

// folders are the user's base folders. Any that cannot be found is "".
type folders struct {
	home, config, data string
	// Where a process without the XDG variables looks. Set only where those
	// variables apply.
	plainConfig, plainData string
	// The two halves of AppData. Set only on Windows.
	roaming, local string
}

// findFolders follows the conventions of goos. MCP clients often start a
// server with almost no environment, so every variable has a fallback.
func findFolders(goos string, getenv func(string) string, fallbackHome func() string) folders {
	env := func(name, fallback string) string {
		// A relative value would tie the vault to the working directory.
		if dir := getenv(name); filepath.IsAbs(dir) {
			return filepath.Clean(dir)
		}
		return fallback
	}
	homeVar := "HOME"
	if goos == "windows" {
		homeVar = "USERPROFILE"
	}
	f := folders{home: env(homeVar, "")}
	if f.home == "" {
		f.home = fallbackHome()
	}
	switch goos {
	case "darwin":
		f.config = under(f.home, "Library", "Application Support")
		f.data = f.config
	case "windows":
		f.config, f.data = under(f.home, ".config"), under(f.home, ".local", "share") // see appdata.go
		f.roaming = env("APPDATA", under(f.home, "AppData", "Roaming"))
		f.local = env("LOCALAPPDATA", under(f.home, "AppData", "Local"))
	default:
		f.plainConfig, f.plainData = under(f.home, ".config"), under(f.home, ".local", "share")
		f.config, f.data = env("XDG_CONFIG_HOME", f.plainConfig), env("XDG_DATA_HOME", f.plainData)
	}
	return f
}

// accountHome returns the home folder in the user database, or "".
func accountHome() string {
	if u, err := user.Current(); err == nil && filepath.IsAbs(u.HomeDir) {
		return u.HomeDir
	}
	return ""
}

// under joins names to base, unless base is unknown.
func under(base string, names ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(base, filepath.Join(names...))
}

// linkPlainFolders links the usual locations to those that the XDG variables
// chose, so that a process without the variables arrives at the same files. It
// replaces nothing, and returns a warning for each link it could not make.
func (c *Config) linkPlainFolders() (warnings []string) {
	link := func(variable, plain, chosen, name string) {
		if plain == "" || plain == chosen {
			return
		}
		from, to := filepath.Join(plain, name), filepath.Join(chosen, name)
		if err := linkFolder(from, to); err != nil {
			warnings = append(warnings, fmt.Sprintf(
				"a client started without %s will use %s, not %s (%v): set %[1]s in that client's configuration",
				variable, from, to, err))
		}
	}
	f := c.folders
	link("XDG_CONFIG_HOME", f.plainConfig, f.config, appFolder)
	link("XDG_CONFIG_HOME", f.plainConfig, f.config, keyFolder)
	if c.origins[DataDir] == FromDefault {
		link("XDG_DATA_HOME", f.plainData, f.data, appFolder)
	}
	return warnings
}

func linkFolder(from, to string) error {
	for _, dir := range []string{to, filepath.Dir(from)} {
		if err := fsutil.PrivateDir(dir); err != nil {
			return err
		}
	}
	if err := os.Symlink(to, from); err != nil && !fsutil.Within(to, from) {
		return err
	}
	return fsutil.SyncDir(filepath.Dir(from))
}
