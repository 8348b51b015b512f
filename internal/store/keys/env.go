package keys

import (
	"os"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

const (
	masterVar = "USER_MASTER_KEY"
	systemVar = "SYSTEM_KEY"
)

// ScrubEnv removes USER_MASTER_KEY and SYSTEM_KEY from this process's
// environment, so that no child inherits them. Call it once they are read.
func ScrubEnv() {
	// Unsetenv fails only for a malformed name.
	_ = os.Unsetenv(masterVar)
	_ = os.Unsetenv(systemVar)
}

// childEnv returns the environment without keys. Windows ignores case in names.
func childEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.EqualFold(name, masterVar) || strings.EqualFold(name, systemVar)
	})
}

func loadEnv(o Options) (Result, error) {
	if o.UserMasterKey == "" {
		return Result{}, noKeyError{memory.Errorf(memory.BadKey,
			"the key source is env, but %s is not set: set it to your recovery key (for a new vault, "+
				"the output of `openssl rand -hex 32`), or unset MYCELIUM_KEY_SOURCE", masterVar)}
	}
	k, err := parse(string(o.UserMasterKey), masterVar)
	return Result{Key: k, Source: SourceEnv, Where: masterVar}, err
}
