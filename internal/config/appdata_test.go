package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	oldData    = "AppData/Local/mycelium/"
	claudeData = "AppData/Local/Packages/Claude_pzs8/LocalCache/Local/mycelium/"
	newData    = ".local/share/mycelium/"
)

// windowsHome holds the files given, and loads settings as Windows would.
type windowsHome struct {
	*testing.T
	home
	env vars
}

func newWindowsHome(t *testing.T, files vars) windowsHome {
	h := newHome(t)
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
		must(t, os.WriteFile(h.path(name), []byte(text), 0o600))
	}
	return windowsHome{t, h, vars{"USERPROFILE": string(h)}}
}

func (w windowsHome) getenv(name string) string { return w.env[name] }

func (w windowsHome) move() string {
	return strings.Join(moveOldFolders("windows", nil, w.getenv), "\n")
}

func (w windowsHome) config() *Config {
	c, err := load("windows", nil, w.getenv)
	must(w.T, err)
	return c
}

func TestOldWindowsFoldersAreUsedAndThenMoved(t *testing.T) {
	for data, roaming := range map[string]string{
		oldData: "AppData/Roaming/", claudeData: "AppData/Local/Packages/Claude_pzs8/LocalCache/Roaming/",
	} {
		w := newWindowsHome(t, vars{
			data + "mycelium.db": "vault", data + "mycelium.db-wal": "log", oldData + "models/m": "model",
			roaming + "mycelium/config.env": KeySource + "=file", roaming + "mycelium-key/recovery.key": "key",
		})
		for range 3 {
			c := w.config()
			equal(t, content(t, c.DB)+content(t, c.DB+"-wal"), "vaultlog")
			equal(t, content(t, filepath.Join(c.KeyDir, "recovery.key")), "key")
			equal(t, c.KeySource, "file")
			equal(t, w.move(), "")
		}
		equal(t, content(t, w.path(oldData, "models/m")), "model")
		must(t, os.RemoveAll(w.path("AppData")))
		equal(t, content(t, w.path(newData, "mycelium.db")), "vault")
		equal(t, content(t, w.path(".config/mycelium-key/recovery.key")), "key")
		equal(t, w.config().KeySource, "file")
	}
}

func TestOfTwoOldVaultsNeitherIsLost(t *testing.T) {
	w := newWindowsHome(t, vars{oldData + "mycelium.db": "shell", claudeData + "mycelium.db": "bundle"})
	if warning := w.move(); !strings.Contains(warning, "second vault") {
		t.Errorf("warned %q", warning)
	}
	must(t, os.RemoveAll(w.path("AppData")))
	equal(t, content(t, w.config().DB), "shell")
	equal(t, content(t, w.path(".local/share/mycelium-from-claude-desktop/mycelium.db")), "bundle")
}

func TestAnOldVaultThatCannotMoveStaysInUse(t *testing.T) {
	w := newWindowsHome(t, vars{oldData + "mycelium.db": "vault", newData + "other": "in the way"})
	if warning := w.move(); !strings.Contains(warning, "could not be moved") {
		t.Errorf("warned %q", warning)
	}
	equal(t, content(t, w.config().DB), "vault")
}

func TestFoldersThatSettingsNameStay(t *testing.T) {
	w := newWindowsHome(t, vars{
		oldData + "mycelium.db": "vault", "AppData/Roaming/mycelium/config.env": DataDir + "=../../Local/mycelium",
	})
	equal(t, w.move(), "")
	equal(t, content(t, w.config().DB), "vault")
}
