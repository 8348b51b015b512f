package movement

import (
	"math"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
)

// Rule names what raised a [Milestone].
type Rule string

// The rules.
const (
	PhaseShift       Rule = "phase_shift"
	SustainedCycling Rule = "sustained_cycling"
	VelocityOutlier  Rule = "velocity_outlier"
)

const (
	// ActiveDays is how long after its week a milestone is shown.
	ActiveDays = 28
	cyclingRun = 2

	longestBaseline   = 12
	shortestBaseline  = 6
	outlierDeviations = 2
	leastVariation    = 0.02 // of the baseline's mean
	quietWeeks        = 2
)

// Milestone is a dated alert. There is at most one for a rule and a week.
type Milestone struct {
	Rule Rule   `json:"rule"`
	Week Window `json:"week"`
	// From is the phase that a shift left.
	From Phase `json:"from,omitempty"`
	// Usual is the mean velocity that an outlier stands out from.
	Usual float64 `json:"usual,omitempty"`
}

// Milestones applies the rules to consecutive weeks, and returns what they
// raise, oldest first.
func Milestones(weeks []Window) []Milestone {
	var (
		found       []Milestone
		velocities  []float64
		cycling     int
		lastOutlier = -quietWeeks - 1
	)
	for i, week := range weeks {
		if i > 0 && week.Phase != "" && weeks[i-1].Phase != "" && week.Phase != weeks[i-1].Phase {
			found = append(found, Milestone{Rule: PhaseShift, Week: week, From: weeks[i-1].Phase})
		}
		if cycling++; week.Phase != Cycling {
			cycling = 0
		}
		if cycling == cyclingRun {
			found = append(found, Milestone{Rule: SustainedCycling, Week: week})
		}
		if !week.Velocity.Known() {
			continue
		}
		usual, high := standsOut(float64(week.Velocity), velocities[max(0, len(velocities)-longestBaseline):])
		if high && week.Z >= LeastZ && i-lastOutlier > quietWeeks {
			found, lastOutlier = append(found, Milestone{Rule: VelocityOutlier, Week: week, Usual: usual}), i
		}
		velocities = append(velocities, float64(week.Velocity))
	}
	return found
}

func standsOut(velocity float64, baseline []float64) (mean float64, high bool) {
	n := float64(len(baseline))
	if n < shortestBaseline {
		return 0, false
	}
	mean, variance := stat.Moments(baseline)
	deviation := math.Sqrt(variance * n / (n - 1))
	return mean, deviation >= leastVariation*mean && velocity > mean+outlierDeviations*deviation
}

// Alerts returns the milestones that are active today, newest first. A shift
// to a phase that is no longer the latest known is left out.
func Alerts(weeks []Window, today calendar.Day) []Milestone {
	var current Phase
	for _, week := range weeks {
		if week.Phase != "" {
			current = week.Phase
		}
	}
	active := slices.DeleteFunc(Milestones(weeks), func(m Milestone) bool {
		return today >= m.Week.End+ActiveDays || m.Rule == PhaseShift && m.Week.Phase != current
	})
	slices.Reverse(active)
	return active
}
