package config

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"mycelium/internal/fsutil"
)

func TestFoldersWithEmptyEnvironment(t *testing.T) {
	h := newHome(t)
	// Relative values are ignored, as if unset.
	for _, value := range []string{"", "relative"} {
		for goos, want := range map[string][2]string{
			"linux":   {".config", ".local/share"},
			"darwin":  {"Library/Application Support", "Library/Application Support"},
			"windows": {".config", ".local/share"},
		} {
			f := findFolders(goos, func(string) string { return value }, func() string { return string(h) })
			equal(t, f.config, h.path(want[0]))
			equal(t, f.data, h.path(want[1]))
		}
	}
}

func TestNoHomeGivesNoRelativeFolders(t *testing.T) {
	equal(t, findFolders("linux", func(string) string { return "" }, func() string { return "" }), folders{})
}

func TestKeyFolderIsOutsideDataWhenBasesCoincide(t *testing.T) {
	h := newHome(t)
	if runtime.GOOS == "windows" {
		t.Skip("the two folders never coincide here")
	}
	base := h.path("both")
	c := h.load(t, nil, vars{"XDG_CONFIG_HOME": base, "XDG_DATA_HOME": base})
	equal(t, filepath.Dir(c.File), c.DataDir)
	equal(t, fsutil.Within(c.DataDir, c.KeyDir), false)
}

func xdg(t *testing.T, h home) vars {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		t.Skip("the XDG variables do not apply here")
	}
	return vars{"XDG_CONFIG_HOME": h.path("cfg"), "XDG_DATA_HOME": h.path("dat")}
}

func TestClientWithoutXDGReachesTheSameFiles(t *testing.T) {
	h := newHome(t)
	shell := h.load(t, nil, xdg(t, h))
	equal(t, shell.DataDir, h.path("dat", "mycelium"))
	for range 2 {
		warnings, err := shell.Remember("file")
		must(t, err)
		equal(t, len(warnings), 0)
	}
	must(t, os.WriteFile(shell.DB, []byte("vault"), 0o600))
	must(t, os.WriteFile(filepath.Join(shell.KeyDir, "k"), []byte("key"), 0o600))

	client := h.load(t, nil, nil)
	equal(t, client.KeySource, "file")
	equal(t, content(t, client.DB), "vault")
	equal(t, content(t, filepath.Join(client.KeyDir, "k")), "key")
}

func TestLinksReplaceNothing(t *testing.T) {
	h := newHome(t)
	plain := h.load(t, nil, nil)
	must(t, fsutil.PrivateDir(plain.DataDir))
	must(t, os.WriteFile(plain.DB, []byte("first"), 0o600))
	warnings, err := h.load(t, nil, xdg(t, h)).Remember("env")
	must(t, err)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "XDG_DATA_HOME") {
		t.Errorf("warnings: %q", warnings)
	}
	equal(t, content(t, plain.DB), "first")
}

func TestZone(t *testing.T) {
	h := newHome(t)
	equal(t, h.load(t, nil, vars{"MYCELIUM_TZ": "Asia/Tokyo", "TZ": "UTC"}).Zone.String(), "Asia/Tokyo")
	equal(t, h.load(t, nil, vars{"MYCELIUM_TZ": "Local", "TZ": ":Europe/Lisbon"}).Zone.String(), "Europe/Lisbon")
	link := h.path("localtime")
	equal(t, systemZone("", link), time.Local)
	equal(t, systemZone("nonsense", link), time.Local)
	if runtime.GOOS != "windows" {
		must(t, os.Symlink("../usr/share/zoneinfo/America/Los_Angeles", link))
		equal(t, systemZone("", link).String(), "America/Los_Angeles")
		equal(t, systemZone(":"+link, "").String(), "America/Los_Angeles")
	}
}
