package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mycelium/internal/app"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Find out why a client cannot connect, or sees no data",
		Long: "Look at the vault, its key, the models, each client's config and hook, the service and the ports,\n" +
			"and say what to fix. It changes nothing. The exit status is 1 if it finds a problem.",
		Args: cobra.NoArgs,
		RunE: withHost(func(ctx context.Context, host *app.Host, _ []string) error {
			labels := map[app.Level]string{app.Fine: "ok", app.Notice: "note", app.Problem: "PROBLEM"}
			problems := 0
			for finding := range host.Examine(ctx) {
				text := fmt.Sprintf("%-8s %s", labels[finding.Level], finding.Text)
				if finding.Remedy != "" {
					text += fmt.Sprintf("\n%-8s %s", "", finding.Remedy)
				}
				if err := printText(text); err != nil {
					return err
				}
				if finding.Level == app.Problem {
					problems++
				}
			}
			if problems > 0 {
				return fmt.Errorf("found %s", count(problems, "problem"))
			}
			return nil
		}),
	}
}
