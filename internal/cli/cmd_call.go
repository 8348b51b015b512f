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
		Use:   "call TOOL [JSON]",
		Short: "Call any tool",
		Long: "Call a tool and print its reply. JSON holds the arguments; - reads them from stdin.\n\nTools:" +
			list,
		Example: `  mycelium call remember '{"category":"identity","key":"city","value":"Lisbon"}'` +
			"\n  mycelium call getContext",
		Args:      cobra.RangeArgs(1, 2),
		ValidArgs: names,
		RunE: withHost(func(ctx context.Context, host *app.Host, args []string) (err error) {
			arguments := []byte(strings.Join(args[1:], ""))
			if string(arguments) == "-" {
				arguments, err = interruptibly(ctx, func() ([]byte, error) {
					return io.ReadAll(io.LimitReader(os.Stdin, memory.MaxRequest+1))
				})
				if err != nil {
					return err
				}
			}
			return callTool(ctx, host, args[0], arguments)
		}),
	}
}

func searchCommand() *cobra.Command {
	return ownersListing(&cobra.Command{
		Use:   "search WORDS…",
		Short: "Search the vault",
		Long: "Search messages, conversations, documents, facts and entities. Sensitive items are shown too, " +
			"and labelled.",
		Example: "  mycelium search sourdough starter\n  mycelium search --from 2026-01-01 --source chatgpt " +
			"'\"rolling update\"'",
		Args: cobra.MinimumNArgs(1),
	}, "searchMindscape", [][2]string{
		{"scope", "Only one `kind`: messages, conversations, documents, facts or entities"},
		{"limit", "The `number` of hits of each kind on a page (default 5)"},
		{"mode", "The `mode`: keyword, hybrid or best (default: the best whose models are on disk)"},
		{"page", "The `number` of the page"},
		{"from", "Only items from this `date` on"},
		{"to", "Only items up to and including this `date`"},
		{"source", "Only messages of this `source`; if none has that name, of those that start with it"},
		{"role", "Only messages in this `role`: user (yours), assistant or other"},
		{"sort", "The `order`: relevance, newest or oldest (default relevance)"},
	})
}

func conversationsCommand() *cobra.Command {
	return ownersListing(&cobra.Command{
		Use:     "conversations [TITLE WORDS…]",
		Short:   "List conversations, latest first",
		Example: "  mycelium conversations --from 2026-03-01 --source chatgpt\n  mycelium conversations lisbon",
	}, "listConversations", [][2]string{
		{"from", "Only those with a message from this `date` on"},
		{"to", "Only those with a message up to and including this `date`"},
		{"source", "Only those of this `source`"},
		{"agent", "Only those with this `author` or agent id"},
		{"query", "Only those whose title holds all these `words`"},
		{"page", "The `number` of the page"},
	})
}

// ownersListing makes cmd print a tool's reply as the owner sees it. Its flags,
// given by name and usage, are the tool's arguments, and its words the query.
func ownersListing(cmd *cobra.Command, name string, flags [][2]string) *cobra.Command {
	options := map[string]*string{}
	for _, flag := range flags {
		options[flag[0]] = cmd.Flags().String(flag[0], "", flag[1])
	}
	cmd.RunE = withHost(func(ctx context.Context, host *app.Host, args []string) error {
		if len(args) > 0 {
			options["query"] = new(strings.Join(args, " "))
		}
		arguments, err := json.Marshal(options)
		if err != nil {
			return err
		}
		if err = callTool(memory.WithViewer(ctx, memory.Owner), host, name,
			arguments); memory.CodeOf(err) == memory.Invalid {
			return misuse{err}
		}
		return err
	})
	return cmd
}
