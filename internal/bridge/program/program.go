// Package program runs the owner's helper programs: without a shell, within a
// deadline, and with errors that name neither their path nor their output.
package program

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"time"

	"mycelium/internal/memory"
)

const (
	// MaxOutput is the most that a backend may say in one reply.
	MaxOutput = 32 << 20
	// MaxAtOnce is how many calls one backend is given at a time.
	MaxAtOnce = 4
)

// Program is something to run. It is safe for concurrent use. One that is not
// installed fails with [memory.NotFound].
type Program struct {
	label, path string
	env         []string
	running     chan struct{}
}

// New returns the program at path, which errors call label. env is its whole environment.
func New(label, path string, env []string) *Program {
	return &Program{label, path, env, make(chan struct{}, MaxAtOnce)}
}

// Output runs the program and returns its stdout.
func (p *Program) Output(ctx context.Context, args ...string) ([]byte, error) {
	var out capped
	err := p.run(ctx, &out, args)
	if out.overflowed {
		return nil, memory.Errorf(memory.Unavailable, "%s printed more than %s", p.label, memory.Size(MaxOutput))
	}
	return out.kept.Bytes(), err
}

// Run runs the program and discards what it prints.
func (p *Program) Run(ctx context.Context, args ...string) error { return p.run(ctx, nil, args) }

func (p *Program) run(ctx context.Context, stdout io.Writer, args []string) error {
	late := memory.Errorf(memory.Unavailable, "%s did not finish in time", p.label)
	select {
	case p.running <- struct{}{}:
		defer func() { <-p.running }()
	case <-ctx.Done():
		return late
	}
	cmd := exec.CommandContext(ctx, p.path, args...)
	// WaitDelay ends the wait for a child's child that keeps the pipe open.
	cmd.Env, cmd.Stdout, cmd.WaitDelay = p.env, stdout, time.Second
	killAsGroup(cmd)
	err := cmd.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return late
	case cmd.ProcessState != nil:
		return memory.Errorf(memory.Unavailable, "%s failed (%s)", p.label, cmd.ProcessState)
	}
	return p.cannotStart(err)
}

// Check says why the program cannot be started, without starting it.
func (p *Program) Check() error {
	if _, err := exec.LookPath(p.path); err != nil {
		return p.cannotStart(err)
	}
	return nil
}

func (p *Program) cannotStart(err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return memory.Errorf(memory.NotFound,
			"%s was not found; the owner must install it or correct its setting", p.label)
	}
	return memory.Errorf(memory.Unavailable,
		"%s could not be started; the owner must check that it is executable", p.label)
}

// capped is a buffer that fails past [MaxOutput].
type capped struct {
	kept       bytes.Buffer
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	if c.kept.Len()+len(p) > MaxOutput {
		c.overflowed = true
		return 0, io.ErrShortWrite
	}
	return c.kept.Write(p)
}
