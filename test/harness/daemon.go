package harness

import (
	"bytes"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"
)

// Daemon is a running listener.
type Daemon struct {
	Cmd  *exec.Cmd
	home *Home

	mu     sync.Mutex
	stderr bytes.Buffer
	exited chan struct{}
}

// Start starts the program, and stops it at the end of the test.
func (h *Home) Start(args ...string) *Daemon {
	h.T.Helper()
	d := &Daemon{Cmd: h.Command(args...), home: h, exited: make(chan struct{})}
	d.Cmd.Stderr = d
	if err := d.Cmd.Start(); err != nil {
		h.T.Fatal(err)
	}
	go func() {
		_ = d.Cmd.Wait() // Stop reports the status
		close(d.exited)
	}()
	h.T.Cleanup(func() { d.Stop() })
	return d
}

func (d *Daemon) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stderr.Write(p)
}

// Log returns what the program has written to stderr.
func (d *Daemon) Log() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stderr.String()
}

// URL waits for the listener of that name to be announced, and returns its
// address without a path.
func (d *Daemon) URL(name string) string {
	d.home.T.Helper()
	announcement := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + `: (http://[^/\s]+).*\n`)
	for deadline := time.After(time.Minute); ; {
		if m := announcement.FindStringSubmatch(d.Log()); m != nil {
			return m[1]
		}
		select {
		case <-time.After(5 * time.Millisecond):
			continue
		case <-d.exited:
		case <-deadline:
		}
		d.home.T.Fatalf("%s was not announced:\n%s", name, d.Log())
	}
}

// Stop asks the program to end, waits for it, and returns its exit status.
func (d *Daemon) Stop() int {
	if d.Cmd.Process.Signal(syscall.SIGTERM) != nil {
		_ = d.Cmd.Process.Kill() // it has ended already, or this is Windows
	}
	<-d.exited
	return d.Cmd.ProcessState.ExitCode()
}
