package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/transfer/importer"
)

func hookCommand() *cobra.Command {
	return group("hook", "Run as a client's hook",
		&cobra.Command{
			Use:   "claude-code",
			Short: "Brief Claude Code at its start, and capture its conversation",
			Long:  "Read a Claude Code hook event from stdin. At SessionStart print the briefing; at any other\nevent import the transcript. `mycelium connect claude-code --hook` sets this up.",
			Args:  cobra.NoArgs,
			RunE:  withVault(runClaudeHook),
		})
}

// hookOutputSize is the most that Claude Code puts into the conversation.
const hookOutputSize = 10_000

func runClaudeHook(ctx context.Context, a *app.App, _ []string) error {
	var event struct {
		Name       string `json:"hook_event_name"`
		Transcript string `json:"transcript_path"`
	}
	if json.NewDecoder(io.LimitReader(os.Stdin, memory.MaxRequest)).Decode(&event) != nil || event.Name == "" {
		return errors.New("stdin is not a Claude Code hook event; Claude Code runs this command itself once you run `mycelium connect claude-code --hook`")
	}
	ctx = tool.WithCaller(ctx, "Claude Code hook")
	if event.Name == "SessionStart" {
		text, err := a.Registry.Call(ctx, "getContext", nil)
		if err != nil {
			return err
		}
		const top = "From Mycelium, the person's memory. It records this conversation by itself, so do not call captureMessage.\n\n"
		const bottom = "\n\n(Call getContext for the rest.)"
		if start := reply.Prefix(text, hookOutputSize-len(top+bottom)-1); len(start) < len(text) {
			text = start[:max(0, strings.LastIndexByte(start, '\n'))] + bottom
		}
		return printText(top + text)
	}
	if _, err := os.Stat(event.Transcript); errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was said
	}
	_, err := jobs.Import(ctx, a.Vault, []string{event.Transcript}, jobs.ImportOptions{Options: importer.Options{AllowNothing: true}})
	a.Registry.Observed(ctx, "import", err != nil)
	return err
}
