package program

import "os/exec"

// killAsGroup does nothing on Windows, where a timeout ends the program alone.
func killAsGroup(*exec.Cmd) {}
