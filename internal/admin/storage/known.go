package storage

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mycelium/internal/config"
	"mycelium/internal/fsutil"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
)

// knownVault records that a vault was opened on this account. The records lie in
// the key's folder, which is still there when the vault's disk is not. They are
// what tells a missing vault from a first run, and which vaults share a key.
type knownVault struct {
	Path     string `json:"path"`
	KeyPlace string `json:"keyPlace,omitempty"`
	KeyID    string `json:"keyId,omitempty"`
}

func (m Manager) listDir() string { return filepath.Join(m.Config.KeyDir, "vaults") }

// fileOf names a record by its content, so that processes need no lock to add one.
func (m Manager) fileOf(v knownVault) string {
	sum := sha256.Sum256([]byte(v.Path + "\n" + v.KeyPlace + "\n" + v.KeyID))
	return filepath.Join(m.listDir(), hex.EncodeToString(sum[:8])+".json")
}

// remember records that the key opens the vault.
func (m Manager) remember(found keys.Result) {
	v := knownVault{m.Config.DB, found.Where, found.Key.ID()}
	if m.Config.KeyDir != "" && !m.onlyChecking && !exists(m.fileOf(v)) {
		m.startList()
		m.write(v)
	}
}

// write only logs a failure, since a read-only home must not keep the vault shut.
func (m Manager) write(v knownVault) {
	text, _ := json.Marshal(v) // strings always marshal
	if err := fsutil.WriteFile(m.fileOf(v), text); err != nil {
		m.Log.Debug("the vault's place was not recorded", "error", err)
	}
}

// startList makes the list if there is none. It must come before a key is stored,
// because a stored key without a list means a vault from before there were lists.
func (m Manager) startList() {
	if m.Config.KeyDir == "" {
		return
	}
	earlier := m.setUpBeforeList()
	_ = fsutil.PrivateDir(m.listDir()) // write reports what matters
	if usual := usualConfig(); earlier && usual != nil {
		m.write(knownVault{Path: usual.DB})
	}
}

// setUpBeforeList reports whether a release that kept no list has stored a key.
func (m Manager) setUpBeforeList() bool {
	usual := usualConfig()
	if m.Config.KeyDir == "" || usual == nil || usual.KeyDir != m.Config.KeyDir {
		return false
	}
	storable := usual.KeySource == string(keys.SourceFile) || usual.KeySource == string(keys.SourceKeychain)
	return (storable || exists(filepath.Join(m.Config.KeyDir, keys.DefaultFile))) && !exists(m.listDir())
}

// usualConfig returns the settings of a run with no flag and none of Mycelium's
// variables, or nil if those are faulty.
func usualConfig() *config.Config {
	c, _ := config.Load(nil, func(name string) string {
		if slices.ContainsFunc(config.Settings(), func(s config.Setting) bool { return s.Name == name }) {
			return ""
		}
		return os.Getenv(name)
	})
	return c
}

// usualVaults returns the paths that commands reach when no flag redirects them.
func usualVaults() (paths []string) {
	withVariables, _ := config.Load(nil, os.Getenv)
	for _, c := range []*config.Config{usualConfig(), withVariables} {
		if c != nil {
			paths = append(paths, c.DB)
		}
	}
	return paths
}

// known returns the records that can be read.
func (m Manager) known() (vaults []knownVault) {
	if m.Config.KeyDir == "" {
		return nil
	}
	entries, _ := os.ReadDir(m.listDir())
	for _, entry := range entries {
		var v knownVault
		text, _ := os.ReadFile(filepath.Join(m.listDir(), entry.Name()))
		if json.Unmarshal(text, &v) == nil && filepath.IsAbs(v.Path) {
			vaults = append(vaults, v)
		}
	}
	return vaults
}

// isThisVault reports whether path names the vault, also through links.
func (m Manager) isThisVault(path string) bool {
	return fsutil.Within(path, m.Config.DB) && fsutil.Within(m.Config.DB, path)
}

// signOfEarlierVault says why a vault must once have been where none is now, or
// returns "". found is the key at hand, if there is one.
func (m Manager) signOfEarlierVault(found keys.Result) string {
	if slices.ContainsFunc(m.known(), func(v knownVault) bool { return m.isThisVault(v.Path) }) {
		return "one has been set up there before"
	}
	dir, name := filepath.Split(m.Config.DB)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		// A restore that failed may leave a lock and a staging folder where no vault ever was.
		suffix, ours := strings.CutPrefix(entry.Name(), name)
		if ours && suffix != "-lock" && suffix != "-next" && strings.IndexAny(suffix, "-.") == 0 ||
			name == "mycelium.db" && filepath.Join(dir, entry.Name()) == m.Config.Remote.AuthDB {
			return "it has left " + entry.Name() + " in its folder"
		}
	}
	for path := m.Config.DB; path != filepath.Dir(path); path = filepath.Dir(path) {
		if target, err := os.Readlink(path); err == nil && !exists(path) {
			return path + " is a link to " + target
		}
	}
	if found.Source != "" && found.Source != keys.SourceEnv && m.setUpBeforeList() {
		return "a key has been stored for one in " + found.Where
	}
	return ""
}

// othersUsing returns the other vaults that rely on this key being where it is.
// One that is missing counts too, since its disk may only be unmounted.
func (m Manager) othersUsing(found keys.Result) (others []knownVault) {
	known := m.known()
	for _, path := range usualVaults() { // they may not have been opened since the list was started
		recorded := slices.ContainsFunc(known, func(v knownVault) bool { return v.Path == path && v.KeyID != "" })
		if !recorded && exists(path) {
			known = append(known, knownVault{path, found.Where, found.Key.ID()})
		}
	}
	for _, v := range known {
		if v.KeyPlace == found.Where && v.KeyID == found.Key.ID() && !m.isThisVault(v.Path) &&
			(!exists(v.Path) || sealedfs.Fits(v.Path, vaultKeys(found.Key)) == nil) {
			others = append(others, v)
		}
	}
	return others
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
