package login

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"time"

	"mycelium/internal/memory"
)

const (
	// hookSendTimeout is how long a hook's client is kept waiting for the server after a turn.
	hookSendTimeout = 1500 * time.Millisecond
	briefingTimeout = 4 * time.Second
	// slowPause is how long hooks leave a server alone after it made one of them wait in vain.
	slowPause = time.Minute
)

// HookVault is the vault for a coding agent's hook. It opens the login for each call, because many events need none.
type HookVault struct{ Place Place }

// Briefing returns the server's briefing. If there is none to be had in time, it tells the agent so.
func (v HookVault) Briefing(ctx context.Context, folder string) (string, error) {
	r, err := v.Place.Open(ctx)
	if err != nil {
		return "", err
	}
	r.flushBriefly(ctx)
	if ctx, err = r.narrow(ctx); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, briefingTimeout)
	defer cancel()
	arguments, _ := json.Marshal(map[string]string{"project": folder}) // a string always encodes
	text, err := r.callTool(ctx, "getContext", arguments)
	if IsAway(err) {
		return "There is no briefing now." + sentence(err) + " What is said here waits on this machine until then.", nil
	}
	return r.stuckNote() + text, err
}

// Store queues the messages, and then tries briefly to send them.
func (v HookVault) Store(ctx context.Context, messages []memory.Message) error {
	for i := range messages {
		if err := messages[i].Check(); err != nil {
			return err
		}
	}
	r, err := v.Place.Open(ctx)
	if err != nil {
		return err
	}
	narrowed, err := r.narrow(ctx)
	if err != nil || memory.ViewerOf(narrowed).Grant.ReadOnly {
		return err // a refusal is no fault, and these turns must not be stored later either
	}
	if err := r.enqueue(narrowed, memory.ViaHook, messages); err != nil {
		return err
	}
	r.flushBriefly(ctx)
	return nil
}

// flushBriefly sends what it can in a moment. What is left goes with the next hook, command or stdio server.
func (r *Remote) flushBriefly(ctx context.Context) {
	if mark, err := os.Stat(r.path(slowMark)); err == nil && isRecent(mark, slowPause) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, hookSendTimeout)
	defer cancel()
	if away, ok := errors.AsType[awayError](r.Flush(ctx, false)); ok && away.slow {
		_ = os.WriteFile(r.path(slowMark), []byte("\n"), 0o600) // without it, the next hook only waits again
	}
}
