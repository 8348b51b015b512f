package cli

import "github.com/spf13/cobra"

func portabilityCommands() []*cobra.Command {
	return []*cobra.Command{backupCommand(), restoreCommand()}
}
