package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/admin/verify"
	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/serve/oauth"
	"mycelium/internal/service"
)

func remoteCommands() []*cobra.Command {
	return []*cobra.Command{
		group("token", "Make bearer tokens for scripts", tokenCreateCommand()),
		group("clients", "See, limit and revoke who can reach the vault", clientsListCommand(),
			clientsSetCommand(), clientsRevokeCommand()),
	}
}

func tokenCreateCommand() *cobra.Command {
	var name string
	var scope oauth.Scope
	var flags grantFlags
	var limits memory.Grant
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Print a new token for /mcp or /ingest",
		Long: "Print a new bearer token, which is shown only this once. It works until it is\n" +
			"revoked, or MYCELIUM_AUTH_SECRET changes.",
		Example: "  mycelium token create phone --scope ingest\n" +
			"  mycelium token create digest --read-only --only kind:task",
		Args: cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) (err error) {
			if limits, err = flags.apply(memory.Grant{NoSensitive: true}); err != nil {
				return err
			}
			if scope, err = oauth.ParseScope(name); scope == oauth.Ingest && limits.ReadOnly {
				return errors.New("a token with the scope ingest only writes, so it cannot be --read-only")
			}
			return err
		},
		RunE: withVault(func(ctx context.Context, a *app.App, args []string) error {
			unmatched, err := service.Unmatched(ctx, a.Vault, limits)
			if err != nil {
				return err
			}
			token, err := a.CreateToken(args[0], scope, limits)
			if err != nil {
				return err
			}
			say("This token has the scope %s, and is not shown again. Send it as Authorization: Bearer TOKEN.", scope)
			client := service.Client{Scope: scope.String(), Grant: limits}
			say("  May:  %s\n  Sees: %s", client.May(), client.Sees())
			warnOfUnmatched(unmatched)
			return printText(token)
		}),
	}
	cmd.Flags().StringVar(&name, "scope", "write",
		"What it may do: read (the read-only tools), write (everything) or ingest (only /ingest)")
	flags.addTo(cmd, false)
	return cmd
}

func clientsRevokeCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "revoke ID|NAME",
		Short: "Sign a client out, or end a token",
		Long:  "Sign a client out, or end a token. A running server refuses its next request.",
		Args: func(_ *cobra.Command, args []string) error {
			if all && len(args) == 0 || !all && len(args) == 1 {
				return nil
			}
			return errors.New("give one id or name from `mycelium clients list`, or --all")
		},
		RunE: withVault(func(_ context.Context, a *app.App, args []string) error {
			var grants []oauth.Grant
			var err error
			if all {
				grants, err = a.RevokeAllGrants()
			} else {
				grants, err = revokeOne(a, args[0])
			}
			if err != nil {
				return err
			}
			var report strings.Builder
			for _, g := range grants {
				fmt.Fprintf(&report, "Revoked %s (%s).\n", g.Name, g.ID)
			}
			return printText(cmp.Or(report.String(), "There was nothing to revoke."))
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "Revoke every remote client and token")
	return cmd
}

func revokeOne(a *app.App, word string) ([]oauth.Grant, error) {
	grants, err := a.Grants()
	if err == nil {
		grants, err = pickGrants(grants, word)
	}
	for _, g := range grants {
		err = errors.Join(err, a.RevokeGrant(g.ID))
	}
	return grants, err
}

// pickGrants finds grants by id, by OAuth client id, or by a name that only one
// has. An id comes first, so that a client cannot hide behind another's.
func pickGrants(grants []oauth.Grant, word string) ([]oauth.Grant, error) {
	matching := func(match func(oauth.Grant) bool) []oauth.Grant {
		return slices.DeleteFunc(slices.Clone(grants), func(g oauth.Grant) bool { return !match(g) })
	}
	byID := matching(func(g oauth.Grant) bool { return g.ID == word || g.ClientID == word && word != "" })
	if len(byID) > 0 {
		return byID, nil
	}
	switch byName := matching(func(g oauth.Grant) bool { return strings.EqualFold(g.Name, word) }); len(byName) {
	case 0:
		return nil, memory.Errorf(memory.NotFound, "no client or token has that id or name; `mycelium clients list` "+
			"shows them. To take a local client out, run `mycelium connect CLIENT --remove`")
	case 1:
		return byName, nil
	default:
		return nil, memory.Errorf(memory.Invalid,
			"%d clients have that name, so none was revoked; give an id from `mycelium clients list`", len(byName))
	}
}

func remoteProofs() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "oauth [URL]",
		Short: "Go from discovery through sign-in to a tool call",
		Long: "Go from discovery through sign-in to a tool call, on a scratch vault.\n" +
			"Given the URL of your own server, it sends MYCELIUM_USER_PASSWORD there to sign in,\n" +
			"only reads, and revokes its access afterwards.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return proof(func(ctx context.Context, p *verify.Proof, _ []string) { verify.OAuth(ctx, p) })(cmd, args)
			}
			host, err := loadHost(cmd)
			if err != nil {
				return failure{err}
			}
			owner := verify.Owner{Email: host.Config.Remote.Email, Password: string(host.Config.Remote.Password)}
			return proof(func(ctx context.Context, p *verify.Proof, args []string) {
				verify.OAuthAt(ctx, p, args[0], owner)
			})(cmd, args)
		},
	}}
}
