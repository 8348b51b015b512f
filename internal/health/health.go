// Package health reduces measurements to daily figures, and summarises those.
// A day without a measurement is left out of every figure; it is never taken
// for zero.
package health

import (
	"math"
	"slices"

	"mycelium/internal/memory"
)

const (
	trendDays    = 4    // the fewest measured days that give a trend
	stableChange = 0.05 // a smaller change between the halves is no trend
	anomalyScore = 2.5  // standard deviations from the mean
	// A last day below this share of the days before it is taken for a part day.
	partDayShare = 0.75
)

// Trend says how the second half of a period compares with the first.
type Trend string

// The trends. Unknown is for too few days.
const (
	Unknown Trend = ""
	Stable  Trend = "stable"
	Rising  Trend = "rising"
	Falling Trend = "falling"
)

// Reading is one day's value of a metric.
type Reading struct {
	Date  string
	Value float64
}

// Summary describes one metric over a period.
type Summary struct {
	Days  int // on which it was measured
	Mean  float64
	Trend Trend
	// Change is the second half's mean over the first's, less one. It is
	// infinite if the first is zero and the second is not.
	Change    float64
	Anomalies []Reading
	// PartDays were not over when they were measured, and count in none of the above.
	PartDays []Reading
}

// Summarise describes one metric over days, which must be in order.
func Summarise(days []memory.HealthDay, metric memory.Metric) Summary {
	var s Summary
	var readings []Reading
	for _, day := range days {
		value, ok := day.Values[metric]
		switch {
		case !ok:
		case growsUntilMidnight(metric) && (day.Partial || day.MayBePartial && fallsShort(value, readings)):
			s.PartDays = append(s.PartDays, Reading{day.Date, value})
		default:
			readings = append(readings, Reading{day.Date, value})
		}
	}
	if len(readings) == 0 {
		return s
	}
	s.Days, s.Mean = len(readings), mean(readings)
	if half := len(readings) / 2; len(readings) >= trendDays {
		s.Trend, s.Change = trend(mean(readings[:half]), mean(readings[half:]))
	}
	var squares float64
	for _, r := range readings {
		squares += (r.Value - s.Mean) * (r.Value - s.Mean)
	}
	deviation := math.Sqrt(squares / float64(len(readings)))
	for _, r := range readings {
		if math.Abs(r.Value-s.Mean) > anomalyScore*deviation {
			s.Anomalies = append(s.Anomalies, r)
		}
	}
	return s
}

// fallsShort reports whether a value is well below both the day before and the median day.
func fallsShort(value float64, before []Reading) bool {
	if len(before) == 0 {
		return false
	}
	var values []float64
	for _, r := range before {
		values = append(values, r.Value)
	}
	slices.Sort(values)
	return value < partDayShare*min(values[len(values)/2], before[len(before)-1].Value)
}

func trend(first, second float64) (Trend, float64) {
	if first == second {
		return Stable, 0
	}
	switch change := (second - first) / math.Abs(first); {
	case math.Abs(change) < stableChange:
		return Stable, change
	case change > 0:
		return Rising, change
	default:
		return Falling, change
	}
}

func mean(readings []Reading) float64 {
	var sum float64
	for _, r := range readings {
		sum += r.Value
	}
	return sum / float64(len(readings))
}
