package cli

import (
	"context"

	"mycelium/internal/app"
	"mycelium/internal/jobs"
)

// wholeVaultOptions gives an import what it needs if a path is a V1 vault.
func wholeVaultOptions(context.Context, *app.Host) jobs.WholeVaultOptions {
	return jobs.WholeVaultOptions{}
}
