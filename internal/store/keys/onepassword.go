package keys

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// opPrograms are tried in order. Desktop clients start servers with a PATH
// that lacks the usual install folders.
var opPrograms = []string{"op", "/opt/homebrew/bin/op", "/usr/local/bin/op", "/usr/bin/op"}

// loadOnePassword never reports [ErrNoKey]: op's exit status does not tell a
// missing item from a locked account.
func loadOnePassword(ctx context.Context, o Options) (Result, error) {
	where := "1Password (" + o.OPUser + ")"
	text, err := opRead(ctx, o, "MYCELIUM_OP_USER", o.OPUser)
	if err != nil {
		return Result{}, err
	}
	k, err := parse(text, "the key in "+where)
	if err != nil {
		return Result{}, err
	}
	if o.OPSystem != "" {
		if text, err = opRead(ctx, o, "MYCELIUM_OP_SYSTEM", o.OPSystem); err == nil {
			err = checkSystem(k, text, "MYCELIUM_OP_SYSTEM")
		}
	}
	return Result{Key: k, Source: SourceOnePassword, Where: where}, err
}

// opRead returns the secret at ref. Nothing that op prints reaches an error.
func opRead(ctx context.Context, o Options, setting, ref string) (string, error) {
	// This also keeps a key pasted in place of the reference out of argv.
	if !strings.HasPrefix(ref, "op://") {
		return "", memory.Errorf(memory.Invalid,
			"the key source is 1password: set %s to a reference such as op://Private/Mycelium/password", setting)
	}
	var program string
	for _, name := range opPrograms {
		if path, err := exec.LookPath(name); err == nil {
			program = path
			break
		}
	}
	if program == "" {
		return "", memory.Errorf(memory.Unavailable,
			"the key source is 1password, but `op` was not found: install the 1Password CLI, or add its folder to PATH")
	}

	ctx, cancel := context.WithTimeout(ctx, o.timeout())
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "read", "--no-newline", ref)
	cmd.Env = childEnv()
	if os.Getenv("HOME") == "" { // op finds its accounts through HOME
		if u, err := user.Current(); err == nil {
			cmd.Env = append(cmd.Env, "HOME="+u.HomeDir)
		}
	}
	// op may leave a daemon holding its output open.
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", memory.Errorf(memory.Unavailable,
			"`op read %s` failed (%v): unlock 1Password, run `op signin` or set OP_SERVICE_ACCOUNT_TOKEN, "+
				"and check that the item exists; "+
				"Mycelium cannot create it, so for a new vault save the output of `openssl rand -hex 32` there",
			ref, cmp.Or(ctx.Err(), err))
	}
	return string(out), nil
}
