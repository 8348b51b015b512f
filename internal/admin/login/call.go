package login

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
)

const (
	// catchUpTimeout is how long a call lets the captures before it go first.
	catchUpTimeout = 5 * time.Second
)

// rpc calls an MCP method. The server keeps no session, so each call stands alone.
func (r *Remote) rpc(ctx context.Context, method string, params, result any) error {
	var body strings.Builder
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // which would push a large text over the server's limit
	if encoder.Encode(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) != nil {
		return memory.Errorf(memory.Invalid, "the arguments are not valid JSON; send a JSON object")
	}
	return r.post(ctx, oauth.MCPPath, bodyOf([]byte(body.String())), result)
}

func (r *Remote) callTool(ctx context.Context, name string, arguments []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	params := map[string]any{"name": name}
	if text := strings.TrimSpace(strings.TrimPrefix(string(arguments), "\ufeff")); text != "" {
		params["arguments"] = json.RawMessage(text)
	}
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	if err := r.rpc(ctx, "tools/call", params, &result); err != nil {
		return "", err
	}
	var text strings.Builder
	for _, block := range result.Content {
		text.WriteString(block.Text)
	}
	if result.IsError {
		return "", memory.Errorf(memory.Invalid, "%s", text.String())
	}
	return text.String(), nil
}

// Call runs a tool in the vault. While the server is away, captures wait on disk and other tools fail.
func (r *Remote) Call(ctx context.Context, name string, arguments []byte) (string, error) {
	ctx, err := r.narrow(ctx)
	if err != nil {
		return "", err
	}
	now := time.Now().In(r.Zone)
	switch name {
	case "captureMessage":
		args, err := tool.Decode[service.MessageArgs](arguments)
		if err != nil {
			return r.relayUnread(ctx, name, arguments, err)
		}
		return r.captureMessage(ctx, arguments, args, now)
	case "importMessages":
		args, err := tool.Decode[service.ImportArgs](arguments)
		if err != nil {
			return r.relayUnread(ctx, name, arguments, err)
		}
		return r.importMessages(ctx, arguments, args, now)
	case "forget":
		return r.forget(ctx, arguments)
	case "getContext":
		text, err := r.relay(ctx, name, arguments)
		if err != nil {
			return "", err
		}
		return r.stuckNote() + text, nil
	}
	return r.relay(ctx, name, arguments)
}

// relay calls a tool after the captures that wait, so that it finds them.
func (r *Remote) relay(ctx context.Context, name string, arguments []byte) (string, error) {
	r.catchUp(ctx)
	return r.callTool(ctx, name, arguments)
}

// relayUnread passes on a capture that this release cannot read, since a newer server may. It cannot wait, so if
// the server is away, the call fails with problem.
func (r *Remote) relayUnread(ctx context.Context, name string, arguments []byte, problem error) (string, error) {
	text, err := r.relay(ctx, name, arguments)
	if IsAway(err) {
		return "", problem
	}
	return text, err
}

func (r *Remote) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	_ = r.Flush(ctx, false) // what fails stays in the queue
}

// stuckNote opens a briefing with a warning, if captures are stuck.
func (r *Remote) stuckNote() string {
	if backlog, err := r.Backlog(); err == nil && backlog.Stuck() {
		return "Tell the person that some captures have not reached their vault, and to run `mycelium status`. " +
			backlog.String() + "\n\n"
	}
	return ""
}

// forget takes the item out of the queue before anything is sent, so that its text never leaves this machine.
func (r *Remote) forget(ctx context.Context, arguments []byte) (string, error) {
	args, err := tool.Decode[service.RefArg](arguments)
	if err != nil || !slices.Contains([]memory.Kind{memory.KindMessage, memory.KindConversation}, args.Type) {
		return r.relay(ctx, "forget", arguments)
	}
	withdrawn, err := r.withdraw(ctx, args.Ref())
	if err != nil {
		return "", err
	}
	if withdrawn == 0 {
		return r.relay(ctx, "forget", arguments)
	}
	text := "Forgot " + english.Plural(withdrawn, "message", "") + " that still waited on this machine. "
	r.catchUp(ctx)
	if backlog, err := r.Backlog(); err != nil || backlog.Forgets > 0 {
		return text + "The vault has not been told yet: it will forget " + args.Ref().String() +
			" too when it can be reached. " + backlog.String(), nil
	}
	return text + "The vault has forgotten " + args.Ref().String() + " too.", nil
}
