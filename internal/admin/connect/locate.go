package connect

import "runtime"

// Folder returns the folder that the client makes when it first runs.
func (c Client) Folder() string { return c.folder }

// ShellCommand spells a command so that it can be pasted into this system's usual shell.
func ShellCommand(program string, args ...string) string {
	return shellCommand(runtime.GOOS, program, args)
}
