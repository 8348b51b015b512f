package cli

import "github.com/spf13/cobra"

func enrichCommands() []*cobra.Command { return nil }
