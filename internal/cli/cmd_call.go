package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/serve/toolset"
)

func callCommand() *cobra.Command {
	var names []string
	list := ""
	for _, t := range toolset.Tools(toolset.Options{}) {
		names = append(names, t.Name)
		list += "\n  " + t.Name + strings.Repeat(" ", max(1, 24-len(t.Name))) + t.Title
	}
	return &cobra.Command{
		Use:       "call TOOL [JSON]",
		Short:     "Call any tool",
		Long:      "Call a tool and print its reply. JSON holds the arguments; - reads them from stdin.\n\nTools:" + list,
		Example:   `  mycelium call remember '{"category":"identity","key":"city","value":"Lisbon"}'` + "\n  mycelium call getContext",
		Args:      cobra.RangeArgs(1, 2),
		ValidArgs: names,
		RunE: withVault(func(ctx context.Context, a *app.App, args []string) (err error) {
			arguments := []byte(strings.Join(args[1:], ""))
			if string(arguments) == "-" {
				arguments, err = interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, memory.MaxRequest+1)) })
				if err != nil {
					return err
				}
			}
			return callTool(ctx, a, args[0], arguments)
		}),
	}
}

func callTool(ctx context.Context, a *app.App, name string, arguments []byte) error {
	text, err := a.Registry.Call(tool.WithCaller(ctx, "command line"), name, arguments)
	if err != nil {
		return err
	}
	return printText(text)
}

func searchCommand() *cobra.Command {
	options := map[string]*string{}
	cmd := &cobra.Command{
		Use:     "search WORDS…",
		Short:   "Search the vault",
		Long:    "Search messages, documents, facts and entities, as the searchMindscape tool does.",
		Example: "  mycelium search sourdough starter\n  mycelium search --from 2026-01-01 --source chatgpt '\"rolling update\"'",
		Args:    cobra.MinimumNArgs(1),
		RunE: withVault(func(ctx context.Context, a *app.App, args []string) error {
			options["query"] = new(strings.Join(args, " "))
			arguments, err := json.Marshal(options)
			if err != nil {
				return err
			}
			if err = callTool(ctx, a, "searchMindscape", arguments); memory.CodeOf(err) == memory.Invalid {
				return misuse{err}
			}
			return err
		}),
	}
	for _, flag := range []struct{ name, usage string }{
		{"scope", "Only one `kind`: messages, documents, facts or entities"},
		{"limit", "The `number` of hits of each kind on a page (default 5)"},
		{"mode", "The `mode`: keyword, hybrid or best (default: the best whose models are on disk)"},
		{"page", "The `number` of the page"},
		{"from", "Only items from this `date` on"},
		{"to", "Only items up to and including this `date`"},
		{"source", "Only messages whose source starts with this `prefix`"},
	} {
		options[flag.name] = cmd.Flags().String(flag.name, "", flag.usage)
	}
	return cmd
}
