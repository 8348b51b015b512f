// Package stattest compares figures in the mindscape's tests.
package stattest

import (
	"math"
	"testing"
)

// Near fails a test unless got is within 10⁻⁶ of want, or both are undefined.
func Near[T ~float64](t testing.TB, what string, got T, want float64) {
	t.Helper()
	if math.IsNaN(float64(got)) != math.IsNaN(want) || math.Abs(float64(got)-want) > 1e-6 {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
