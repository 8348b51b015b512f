package health

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// Group is a set of metrics that are made from the same samples, such as sleep and
// its stages. A day's group comes from one origin, and is forgotten as a whole.
type Group string

// The groups of more than one metric.
const (
	SleepGroup   Group = "sleep"
	WorkoutGroup Group = "workouts"
)

// Groups lists the groups that imports fill.
var Groups = []Group{SleepGroup, "hrv", "resting_hr", "steps", "active_energy", WorkoutGroup, "mindful"}

// GroupOf returns the group of a metric. Most are named as the metric is, without its unit.
func GroupOf(m memory.Metric) Group {
	switch {
	case isSleep(m), m == memory.Bedtime, m == memory.Waking:
		return SleepGroup
	case strings.HasPrefix(string(m), "workout"):
		return WorkoutGroup
	case m == memory.HRV, m == memory.RestingHR, m == memory.ActiveEnergy, m == memory.MindfulMinutes:
		return Group(m[:strings.LastIndexByte(string(m), '_')])
	}
	return Group(m)
}

// Accumulates reports whether a metric is a sum, as opposed to an average.
func Accumulates(m memory.Metric) bool { return m != memory.HRV && m != memory.RestingHR }

// growsUntilMidnight reports whether part of a day gives too low a figure.
func growsUntilMidnight(m memory.Metric) bool { return Accumulates(m) && GroupOf(m) != SleepGroup }

var stages = []memory.Metric{memory.SleepDeep, memory.SleepREM, memory.SleepCore}

func isSleep(m memory.Metric) bool { return m == memory.Sleep || slices.Contains(stages, m) }
