package cli

import "github.com/spf13/cobra"

func remoteCommands() []*cobra.Command { return nil }

func remoteProofs() []*cobra.Command { return nil }
