package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

const hexKey = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

type vars = map[string]string

// home is a scratch home folder.
type home string

func newHome(t testing.TB) home { return home(t.TempDir()) }

func (h home) path(names ...string) string { return under(string(h), names...) }

func (h home) try(flags, env vars) (*Config, error) {
	return Load(flags, func(name string) string {
		if name == "HOME" || name == "USERPROFILE" {
			return string(h)
		}
		return env[name]
	})
}

func (h home) load(t testing.TB, flags, env vars) *Config {
	t.Helper()
	c, err := h.try(flags, env)
	must(t, err)
	return c
}

// write sets the config file's content, and returns its path.
func (h home) write(t testing.TB, content string) string {
	t.Helper()
	path := h.load(t, nil, nil).File
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func wantInvalid(t *testing.T, err error, words ...string) {
	t.Helper()
	if memory.CodeOf(err) != memory.Invalid {
		t.Fatalf("got %v, want an invalid error about %q", err, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q lacks %q", err, word)
		}
	}
	if strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), hexKey[:16]) {
		t.Errorf("%q shows a secret", err)
	}
}

func TestDefaults(t *testing.T) {
	h := newHome(t)
	c := h.load(t, nil, nil)
	equal(t, c.DB, filepath.Join(c.DataDir, "mycelium.db"))
	equal(t, c.PublicURL, "http://127.0.0.1:8788")
	equal(t, c.KCAccount+" "+c.KCUser+" "+c.KCSystem, "mycelium mycelium-user-master mycelium-system-key")
	equal(t, c.KeySource+c.KeyFile, "")
	equal(t, c.Debug, false)
	equal(t, c.RESTHost, "127.0.0.1")
	equal(t, c.RESTPort, 8787)
	entries, err := os.ReadDir(string(h))
	must(t, err)
	equal(t, len(entries), 0)
}

func TestTableIsConsistent(t *testing.T) {
	seen := map[string]bool{}
	for _, s := range Settings() {
		if seen[s.Name] || s.Flag != "" && seen[s.Flag] || s.Description == "" || s.set == nil {
			t.Errorf("%s is repeated or incomplete", s.Name)
		}
		if (s.Secret || s.EnvOnly) && s.Flag != "" {
			t.Errorf("%s would show in argv", s.Name)
		}
		seen[s.Name], seen[s.Flag] = true, true
	}
}

func TestFlagsBeatEnvironmentBeatsFile(t *testing.T) {
	h := newHome(t)
	h.write(t, RESTPort+"=1\n")
	equal(t, h.load(t, nil, vars{RESTPort: ""}).RESTPort, 1)
	equal(t, h.load(t, nil, vars{RESTPort: "2"}).RESTPort, 2)
	c := h.load(t, vars{"rest-port": "0"}, vars{RESTPort: "2"})
	equal(t, c.RESTPort, 0)
	equal(t, c.Origin(RESTPort), FromFlag)
}

func TestGivenKeyBeatsRecordedSource(t *testing.T) {
	h := newHome(t)
	h.write(t, KeySource+"=keychain\n")
	equal(t, h.load(t, nil, nil).KeySource, "keychain")
	equal(t, h.load(t, nil, vars{UserMasterKey: hexKey, KeyFile: "k"}).KeySource, "env")
	equal(t, h.load(t, vars{"key-file": "k"}, nil).KeySource, "file")
	equal(t, h.load(t, nil, vars{UserMasterKey: hexKey, KeySource: "1Password"}).KeySource, "1password")
}

func TestPaths(t *testing.T) {
	h := newHome(t)
	file := h.write(t, KeyFile+"=my.key\n")
	t.Chdir(string(h))
	c := h.load(t, vars{"db": "v.db"}, vars{DataDir: "~/vault"})
	equal(t, c.DataDir, h.path("vault"))
	equal(t, c.DB, h.path("v.db"))
	equal(t, c.KeyFile, filepath.Join(filepath.Dir(file), "my.key"))
}

func TestPublicURL(t *testing.T) {
	h := newHome(t)
	equal(t, h.load(t, nil, vars{"MYCELIUM_PUBLIC_PORT": "9"}).PublicURL, "http://127.0.0.1:9")
	equal(t, h.load(t, nil, vars{"MYCELIUM_PUBLIC_URL": "https://example.org/me/"}).PublicURL, "https://example.org/me")
}

func TestBadValues(t *testing.T) {
	h := newHome(t)
	for _, tc := range [][3]string{
		{RESTPort, "65536", "0 to 65535"},
		{RESTPort, "-1", "0 to 65535"},
		{RESTHost, "localhost:80", "no port"},
		{RESTToken, "hunter2 two", "no spaces"},
		{"MYCELIUM_TZ", "Mars/Olympus", "IANA"},
		{"MYCELIUM_DEBUG", "maybe", "1 or 0"},
		{"MYCELIUM_PUBLIC_URL", "example.org", "https"},
		{"MYCELIUM_PUBLIC_URL", "https://me:hunter2@example.org", "password"},
		{DataDir, "~other/vault", "full path"},
		{DataDir, "$HOME/vault", "full path"},
		{KeySource, "vault", "keychain"},
		{KeyFile, hexKey, "looks like a key"},
		{OPUser, "Private/Mycelium", "op://"},
		{KCUser, "mycelium-system-key", "same keychain entry"},
	} {
		_, err := h.try(nil, vars{tc[0]: tc[1]})
		wantInvalid(t, err, tc[0], "environment", tc[2])
	}
	_, err := h.try(vars{"data-dir": ""}, nil)
	wantInvalid(t, err, "--data-dir", "empty")
	path := h.write(t, RESTPort+"=http\n")
	_, err = h.try(nil, nil)
	wantInvalid(t, err, RESTPort, path)
}

func TestHostsAreNormalised(t *testing.T) {
	for given, want := range map[string]string{"0.0.0.0": "0.0.0.0", "[::1]": "::1", "LocalHost": "localhost"} {
		equal(t, newHome(t).load(t, nil, vars{RESTHost: given}).RESTHost, want)
	}
}

func TestPrintedConfigHidesSecrets(t *testing.T) {
	c := newHome(t).load(t, nil, vars{RESTToken: "hunter2", UserMasterKey: "hunter2", "SYSTEM_KEY": "hunter2"})
	equal(t, string(c.RESTToken+c.UserMasterKey+c.SystemKey), strings.Repeat("hunter2", 3))
	encoded, err := json.Marshal(c)
	must(t, err)
	if text := fmt.Sprintf("%v %+v %#v %s", c, c, c, encoded); strings.Contains(text, "hunter2") {
		t.Errorf("a secret shows in %s", text)
	}
}

func BenchmarkLoad(b *testing.B) {
	h := newHome(b)
	h.write(b, KeySource+"=keychain\nMYCELIUM_TZ=Europe/Lisbon\n")
	for b.Loop() {
		h.load(b, nil, nil)
	}
}
