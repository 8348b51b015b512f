// Package config resolves Mycelium's settings and locations. Flags beat the
// environment, which beats the config file. One table, [Settings], declares
// them all.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// Config holds every setting, checked and typed. Paths are absolute.
type Config struct {
	DataDir string
	DB      string
	Zone    *time.Location
	Debug   bool
	Tools   ToolSet
	// Client names the local client that started this process, or is empty.
	Client string

	RESTPort  int // 0 means any free port
	RESTHost  string
	RESTToken Secret

	Meaning Meaning
	Backup  Backup
	Public
	Remote Remote
	Bridge Bridge

	KeySource      string // "" when nothing chooses one
	KeyFile        string // "" unless the user named one
	KeyDir         string // holds the default key file; "" without a home folder
	CredentialsDir string // systemd's credentials, if it supplies any
	KCAccount      string
	KCUser         string
	KCSystem       string
	OPUser         string
	OPSystem       string
	UserMasterKey  Secret
	SystemKey      Secret

	File     string   // the config file, which need not exist; "" without a home folder
	Warnings []string // for stderr

	folders folders
	origins map[string]Origin
	passed  map[string]string // what [Config.Given] returns
	// hasRelativePaths is whether the config file gives a path from its own folder.
	hasRelativePaths bool
}

// ToolSet says which tools a client is shown.
type ToolSet string

// The tool sets.
const (
	AllTools  ToolSet = "all"
	CoreTools ToolSet = "core" // the few that daily work needs
)

// Origin says where a setting's value came from.
type Origin string

// The origins, weakest first.
const (
	FromDefault Origin = "default"
	FromFile    Origin = "config file"
	FromEnv     Origin = "environment"
	FromFlag    Origin = "flag"
)

// Origin reports where the named setting came from.
func (c *Config) Origin(name string) Origin { return c.origins[name] }

// Given returns the settings that another process needs in order to act like this one: those that came from flags
// and variables. Secrets are left out.
func (c *Config) Given() map[string]string {
	given := maps.Clone(c.passed)
	delete(given, Debug)
	delete(given, Client)
	if given[KeySource] == "env" {
		delete(given, KeySource)
	}
	return given
}

// UserFolders returns the user's home folder, and the folder where other programs keep their settings.
func (c *Config) UserFolders() (home, config string) {
	return c.folders.home, cmp.Or(c.folders.roaming, c.folders.config)
}

// Load resolves every setting, and writes nothing. flags holds the flags that
// were given, keyed by [Setting.Flag]. An empty variable counts as unset. A bad
// value is a [memory.Invalid] error.
func Load(flags map[string]string, getenv func(string) string) (*Config, error) {
	return load(runtime.GOOS, flags, getenv)
}

func load(goos string, flags map[string]string, getenv func(string) string) (*Config, error) {
	f := findFolders(goos, getenv, accountHome)
	c := &Config{
		File:           under(f.configFolder().current(), configFile),
		KeyDir:         f.keyFolder().current(),
		CredentialsDir: getenv("CREDENTIALS_DIRECTORY"),
		folders:        f,
		origins:        make(map[string]Origin, len(table)),
		passed:         map[string]string{},
	}
	file, err := readFile(c.File)
	if err != nil {
		return nil, err
	}
	c.Warnings = file.warnings
	for _, s := range table {
		text, origin := s.Default, FromDefault
		if v, ok := flags[s.Flag]; ok && s.Flag != "" {
			text, origin = v, FromFlag
		} else if v := getenv(s.Name); strings.TrimSpace(v) != "" {
			text, origin = v, FromEnv
		} else if v := file.values[s.Name]; v != "" {
			text, origin = v, FromFile
		}
		c.origins[s.Name] = origin
		if text == "" && origin == FromDefault {
			continue
		}
		if err := c.apply(s, text, origin); err != nil {
			return nil, err
		}
	}
	if err := c.complete(getenv); err != nil {
		return nil, err
	}
	return c, nil
}

// apply parses text into the setting's field.
func (c *Config) apply(s Setting, text string, origin Origin) error {
	in := input{text: strings.TrimSpace(text), home: c.folders.home}
	in.resolved = new(in.text)
	where := "the environment"
	switch origin {
	case FromDefault, FromEnv:
	case FromFlag:
		where = "--" + s.Flag
	case FromFile:
		where, in.base = c.File, filepath.Dir(c.File)
	}
	switch {
	case in.text == "":
		return memory.Errorf(memory.Invalid, "%s from %s is empty: give it a value, or leave it out", s.Name, where)
	case !s.Secret && looksLikeKey(in.text):
		// Accepted, it would turn up in messages and file names.
		return memory.Errorf(memory.Invalid,
			"%s from %s looks like a key: remove it, and pass a key in %s or to `mycelium key restore`", s.Name, where,
			UserMasterKey)
	}
	if err := s.set(c, in); err != nil {
		shown := strconv.Quote(in.text)
		if s.Secret || len(in.text) >= 64 || strings.Contains(in.text, "@") {
			shown = "not valid"
		}
		return memory.Errorf(memory.Invalid, "%s from %s is %s: %v", s.Name, where, shown, err)
	}
	if origin == FromFile && *in.resolved != in.text && !filepath.IsAbs(in.text) && in.text[0] != '~' {
		c.hasRelativePaths = true
	}
	mayHoldPassword := strings.Contains(in.text, "://") && strings.Contains(in.text, "@")
	if (origin == FromEnv || origin == FromFlag) && !s.Secret && !mayHoldPassword {
		c.passed[s.Name] = *in.resolved
	}
	return nil
}

// complete fills in the computed defaults.
func (c *Config) complete(getenv func(string) string) error {
	if c.DataDir == "" {
		c.DataDir = c.folders.dataFolder().current()
	}
	if c.DataDir == "" {
		return memory.Errorf(memory.Invalid,
			"this account has no home folder to keep the vault in: set %s or HOME", DataDir)
	}
	if c.DB == "" {
		c.DB = filepath.Join(c.DataDir, vaultFile)
	}
	if c.Zone == nil {
		c.Zone = systemZone(getenv("TZ"), "/etc/localtime")
	}
	if c.PublicURL == "" {
		c.PublicURL = fmt.Sprintf("http://127.0.0.1:%d", c.PublicPort)
	}
	// A key or key file given for this run beats the source that init recorded.
	if !c.given(KeySource) {
		if c.given(UserMasterKey) {
			c.KeySource, c.origins[KeySource] = "env", FromEnv
		} else if c.given(KeyFile) {
			c.KeySource, c.origins[KeySource] = "file", c.origins[KeyFile]
		}
	}
	if c.KCUser == c.KCSystem {
		return memory.Errorf(memory.Invalid,
			"%s (%s) and %s (%s) name the same keychain entry, so one key would replace the other: change either",
			KCUser, c.origins[KCUser], KCSystem, c.origins[KCSystem])
	}
	return nil
}

// given reports whether a setting was supplied for this run alone.
func (c *Config) given(name string) bool {
	return c.origins[name] == FromEnv || c.origins[name] == FromFlag
}
