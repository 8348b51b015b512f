package harness

import (
	"os"
	"testing"
)

// Models returns the folder of downloaded models, which is an [External] need.
func Models(t testing.TB) string {
	t.Helper()
	External(t, "the models")
	if dir := os.Getenv("MYCELIUM_MODEL_DIR"); dir != "" {
		return dir
	}
	return Root(t, ".cache/models")
}
