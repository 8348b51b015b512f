package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/verify"
	"mycelium/internal/app"
	"mycelium/internal/bridge/queue"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
)

func bridgeCommands() []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "bridge",
		Short: "Run the muse bridge, which lets an outside agent reach your household and assistant",
		Long: "Run the muse bridge alone, on this machine, until interrupted. It needs no vault or key.\n" +
			"Run `mycelium bridge rotate` first, to make its secret URL.",
		Args: cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			build := func() (app.Service, error) { return host.BridgeAlone(ctx) }
			return host.Serve(ctx, []func() (app.Service, error){build}, announce)
		}),
	}
	cmd.AddCommand(bridgeURLCommand(), bridgeRotateCommand(), bridgeListCommand(), bridgeAnswerCommand(),
		bridgeDeclineCommand())
	return []*cobra.Command{cmd}
}

func bridgeURLCommand() *cobra.Command {
	var local bool
	cmd := &cobra.Command{
		Use:   "url",
		Short: "Print the secret URL",
		Args:  cobra.NoArgs,
		RunE: withHost(func(_ context.Context, host *app.Host, _ []string) error {
			return printBridgeURL(host, local)
		}),
	}
	cmd.Flags().BoolVar(&local, "local", false, "Print the URL on this machine, not the tunnel's")
	return cmd
}

func printBridgeURL(host *app.Host, local bool) error {
	origin := "https://" + host.Config.Bridge.PublicHost
	if local || host.Config.Bridge.PublicHost == "" {
		origin = fmt.Sprint("http://127.0.0.1:", host.Config.Bridge.Port)
	}
	address, err := host.BridgeToken().URL(origin)
	if err != nil {
		return err
	}
	return printText(address)
}

func bridgeRotateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rotate",
		Short: "Make a new secret URL, and print it",
		Long: "Make a new secret URL, and print it. " +
			"A running bridge changes to it at once,\nand the old URL stops working.",
		Args: cobra.NoArgs,
		RunE: withHost(func(_ context.Context, host *app.Host, _ []string) error {
			if err := host.BridgeToken().Rotate(); err != nil {
				return err
			}
			say("Stored a new token; no earlier URL works now. Treat this one as a password:")
			return printBridgeURL(host, false)
		}),
	}
}

func bridgeListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show the questions that wait for an answer, oldest first",
		Args:  cobra.NoArgs,
		RunE: withHost(func(_ context.Context, host *app.Host, _ []string) error {
			q := host.BridgeFiles().Queue
			waiting, err := q.Waiting()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(append([]queue.Question{}, waiting...))
			}
			return printQuestions(host, q, waiting)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "Print JSON, with each question in full")
	return cmd
}

func printQuestions(host *app.Host, q *queue.Queue, waiting []queue.Question) error {
	if len(waiting) == 0 {
		say("No questions are waiting.")
		return nil
	}
	begun, err := q.Answered()
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, question := range waiting {
		when := "-"
		if asked, ok := question.Time(); ok {
			when = asked.In(host.Config.Zone).Format("2006-01-02 15:04")
		}
		// Short also drops control characters, which a terminal would obey.
		fmt.Fprintf(&text, "%s  %s  %s\n", question.ID, when, reply.Short(question.Message, 300))
		if slices.Contains(begun, question.ID) {
			host.Log.Warn("done/" + question.ID + ".json is not whole JSON with a result, so its question still waits")
		}
	}
	return printText(text.String())
}

func bridgeAnswerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "answer ID TEXT…",
		Short: "Answer a question",
		Long:  "Answer a question. Give - as the text to read it from stdin. The first answer stands.",
		Args:  cobra.MinimumNArgs(2),
		RunE: withHost(func(ctx context.Context, host *app.Host, args []string) error {
			text := strings.Join(args[1:], " ")
			if text == "-" {
				var err error
				if text, err = readStdin(ctx); err != nil {
					return err
				}
			}
			if err := host.BridgeFiles().Queue.Answer(args[0], text); err != nil {
				return err
			}
			say("Answered %s.", args[0])
			return nil
		}),
	}
	cmd.Flags().SetInterspersed(false) // an answer may be "-3 °C"
	return cmd
}

func bridgeDeclineCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "decline ID [REASON…]",
		Short: "Decline a question",
		Long:  "Decline a question. The asker is told so, with the reason if you give one.",
		Args:  cobra.MinimumNArgs(1),
		RunE: withHost(func(_ context.Context, host *app.Host, args []string) error {
			if err := host.BridgeFiles().Decline(args[0], strings.Join(args[1:], " ")); err != nil {
				return err
			}
			say("Declined %s.", args[0])
			return nil
		}),
	}
}

var errNotForAnswerers = errors.New("this command is the owner's, and " + config.BridgeAnswerer +
	" says that this is the bridge's answering program")

// openToAnswerers reports whether a command keeps to the answerer's grant.
func openToAnswerers(cmd *cobra.Command) bool {
	path := strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()))
	open := []string{"", "stdio", "call", "search", "conversations", "bridge list", "bridge answer", "bridge decline"}
	return slices.Contains(open, path) || strings.HasPrefix(path, "hook ")
}

func bridgeProofs() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "bridge [URL]",
		Short: "Use the muse bridge: a scratch one, or the one at URL",
		Long: "Connect, call all eight tools, ask a question and store a small file.\n" +
			"With no URL, this starts a scratch bridge. If URL leads to this machine's bridge,\n" +
			"the question is answered here, and it and the file are deleted afterwards.\n" +
			"Give - to read the URL from stdin, where other users of the machine cannot see it.",
		Example: "  mycelium bridge url | mycelium verify bridge -",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run := func(ctx context.Context, p *verify.Proof, _ []string) { verify.Bridge(ctx, p) }
			if len(args) == 0 {
				return proof(run)(cmd, args)
			}
			host, err := loadHost(cmd)
			address := args[0]
			if err == nil && address == "-" {
				address, err = readStdin(cmd.Context())
			}
			if err != nil {
				return failure{err}
			}
			return proof(func(ctx context.Context, p *verify.Proof, _ []string) {
				verify.BridgeAt(ctx, p, address, host.BridgeFiles())
			})(cmd, args)
		},
	}}
}

// readStdin returns the text on stdin, without its final line break.
func readStdin(ctx context.Context) (string, error) {
	input, err := interruptibly(ctx, func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(os.Stdin, memory.MaxText))
	})
	return strings.TrimRight(string(input), "\r\n"), err
}
