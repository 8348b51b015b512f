package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mycelium/internal/memory"
	"mycelium/internal/service"
)

// grantFlags are the flags that hold a client to a grant. Only those given change anything.
type grantFlags struct {
	cmd                 *cobra.Command
	readOnly, sensitive bool
	only, except        []string
}

var grantFlagNames = []string{"read-only", "sensitive", "only", "except"}

// addTo declares the flags. sensitive is what a new client gets.
func (f *grantFlags) addTo(cmd *cobra.Command, sensitive bool) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.BoolVar(&f.readOnly, "read-only", false, "Let it read, but change nothing")
	flags.BoolVar(&f.sensitive, "sensitive", sensitive,
		"Let it ask for sensitive items and credentials; --sensitive=false keeps them from it")
	flags.StringArrayVar(&f.only, "only", nil,
		"Show it only these `parts`: source:NAME, project:NAME, folder:PATH or kind:KIND, with commas between; "+
			"or everything")
	flags.StringArrayVar(&f.except, "except", nil, "Hide these `parts` from it, written as for --only; or nothing")
}

func (f *grantFlags) given() bool { return slices.ContainsFunc(grantFlagNames, f.cmd.Flags().Changed) }

// check reports a flag that cannot be read.
func (f *grantFlags) check(*cobra.Command, []string) error {
	_, err := f.apply(memory.Grant{})
	return err
}

// apply returns a grant with the flags' changes.
func (f *grantFlags) apply(grant memory.Grant) (_ memory.Grant, err error) {
	changed := f.cmd.Flags().Changed
	if changed("read-only") {
		grant.ReadOnly = f.readOnly
	}
	if changed("sensitive") {
		grant.NoSensitive = !f.sensitive
	}
	if changed("only") {
		grant.Only, err = scopeOf("only", f.only, "everything", "all")
	}
	if changed("except") && err == nil {
		grant.Except, err = scopeOf("except", f.except, "nothing", "none")
	}
	return grant, err
}

// scopeOf reads a flag's values, or one of the words that lift the limit. An empty value,
// as an unset shell variable leaves it, must not lift it.
func scopeOf(flag string, values []string, lifting ...string) (memory.Scope, error) {
	if len(values) == 1 && slices.Contains(lifting, strings.ToLower(strings.TrimSpace(values[0]))) {
		return memory.Scope{}, nil
	}
	for _, value := range values {
		if scope, err := memory.ParseScope(value); err != nil {
			return scope, fmt.Errorf("--%s: %w", flag, err)
		} else if scope.Empty() {
			return scope, fmt.Errorf("--%s is empty; name a part, or write --%[1]s %s", flag, lifting[0])
		}
	}
	return memory.ParseScope(values...)
}

// grantSetter stores a client's grant.
type grantSetter func(context.Context, service.Client, memory.Grant) (service.GrantSet, error)

// set changes a client's grant, and says what it now is.
func (f *grantFlags) set(ctx context.Context, store grantSetter, client service.Client) (err error) {
	if f.cmd.Flags().Changed("read-only") && !f.readOnly && client.Scope == "read" {
		return memory.Errorf(memory.Invalid,
			"%s has the scope read, which cannot be widened; connect it again, or create another token", client.Name)
	}
	if client.Grant, err = f.apply(client.Grant); err != nil {
		return err
	}
	set, err := store(ctx, client, client.Grant)
	if err != nil {
		return err
	}
	warnOfUnmatched(set.Unmatched)
	text := fmt.Sprintf("%s (%s)\n  May:  %s\n  Sees: %s", client.Name, client.ID, client.May(), client.Sees())
	if set.MustRestart {
		text += "\nRestart it once: an earlier release connected it, so this does not hold until then."
	}
	return printText(text)
}

func warnOfUnmatched(entries []string) {
	if len(entries) > 0 {
		say("The vault holds nothing yet in %s. Check the spelling.", strings.Join(entries, ", "))
	}
}
