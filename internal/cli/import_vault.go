package cli

import (
	"context"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
	"mycelium/internal/transfer/sink"
)

// wholeVaultOptions gives an import what it needs if a path is a V1 vault or an export.
func wholeVaultOptions(ctx context.Context, host *app.Host) sink.WholeVaultOptions {
	var bar progress
	return sink.WholeVaultOptions{
		AgentRoot: host.Config.Backup.AgentRoot,
		Progress: func(done, total int64) {
			if done < total {
				bar.set("Importing", done, total)
			} else {
				bar.clear()
			}
		},
		V1Key: func(dir string, fits func(keys.Key) bool) (keys.Key, error) {
			if found, err := host.Key(ctx); err == nil && fits(found.Key) {
				return found.Key, nil
			}
			key, err := readKey(ctx, "The V1 vault's recovery key: ")
			switch {
			case memory.CodeOf(err) == memory.BadKey:
				err = memory.Errorf(memory.BadKey,
					"the V1 vault in %s needs its own recovery key on stdin, but %v", dir, err)
			case err == nil && !fits(key):
				err = memory.Errorf(memory.BadKey, "wrong key: it does not open the V1 vault in %s, "+
					"so nothing was imported from it. Give that vault's recovery key (USER_MASTER) on stdin", dir)
			}
			return key, err
		},
	}
}
