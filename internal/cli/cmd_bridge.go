package cli

import "github.com/spf13/cobra"

func bridgeCommands() []*cobra.Command { return nil }

func bridgeProofs() []*cobra.Command { return nil }
