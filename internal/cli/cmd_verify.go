package cli

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/verify"
)

func verifyCommand() *cobra.Command {
	cmd := group("verify", "Prove a transport works, with a real MCP client",
		&cobra.Command{
			Use:   "mcp",
			Short: "Start this binary on a scratch vault and use it over stdio",
			Args:  cobra.NoArgs,
			RunE: proof(func(ctx context.Context, p *verify.Proof, _ []string) {
				verify.MCP(ctx, p)
			}),
		})
	cmd.AddCommand(slices.Concat(remoteProofs(), bridgeProofs())...)
	return cmd
}

// proof runs a command that prints its steps and ends in a verdict.
func proof(run func(context.Context, *verify.Proof, []string)) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		p := verify.NewProof(os.Stdout)
		run(cmd.Context(), p, args)
		if !p.Verdict() {
			return failure{errReported}
		}
		return nil
	}
}
