package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

const bulkHelp = "An item must meet every condition that you give. Without --yes it shows the count and a sample,\n" +
	"and changes nothing unless you agree at a terminal."

// bulk holds the flags that forget and mark share.
type bulk struct {
	service.SelectionArgs
	yes bool
}

func (b *bulk) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&b.Conversation, "conversation", "",
		"The conversation with this `id`; alone, also its later messages")
	flags.StringVar(&b.Source, "source", "", "Messages of exactly this `source`, and the documents that came with them")
	flags.StringVar(&b.Author, "author", "", "Messages by this `name` or agent id")
	flags.StringVar(&b.Path, "path", "", "The document at this `path`, and those in a folder of that name")
	flags.StringVar(&b.From, "from", "", "Messages and documents from this `date` on")
	flags.StringVar(&b.To, "to", "", "Messages and documents up to and including this `date`")
	flags.StringVar(&b.Matching, "matching", "",
		"Items that hold this `phrase` as whole words, now or in their history")
	flags.BoolVarP(&b.yes, "yes", "y", false, "Make the change without asking")
}

// checkFlags refuses a condition that is given but empty, as an unset shell
// variable leaves it: without it the selection would be wider than was meant.
func (b *bulk) checkFlags(cmd *cobra.Command, _ []string) error {
	for _, name := range []string{"conversation", "source", "author", "path", "from", "to", "matching", "health"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed &&
			strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// run previews a change, and makes it if the owner agrees. verb says what it does.
func (b *bulk) run(
	ctx context.Context, a *app.App, verb string, change func(context.Context, service.Preview) error,
) error {
	ctx = asOwner(ctx)
	var p service.Preview
	err := a.Operations.Read(ctx, func(r *vault.Reader) error {
		chosen, err := service.Select(r, b.SelectionArgs)
		p = service.PreviewOf(r, chosen)
		return err
	})
	switch {
	case memory.CodeOf(err) == memory.Invalid:
		return misuse{err}
	case err != nil:
		return err
	case len(p.Items)+len(p.Titles) == 0:
		return printText("Nothing matches, so nothing was changed.")
	}
	text := "This would " + verb + " " + countsOf(p) + ":\n"
	for _, item := range p.Sample {
		text += "  " +
			strings.Join(strings.Fields(fmt.Sprint(item.Ref, " ", item.When, " ", reply.Short(item.Title, 60))), " ") +
			strings.TrimSuffix(": "+reply.Short(item.Text, 100), ": ") + "\n"
	}
	if agreed, err := agrees(ctx, b.yes, text); !agreed {
		return err
	}
	err = change(ctx, p)
	a.Registry.Observed(ctx, verb+" in bulk", err != nil)
	return err
}

func asOwner(ctx context.Context) context.Context {
	return tool.WithCaller(memory.WithViewer(ctx, memory.Owner), "command line")
}

// agrees reports whether a change may be made: by --yes, or by a person at a
// terminal who has seen its preview.
func agrees(ctx context.Context, yes bool, preview string) (bool, error) {
	if yes {
		return true, nil
	}
	if err := printText(preview); err != nil {
		return false, err
	}
	if !isTerminal(os.Stdin) {
		return false, printText("Nothing was changed. Add --yes to go ahead.")
	}
	fmt.Fprint(os.Stderr, "Go ahead? [y/N] ")
	// No answer is no.
	answer, _ := interruptibly(ctx, func() ([]byte, error) { return bufio.NewReader(os.Stdin).ReadBytes('\n') })
	if word := strings.ToLower(strings.TrimSpace(string(answer))); word == "y" || word == "yes" {
		return true, nil
	}
	return false, printText("Nothing was changed.")
}

// countsOf writes "1 conversation and 12 messages".
func countsOf(p service.Preview) string {
	var counts []string
	for _, kind := range memory.Kinds {
		if p.Counts[kind] > 0 {
			counts = append(counts, count(p.Counts[kind], string(kind)))
		}
	}
	if len(p.Titles) > 0 {
		counts = append(counts, count(len(p.Titles), "conversation title"))
	}
	return english.WordSeries(counts, "and")
}

func forgetCommand() *cobra.Command {
	var b bulk
	var metric string
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Destroy many items for good",
		Long:  "Destroy items with their history, index terms and vectors. No import brings them back.\n" + bulkHelp,
		Example: "  mycelium forget --source whatsapp --author 'Sam Ortiz' --to 2024-12-31\n" +
			"  mycelium forget --matching 'door code' --yes\n" +
			"  mycelium forget --health sleep --from 2025-03-01 --to 2025-03-31",
		Args:    cobra.NoArgs,
		PreRunE: b.checkFlags,
		RunE: withVault(func(ctx context.Context, a *app.App, _ []string) error {
			if metric != "" {
				return b.forgetHealth(ctx, a, metric)
			}
			return b.run(ctx, a, "forget", func(ctx context.Context, p service.Preview) error {
				done, err := a.Operations.ForgetAll(ctx, p.Chosen)
				if err != nil {
					return err
				}
				return printText(strings.Join(append([]string{"Forgot " + countsOf(p) + "."}, done.Caveats()...), "\n"))
			})
		}),
	}
	b.addFlags(cmd)
	cmd.Flags().StringVar(&metric, "health", "", "Health data instead: all, or one `metric` such as sleep or steps. "+
		"It takes --from, --to and a device or app as --source")
	for _, name := range []string{"conversation", "author", "path", "matching"} {
		cmd.MarkFlagsMutuallyExclusive("health", name)
	}
	return cmd
}

func markCommand() *cobra.Command {
	var b bulk
	var pinned, sensitive bool
	var marks service.MarksArg
	cmd := &cobra.Command{
		Use:     "mark",
		Short:   "Pin many items, or mark them sensitive",
		Long:    "Set or clear marks. Write --sensitive=false or --pinned=false to clear one.\n" + bulkHelp,
		Example: "  mycelium mark --sensitive --path clinic\n  mycelium mark --sensitive=false --conversation ID --yes",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("pinned") {
				marks.Pinned = &pinned
			}
			if cmd.Flags().Changed("sensitive") {
				marks.Sensitive = &sensitive
			}
			if marks == (service.MarksArg{}) {
				return errors.New("give --sensitive or --pinned, or either with =false")
			}
			return b.checkFlags(cmd, args)
		},
		RunE: withVault(func(ctx context.Context, a *app.App, _ []string) error {
			return b.run(ctx, a, "mark", func(ctx context.Context, p service.Preview) error {
				if err := a.Operations.MarkAll(ctx, p.Chosen, marks); err != nil {
					return err
				}
				return printText("Marked " + countsOf(p) + ".")
			})
		}),
	}
	b.addFlags(cmd)
	cmd.Flags().BoolVar(&sensitive, "sensitive", false, "Mark them sensitive")
	cmd.Flags().BoolVar(&pinned, "pinned", false, "Pin them")
	return cmd
}
