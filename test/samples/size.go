package samples

import (
	"os"
	"testing"
)

func long() bool { return os.Getenv("MYCELIUM_TEST_LONG") == "1" }

// Size picks how much of a seeded test to run: under -short, usually, or with
// MYCELIUM_TEST_LONG=1.
func Size[T any](short, usual, full T) T {
	switch {
	case long():
		return full
	case testing.Short():
		return short
	}
	return usual
}

// Long skips a test that is too slow for CI, unless MYCELIUM_TEST_LONG=1.
func Long(t testing.TB, needs string) {
	t.Helper()
	if !long() {
		t.Skipf("needs %s, and MYCELIUM_TEST_LONG=1: run `make long`", needs)
	}
}
