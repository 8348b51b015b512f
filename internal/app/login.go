package app

import (
	"context"
	"io"
	"net/http"
	"path/filepath"

	"mycelium/internal/admin/login"
	"mycelium/internal/memory"
	"mycelium/internal/serve/machine"
)

// Login returns the place of this machine's login to a vault served elsewhere.
func (h *Host) Login() login.Place {
	return login.Place{
		Dir: filepath.Join(h.Config.DataDir, "login"), Keys: h.Storage().KeyOptions(), Zone: h.Config.Zone,
		Narrow: h.narrow,
	}
}

// RequireOwnVault fails on a machine that is logged in, where what cannot be done.
func (h *Host) RequireOwnVault(what string) error {
	if !h.Login().Exists() {
		return nil
	}
	return memory.Errorf(memory.Unsupported, "%s works only on the vault's own machine, and this one is logged in "+
		"to the vault at %s. Do it there, or run `mycelium logout` to use a vault of this machine's",
		what, h.Login().Address())
}

// RelayStdio serves one MCP client from the vault that this machine is logged in to.
func (h *Host) RelayStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	remote, err := h.Login().Open(ctx)
	if err != nil {
		return err
	}
	grant, _ := h.LocalGrant() // each call reports a grant that cannot be read
	offer := h.offer(grant.ReadOnly)
	return remote.ServeStdio(ctx, in, out, login.StdioOptions{Info: serverInfo(), Offer: offer, Log: h.Log})
}

// machineRoutes serves the machines that are logged in to this vault.
func (a *App) machineRoutes() http.Handler {
	return machine.Server{Vault: a.Vault, Registry: a.Registry}.Handler()
}

// LoginStatus describes the login of a machine.
type LoginStatus struct {
	Address  string
	KeyPlace string
	// Trouble says why the server cannot be used, and is nil if it can.
	Trouble error
	Backlog login.Backlog
	// LocalVault is the path of a vault on this machine that the login hides, or "".
	LocalVault string
}

// LoginStatus asks the server whether it answers. If send is set, it first sends what waits.
func (h *Host) LoginStatus(ctx context.Context, send bool) (LoginStatus, error) {
	remote, err := h.Login().Open(ctx)
	if err != nil {
		return LoginStatus{}, err
	}
	s := LoginStatus{Address: remote.Address, KeyPlace: remote.KeyPlace, Trouble: remote.Ping(ctx)}
	if s.Trouble == nil && send {
		s.Trouble = remote.Flush(ctx, true)
	}
	if exists, _ := h.HasVault(); exists { // any other file there is no concern of a login's
		s.LocalVault = h.Config.DB
	}
	s.Backlog, err = remote.Backlog()
	return s, err
}

// examineLogin is [Host.examineVault] for a machine that is logged in.
func (h *Host) examineLogin(ctx context.Context) []Finding {
	s, err := h.LoginStatus(ctx, false)
	if err != nil {
		return failed("This machine's login cannot be used.", err)
	}
	findings := []Finding{{Fine, "This machine is logged in to the vault at " + s.Address + ", which answers.", ""}}
	if s.Trouble != nil {
		findings = failed("This machine is logged in to the vault at "+s.Address+", but cannot use it.", s.Trouble)
	}
	waiting := Finding{Fine, s.Backlog.String(), ""}
	switch {
	case s.Backlog.Damaged > 0:
		waiting.Level, waiting.Remedy = Problem, "A damaged file cannot be sent. Once nothing else waits, "+
			"run `mycelium logout --force`, and log in again."
	case s.Backlog.Stuck():
		waiting.Level, waiting.Remedy = Problem, "Put that right, then run `mycelium status` to send it."
	case s.Backlog != login.Backlog{}:
		waiting.Level, waiting.Remedy = Notice, "It is sent by itself, or at once by `mycelium status`."
	}
	if findings = append(findings, waiting); s.LocalVault != "" {
		findings = append(findings, Finding{Notice,
			"The vault at " + s.LocalVault + " is not used while this machine is logged in.",
			"`mycelium logout` brings it back."})
	}
	return findings
}

// reachesVault checks that this process can get the key to the vault, or to the login.
func (h *Host) reachesVault(ctx context.Context) (err error) {
	if h.Login().Exists() {
		_, err = h.Login().Open(ctx)
	} else {
		_, err = h.Key(ctx)
	}
	return err
}
