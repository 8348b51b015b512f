// Package samples says what tests run over: how many seeded cases, and where
// third-party sample data is. That is not part of the repository, so its tests
// skip without it.
package samples

import (
	"os"
	"path/filepath"
	"testing"
)

// Dir returns the data folder: $MYCELIUM_SAMPLES, or else ../shared/data from
// the root of the repository. It skips the test when the default is absent,
// unless MYCELIUM_TEST_EXTERNAL=1, as in CI, says that nothing may be missing.
func Dir(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("MYCELIUM_SAMPLES"); dir != "" {
		if !isDir(dir) {
			t.Fatalf("MYCELIUM_SAMPLES is %s, which is not a folder; give an absolute path", dir)
		}
		return dir
	}
	dir := filepath.Join(Root(t), "..", "shared", "data")
	if !isDir(dir) {
		if os.Getenv("MYCELIUM_TEST_EXTERNAL") == "1" {
			t.Fatalf("no sample data at %s; set MYCELIUM_SAMPLES", dir)
		}
		t.Skipf("no sample data at %s; set MYCELIUM_SAMPLES to run this test", dir)
	}
	return dir
}

// Root returns the folder of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Fatal("this test must be run inside the repository")
		}
		dir = parent
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
