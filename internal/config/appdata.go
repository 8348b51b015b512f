package config

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"mycelium/internal/fsutil"
)

// The first release kept its Windows files under AppData. There Windows redirects what a Microsoft Store app such as
// Claude Desktop writes: other programs cannot see those files, and uninstalling the app deletes them. So they now
// live under the user's profile, and this file finds and moves the old ones.

// movable is one of Mycelium's folders, with the places where the first release may have put it.
type movable struct {
	path    string
	marker  string // the file that shows a folder to be in use; "" for any file
	old     string // under AppData; "" on other systems
	bundled string // Claude Desktop's private copy of old, if it has one
}

func (f folders) movable(base, oldBase, packageBase, name, marker string) movable {
	m := movable{path: under(base, name), marker: marker, old: under(oldBase, name)}
	if m.old != "" {
		packages, _ := os.ReadDir(under(f.local, "Packages")) // without that folder, there is no bundle
		for _, p := range packages {
			dir := filepath.Join(f.local, "Packages", p.Name(), "LocalCache", packageBase, name)
			if isClaude, _ := filepath.Match("Claude_*", p.Name()); isClaude && m.usedIn(dir) {
				m.bundled = dir
			}
		}
	}
	return m
}

func (f folders) dataFolder() movable {
	return f.movable(f.data, f.local, "Local", appFolder, vaultFile)
}

func (f folders) configFolder() movable {
	return f.movable(f.config, f.roaming, "Roaming", appFolder, configFile)
}

func (f folders) keyFolder() movable {
	return f.movable(f.config, f.roaming, "Roaming", keyFolder, "")
}

func (m movable) usedIn(dir string) bool {
	entries, _ := os.ReadDir(dir) // a missing folder has none
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return m.marker == "" || e.Name() == m.marker })
}

// rescued is where Claude Desktop's copy goes first, and stays if there is another.
func (m movable) rescued() string { return m.path + "-from-claude-desktop" }

// current returns the folder to use: an old one until it has been moved.
func (m movable) current() string {
	if m.old == "" {
		return m.path
	}
	places := []string{m.path, m.old, m.rescued(), m.bundled}
	return places[max(0, slices.IndexFunc(places, m.usedIn))]
}

// move renames the old folder to the new. A rename is atomic, and Windows refuses it while a file inside is open, so
// a vault is never moved in part or while in use.
func (m movable) move() (warnings []string) {
	rename := func(from, to string) bool {
		_ = os.Remove(to) // only an empty folder gives way
		err := fsutil.PrivateDir(filepath.Dir(to))
		if err == nil {
			err = os.Rename(from, to)
		}
		if err != nil && m.usedIn(from) {
			warnings = append(warnings, fmt.Sprintf(
				"%s could not be moved out of AppData (%v): quit your assistants, and run `mycelium status`", from,
				err))
		}
		return err == nil
	}
	// Inside Claude Desktop the old path leads to its private copy, so that copy must go before old can be judged.
	if m.old == "" || m.bundled != "" && !rename(m.bundled, m.rescued()) {
		return warnings
	}
	if from := m.current(); from != m.path && rename(from, m.path) && from == m.old {
		// Models stay in the cache folder, and clients' configs may name the program in bin.
		for _, name := range []string{"models", "bin"} {
			if _, err := os.Stat(filepath.Join(m.path, name)); err == nil && fsutil.PrivateDir(m.old) == nil {
				_ = os.Rename(filepath.Join(m.path, name), filepath.Join(m.old, name)) // both can be made again
			}
		}
	}
	for _, other := range []string{m.old, m.rescued()} {
		if m.marker == vaultFile && other != m.current() && m.usedIn(other) {
			warnings = append(warnings, fmt.Sprintf("there is a second vault in %s, which is not in use: to merge it, "+
				"run `mycelium export DIR --data-dir \"%[1]s\"` and `mycelium import DIR`, then rename its folder",
				other))
		}
	}
	return warnings
}

// MoveOldFolders moves the folders that an earlier release made under AppData on Windows, and returns warnings. Call
// it before [Load]. It leaves a folder where it is if a setting names it.
func MoveOldFolders(flags map[string]string, getenv func(string) string) []string {
	return moveOldFolders(runtime.GOOS, flags, getenv)
}

func moveOldFolders(goos string, flags map[string]string, getenv func(string) string) (warnings []string) {
	if goos != "windows" {
		return nil
	}
	c, err := load(goos, flags, getenv)
	if err != nil {
		return nil // Load reports it
	}
	if c.origins[DataDir] == FromDefault && c.origins[DB] == FromDefault {
		warnings = c.folders.dataFolder().move()
	}
	if c.KeyFile == "" {
		warnings = append(warnings, c.folders.keyFolder().move()...)
	}
	if !c.hasRelativePaths {
		warnings = append(warnings, c.folders.configFolder().move()...)
	}
	return warnings
}
