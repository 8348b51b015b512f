package config

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// Record stores one setting in the config file, atomically, and keeps every
// other line. It refuses a value that [Load] would refuse. c is not changed.
func (c *Config) Record(name, value string) error {
	return c.edit(func(f *file) error { return c.put(f, name, value) })
}

// Remember lets a later process with an empty environment reach this vault's
// key. Call it after making a vault or storing a key, with the key's source.
//
// It records the source and the settings that locate the key in it, and links
// the usual folders to any that XDG variables moved. It never replaces what is
// recorded, which another vault may depend on; a warning says so instead. The
// env source needs no record, and may be passed for the links alone.
func (c *Config) Remember(source string) (warnings []string, err error) {
	warnings = c.linkPlainFolders()
	if source == "env" {
		return warnings, nil
	}
	wanted := [][2]string{{KeySource, source}}
	add := func(name, value string) {
		if c.given(name) {
			wanted = append(wanted, [2]string{name, value})
		}
	}
	switch source {
	case "file":
		add(KeyFile, c.KeyFile)
	case "keychain":
		add(KCAccount, c.KCAccount)
		add(KCUser, c.KCUser)
		add(KCSystem, c.KCSystem)
	case "1password":
		add(OPUser, c.OPUser)
		add(OPSystem, c.OPSystem)
	}
	err = c.edit(func(f *file) error {
		recorded := f.values[KeySource] != ""
		for _, w := range wanted {
			switch name, value := w[0], w[1]; {
			case f.values[name] == value:
			case recorded || f.values[name] != "":
				warnings = append(warnings, fmt.Sprintf(
					"%s already says where a key is kept, and was not changed: to use this key from now on, "+
						"set %s=%s there", c.File, name, value))
			default:
				if err := c.put(f, name, value); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return warnings, err
}

func (c *Config) put(f *file, name, value string) error {
	s, ok := lookup(name)
	if !ok || s.EnvOnly {
		return memory.Errorf(memory.Invalid,
			"%s is not a setting of the config file: check its spelling, or set it in the environment", name)
	}
	scratch := *c
	if err := scratch.apply(s, value, FromFile); err != nil {
		return err
	}
	return f.set(name, value)
}

// edit rewrites the config file under a lock, so that racing edits all count.
func (c *Config) edit(change func(*file) error) error {
	if c.File == "" {
		return memory.Errorf(memory.Unavailable,
			"this account has no home folder to keep a config file in: set HOME, "+
				"or give the settings in the environment")
	}
	failed := func(err error) error {
		return memory.Errorf(memory.Unavailable,
			"cannot update %s (%v): make its folder writable, or give the settings in the environment", c.File, err)
	}
	dir := filepath.Dir(c.File)
	if err := fsutil.PrivateDir(dir); err != nil {
		return failed(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	unlock, err := fsutil.Lock(ctx, filepath.Join(dir, ".config.lock"))
	if err != nil {
		return failed(err)
	}
	defer unlock()

	f, err := readFile(c.File)
	if err != nil {
		return err
	}
	before := string(f.bytes())
	if err := change(f); err != nil || string(f.bytes()) == before {
		return err
	}
	if err := fsutil.WriteFile(c.File, f.bytes()); err != nil {
		return failed(err)
	}
	return nil
}
