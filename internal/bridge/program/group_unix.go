//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes a timeout end the program's children too: a hung script is
// usually waiting for one.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
