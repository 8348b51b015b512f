package cli

import "github.com/spf13/cobra"

func portalCommands() []*cobra.Command { return nil }
