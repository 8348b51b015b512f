//go:build !windows

package autostart

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kardianos/service"

	"mycelium/internal/memory"
)

// systemdUnit replaces the library's unit, which a user's systemd never starts (it is wanted by multi-user.target)
// and which does not escape % or $. It retries for ever, since a keychain may be unlocked late.
const systemdUnit = `[Unit]
Description={{Description}}
StartLimitIntervalSec=0

[Service]
ExecStart={{range Arguments}}{{.}} {{end}}
Restart=on-failure
RestartSec=30
UMask=0077
LimitCORE=0

[Install]
WantedBy=default.target
`

func newManager(program, dir string) (manager, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	c := &service.Config{
		Description: "Mycelium, a private memory for your AI assistants",
		Executable:  program, Arguments: []string{"service", "run", dir},
		Option: service.KeyValue{"UserService": true},
	}
	var m unixManager
	switch service.Platform() {
	case "darwin-launchd":
		c.Name, m.file = "local.mycelium", filepath.Join(home, "Library", "LaunchAgents", "local.mycelium.plist")
		c.Option["RunAtLoad"], c.Option["LogDirectory"] = true, filepath.Join(home, "Library", "Logs")
	case "linux-systemd":
		c.Name, m.file = "mycelium", filepath.Join(home, ".config", "systemd", "user", "mycelium.service")
		c.Option["SystemdScript"] = systemdUnit
		// systemd expands % everywhere, and $ in all but the program's path.
		escape := strings.NewReplacer("%", "%%", "$", "$$")
		c.Arguments = []string{
			strconv.Quote(strings.ReplaceAll(program, "%", "%%")), "service", "run", strconv.Quote(escape.Replace(dir)),
		}
	default: // the library would write to /etc
		return nil, memory.Errorf(memory.Unsupported,
			"this system runs neither systemd nor launchd; have its own service manager run `mycelium serve`")
	}
	m.Service, err = service.New(nil, c)
	return m, err
}

// unixManager makes the library's steps safe to repeat.
type unixManager struct {
	service.Service
	file string // the unit or the agent
}

func (m unixManager) Install() error {
	if _, err := os.Lstat(m.file); err == nil {
		return errors.New(m.file + " exists and is not ours to replace; move it away first")
	}
	err := m.Service.Install()
	if err != nil {
		_ = os.Remove(m.file) // it may not have been written
	}
	return err
}

func (m unixManager) Uninstall() error {
	if _, err := os.Lstat(m.file); errors.Is(err, fs.ErrNotExist) {
		return nil // it was removed by hand
	}
	return m.Service.Uninstall()
}
