package jobs

import (
	"context"

	"mycelium/internal/vault"
)

// WholeVaultOptions is what importing a V1 vault or a Mycelium export needs.
type WholeVaultOptions struct{}

// wholeVault imports path if it is a V1 vault or a Mycelium export, and says
// whether it was. It adds to the report's tallies and files. In a dry run it
// stores nothing, and v may be nil. The path may not exist.
func wholeVault(_ context.Context, _ *vault.Vault, _ string, _ ImportOptions, _ *ImportReport) (claimed bool, err error) {
	return false, nil
}
