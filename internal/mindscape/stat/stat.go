// Package stat holds the small statistics that the mindscape's parts share.
package stat

import (
	"encoding/json"
	"math"
	"strconv"
)

// Tiny is the magnitude under which a number counts as zero.
const Tiny = 1e-12

// Value is a figure that may be undefined. In JSON it is a number or null.
type Value float64

// Null is the undefined [Value]. Test for it with [Value.Known].
var Null = Value(math.NaN())

// Known reports whether v is defined.
func (v Value) Known() bool { return !math.IsNaN(float64(v)) }

// MarshalJSON writes an undefined value as null.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Known() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(v))
}

// UnmarshalJSON reads a number or null.
func (v *Value) UnmarshalJSON(data []byte) error {
	if *v = Null; string(data) == "null" {
		return nil
	}
	x, err := strconv.ParseFloat(string(data), 64)
	*v = Value(x)
	return err
}

// Ratio returns a/b, or [Null] if b is zero.
func Ratio(a, b float64) Value {
	if math.Abs(b) < Tiny {
		return Null
	}
	return Value(a / b)
}

// Snap returns zero for a number under [Tiny] in size, and any other as it is.
func Snap(x float64) float64 {
	if math.Abs(x) < Tiny {
		return 0
	}
	return x
}

// Sum adds numbers up.
func Sum[T int | float64](xs []T) (sum T) {
	for _, x := range xs {
		sum += x
	}
	return sum
}

// Moments returns the mean and the population variance of at least one number.
func Moments(xs []float64) (mean, variance float64) {
	mean = Sum(xs) / float64(len(xs))
	for _, x := range xs {
		variance += (x - mean) * (x - mean)
	}
	return mean, variance / float64(len(xs))
}

// Entropy returns −Σ p ln p, where p is each weight's share of their total.
func Entropy(weights []float64) (entropy float64) {
	total := Sum(weights)
	for _, w := range weights {
		if w > 0 {
			entropy -= w / total * math.Log(w/total)
		}
	}
	return entropy
}

// Evenness returns the entropy of weights as a share of the greatest possible,
// or 0 for fewer than two.
func Evenness(weights []float64) float64 {
	if len(weights) < 2 {
		return 0
	}
	return Entropy(weights) / math.Log(float64(len(weights)))
}
