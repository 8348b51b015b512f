// Package autostart has the system run Mycelium whenever its owner is logged in. It installs a systemd user unit, a
// launchd agent or a Windows scheduled task. None of them needs an administrator.
package autostart

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// Plan is what the service does. It holds no secret.
type Plan struct {
	Program  string            `json:"program"`
	Settings map[string]string `json:"settings,omitempty"`
	Flags    []string          `json:"flags,omitempty"`  // as `serve` takes them
	Follow   []string          `json:"follow,omitempty"` // absolute paths
}

// Service is the one service that a user can have. The system is told only to run `PROGRAM service run DIR`; the rest
// is in the plan, so it is the same on every system.
type Service struct {
	Dir string // holds the plan, and the state of the latest run
}

// manager is the system's service manager.
type manager interface {
	Install() error
	Uninstall() error
	Start() error
	Stop() error
}

func (s Service) planFile() string  { return filepath.Join(s.Dir, "plan.json") }
func (s Service) stateFile() string { return filepath.Join(s.Dir, "state.json") }
func (s Service) lockFile() string  { return filepath.Join(s.Dir, "running.lock") }

// ErrNotInstalled is returned when there is no service.
var ErrNotInstalled = memory.Errorf(memory.NotFound, "the service is not installed; run `mycelium service install`")

// Plan returns the installed plan.
func (s Service) Plan() (plan Plan, err error) {
	text, err := os.ReadFile(s.planFile())
	if errors.Is(err, fs.ErrNotExist) {
		return plan, ErrNotInstalled
	}
	if err != nil || json.Unmarshal(text, &plan) != nil {
		return plan, memory.Errorf(memory.Damaged,
			"%s cannot be read; run `mycelium service install` again", s.planFile())
	}
	return plan, nil
}

// Install replaces any earlier service with one that follows plan. It does not start it.
func (s Service) Install(plan Plan) error {
	if err := s.Uninstall(); err != nil && !errors.Is(err, ErrNotInstalled) {
		return err
	}
	m, err := newManager(plan.Program, s.Dir)
	if err != nil {
		return err
	}
	if err := writeJSON(s.planFile(), plan); err != nil {
		return err
	}
	if err := m.Install(); err != nil {
		return errors.Join(refused("install", err), os.Remove(s.planFile()))
	}
	return nil
}

// Uninstall stops the service and removes it.
func (s Service) Uninstall() error {
	return s.control("remove", func(m manager) error {
		_ = m.Stop() // it may not be running
		if err := m.Uninstall(); err != nil {
			return err
		}
		_ = os.Remove(s.stateFile()) // it may never have run
		return os.Remove(s.planFile())
	})
}

// Start starts the service, or starts it afresh if it is running.
func (s Service) Start() error {
	return s.control("start", func(m manager) error {
		_ = m.Stop()                 // it may not be running
		_ = os.Remove(s.stateFile()) // so that an earlier failure is not taken for this run's
		return m.Start()
	})
}

// Stop stops the service until the next login.
func (s Service) Stop() error { return s.control("stop", manager.Stop) }

func (s Service) control(verb string, do func(manager) error) error {
	plan, err := s.Plan()
	if errors.Is(err, ErrNotInstalled) { // a damaged plan must not keep the service from being removed
		return err
	}
	m, err := newManager(plan.Program, s.Dir)
	if err != nil {
		return err
	}
	if err := do(m); err != nil {
		return refused(verb, err)
	}
	return nil
}

func refused(verb string, err error) error {
	return memory.Errorf(memory.Unavailable,
		"cannot %s the service (%v). This needs your own login session, so run it without sudo or su", verb, err)
}

// State is what the latest run has reported.
type State struct {
	Running bool   `json:"-"`
	Address string `json:"address,omitempty"` // of the portal, once it is served
	Failure string `json:"failure,omitempty"` // why the run ended
}

// State asks the service itself, not the manager: systemd calls a service that fails at every start "activating".
func (s Service) State(ctx context.Context) (state State) {
	text, err := os.ReadFile(s.stateFile())
	if err != nil || json.Unmarshal(text, &state) != nil {
		return State{}
	}
	unlock, err := s.lock(ctx, 50*time.Millisecond)
	if state.Running = err != nil && state.Address != ""; err == nil {
		unlock()
	}
	return state
}

// Run marks the service as running while serve runs, and records why it failed. serve calls ready once it listens.
func (s Service) Run(ctx context.Context, serve func(ready func(address string)) error) error {
	unlock, err := s.lock(ctx, 15*time.Second) // an earlier run may still be finishing its requests
	if err != nil {
		return memory.Errorf(memory.Busy, "the service is running already; see `mycelium service status`")
	}
	defer unlock()
	report := func(state State) { _ = writeJSON(s.stateFile(), state) } // serving matters more than its status
	report(State{})
	if err = serve(func(address string) { report(State{Address: address}) }); err != nil {
		report(State{Failure: err.Error()})
	}
	return err
}

func (s Service) lock(ctx context.Context, wait time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return fsutil.Lock(ctx, s.lockFile())
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err = errors.Join(err, fsutil.PrivateDir(filepath.Dir(path))); err != nil {
		return err
	}
	return fsutil.WriteFile(path, append(text, '\n'))
}
