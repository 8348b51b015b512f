// Package measure reads the values, units and times of health measurements.
package measure

import (
	"strconv"
	"strings"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

const kilojoule = 1 / 4.184

var inMinutes = map[string]float64{"": 1, "min": 1, "s": 1.0 / 60, "sec": 1.0 / 60, "h": 60, "hr": 60}

// units gives, for each metric, what one of each unit is in the metric's own.
// HealthKit's "Cal" is a kilocalorie, and its "cal" a thousandth of that.
var units = map[memory.Metric]map[string]float64{
	memory.Steps: {"": 1, "count": 1, "steps": 1},
	memory.ActiveEnergy: {"": 1, "kcal": 1, "Cal": 1, "cal": 0.001, "kJ": kilojoule, "kj": kilojoule,
		"J": kilojoule / 1000},
	memory.HRV:            {"": 1, "ms": 1, "s": 1000},
	memory.RestingHR:      {"": 1, "count/min": 1, "bpm": 1, "count/s": 60},
	memory.Sleep:          inMinutes,
	memory.MindfulMinutes: inMinutes,
	memory.WorkoutMinutes: inMinutes,
}

// maxQuantity is far above any real measurement, and keeps sums finite.
const maxQuantity = 1e7

// Quantity reads a value in its metric's unit, or says why it cannot.
func Quantity(metric memory.Metric, text, unit string) (value float64, fault string) {
	factor, known := units[metric][unit]
	if !known {
		factor, known = units[metric][strings.ToLower(strings.TrimSpace(unit))]
	}
	if !known {
		return 0, "is in a unit that is not known for " + string(metric)
	}
	// A comma before three digits may part thousands; any other is a decimal one.
	if whole, fraction, found := strings.Cut(text, ","); found && (len(fraction) != 3 || whole == "0") {
		text = whole + "." + fraction
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(value >= 0 && value < maxQuantity) {
		return 0, "has no value that is a plain number from 0 up, such as 1234.5"
	}
	return value * factor, ""
}

// sleepStages maps Apple's values, and Health Auto Export's labels in some
// languages. What is not sleep has no metric.
var sleepStages = words.Lookup(map[memory.Metric]string{
	memory.Sleep: "asleep unspecified asleepunspecified 1 schlafend schlaf endormi dormido adormecido " +
		"addormentato slapend",
	memory.SleepCore: "core asleepcore light 3 kern kernschlaf essentiel lent esencial essencial principale",
	memory.SleepDeep: "deep asleepdeep 4 tief tiefschlaf profond profundo profondo diep",
	memory.SleepREM:  "rem asleeprem 5 paradoxal",
	"": "inbed awake 0 2 imbett wach aulit éveillé éveil enlacama encama despierto nacama acordado " +
		"aletto sveglio wakker",
})

// SleepStage returns the metric of a stage's label, which is "" for time awake, or says why it cannot.
func SleepStage(label string) (stage memory.Metric, fault string) {
	stage, known := sleepStages[words.Keyword(strings.TrimPrefix(label, "HKCategoryValueSleepAnalysis"))]
	if !known {
		return "", "has a sleep stage that is not known; export with English labels"
	}
	return stage, ""
}

// Time reads a measurement's time, in the offset that it gives. It
// returns zero if it cannot, or if the date is ambiguous.
func Time(out *importer.Output, text string) time.Time {
	t, err := time.ParseInLocation("2006-01-02 15:04:05 -0700", text, time.UTC)
	if err != nil || !dates.PlausibleYear(t.Year()) {
		if s, ok := dates.Parse(text); ok && s.Unambiguous() {
			return s.Time(s.Order, out.Zone())
		}
		return time.Time{}
	}
	return t
}

// CheckSpan says what is wrong with a sample's times, if anything.
func CheckSpan(s *health.Sample) string {
	switch {
	case s.Start.IsZero() || s.End.IsZero():
		return "has no date that can be read, such as 2025-01-31 08:00:00 +0100"
	case s.End.Before(s.Start):
		return "ends before it starts"
	case health.GroupOf(s.Metric) == health.SleepGroup && s.End.Sub(s.Start) > 48*time.Hour:
		return "is a sleep of more than two days"
	}
	return ""
}
