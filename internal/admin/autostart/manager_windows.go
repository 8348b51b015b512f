package autostart

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
)

// taskManager drives the Task Scheduler; see taskTemplate for why.
type taskManager struct {
	program, dir string
	user         *user.User
}

func newManager(program, dir string) (manager, error) {
	u, err := user.Current()
	return taskManager{program, dir, u}, err
}

// schtasks names the task after its user, because all users' tasks share one list.
func (m taskManager) schtasks(args ...string) error {
	args = append(args, "/TN", "Mycelium for "+filepath.Base(m.user.Username))
	if output, err := exec.Command("schtasks.exe", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
	}
	return nil
}

func (m taskManager) Install() error {
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	text, err := encoder.Bytes([]byte(scheduledTask(m.user.Username, m.program, m.dir)))
	path := filepath.Join(m.dir, "task.xml")
	if err = errors.Join(err, os.WriteFile(path, text, 0o600)); err != nil {
		return err
	}
	return errors.Join(m.schtasks("/Create", "/F", "/XML", path), os.Remove(path))
}

func (m taskManager) Uninstall() error {
	if registered := m.schtasks("/Query") == nil; !registered {
		return nil // it was removed by hand
	}
	return m.schtasks("/Delete", "/F")
}

func (m taskManager) Start() error { return m.schtasks("/Run") }
func (m taskManager) Stop() error  { return m.schtasks("/End") }
