// Package hook answers the events that coding agents send to their hooks. It briefs an agent when a conversation
// starts, and stores each turn when it ends.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
)

// Vault is all that a hook needs of the memory.
type Vault interface {
	// Briefing returns the briefing for an agent that works in folder, which may be "".
	Briefing(ctx context.Context, folder string) (string, error)
	// Store adds the messages. One whose id is known, or was forgotten, is left out without an error.
	Store(ctx context.Context, messages []memory.Message) error
}

// Hook handles the events of one client.
type Hook struct {
	Client string // as `connect` names it
	Vault  Vault
	// StateDir holds how far each transcript has been read. Losing it costs only time.
	StateDir string
}

// TimeoutSeconds is the longest that [Hook.Run] takes.
const TimeoutSeconds = 10

// briefingSize stays under the 10,000 characters at which Claude Code replaces a hook's output with a preview.
const briefingSize = 9_500

// Run reads one event, and returns what to print. It returns in time whatever the vault or the input does, and may
// then leave work running, so the process should exit after it.
func (h Hook) Run(ctx context.Context, in io.Reader) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, TimeoutSeconds*time.Second)
	defer cancel()
	var output string
	done := make(chan error, 1)
	go func() {
		// A panic would exit with status 2, which tells a client to block the turn.
		err := errors.New("the hook failed unexpectedly; run `mycelium doctor`")
		defer func() { _ = recover(); done <- err }()
		output, err = h.handle(ctx, in)
	}()
	select {
	case err := <-done:
		return output, err
	case <-ctx.Done():
		return "", fmt.Errorf("the hook gave up after %d seconds, so as not to hold up the assistant; "+
			"if this goes on, run `mycelium doctor`", TimeoutSeconds)
	}
}

func (h Hook) handle(ctx context.Context, in io.Reader) (string, error) {
	// PowerShell puts a byte order mark before what it pipes.
	text := transform.NewReader(io.LimitReader(in, memory.MaxRequest), unicode.BOMOverride(transform.Nop))
	var e event
	if json.NewDecoder(text).Decode(&e) != nil || e.Name == "" && e.VSCodeName == "" {
		return "", fmt.Errorf("stdin is not a hook event; the client runs this command itself once you run "+
			"`mycelium connect %s --hook`", h.Client)
	}
	switch {
	case h.Client == "claude-code" && e.fromAnotherClient(), e.Subagent != "":
		return "", nil
	case strings.EqualFold(e.Name, "SessionStart"):
		h.dropOldPositions()
		return h.brief(ctx, &e)
	case e.Name == "beforeSubmitPrompt":
		return `{"continue":true}`, h.capture(ctx, &e)
	}
	return "", h.capture(ctx, &e)
}

func (h Hook) brief(ctx context.Context, e *event) (string, error) {
	text, err := h.Vault.Briefing(ctx, projectOf(e.folder()))
	if err != nil {
		return "", err
	}
	const (
		top = "From Mycelium, the person's memory. It records this conversation by itself, " +
			"so do not call captureMessage.\n\n"
		bottom = "\n\n(Call getContext for the rest.)"
	)
	if start := reply.Prefix(text, briefingSize-len(top+bottom)); len(start) < len(text) {
		text = start[:max(0, strings.LastIndexByte(start, '\n'))] + bottom
	}
	type object = map[string]any
	var output object
	switch text = top + text; h.Client {
	case "claude-code":
		return text, nil
	case "cursor":
		output = object{"additional_context": text}
	default:
		output = object{"hookSpecificOutput": object{"hookEventName": e.Name, "additionalContext": text}}
	}
	encoded, err := json.Marshal(output)
	return string(encoded), err
}

// capture stores what the event brings. Codex and Cursor put the words in the event. Claude Code and Gemini CLI name
// a transcript, which alone has the ids of their messages.
func (h Hook) capture(ctx context.Context, e *event) error {
	switch h.Client {
	case "claude-code":
		return h.captureClaude(ctx, e)
	case "gemini":
		return h.captureGemini(ctx, e)
	case "codex":
		prompt := e.Prompt
		// An editor puts the open files before the person's words.
		if _, typed, found := strings.Cut(prompt, "## My request for Codex:"); found {
			prompt = typed
		}
		return h.store(ctx, e.exchange("codex", e.CodexTurn, prompt, e.CodexReply))
	}
	return h.store(ctx, e.exchange("cursor", e.CursorTurn, e.Prompt, e.CursorReply))
}

func (h Hook) store(ctx context.Context, messages []memory.Message) error {
	if len(messages) == 0 {
		return nil // without opening the vault
	}
	return h.Vault.Store(ctx, messages)
}
