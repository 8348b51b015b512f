package health

import (
	"cmp"
	"math"
	"slices"

	"mycelium/internal/memory"
)

// figures holds daily values by day, counted from 1970.
type figures map[int64]map[memory.Metric]float64

func (f figures) of(day int64) map[memory.Metric]float64 {
	return entry(f, day, func() map[memory.Metric]float64 { return map[memory.Metric]float64{} })
}

// Days returns the daily figures.
func (c *Collector) Days() Table {
	fine, totals := figures{}, figures{}
	c.nights(fine)
	for key, s := range c.series {
		into := fine
		if key.total {
			into = totals
		}
		for day := range s {
			switch {
			case !Accumulates(key.metric):
				into.of(day)[key.metric] = s.mean(day)
			case key.total:
				into.of(day)[key.metric] = s.total(day)
			case key.metric == memory.WorkoutMinutes:
				s.addWorkouts(day, into)
			case !isSleep(key.metric):
				into.of(day)[key.metric] = s.sum(day)
			}
		}
	}
	// A total may be older than the samples, or they may cover part of its day.
	for day, values := range totals {
		for metric, total := range values {
			if Accumulates(metric) {
				total = max(total, fine.of(day)[metric])
			}
			fine.of(day)[metric] = total
		}
	}
	days := Table{}
	for day, values := range fine {
		for metric, value := range values {
			days.set(dateOf(day), metric, round(metric, value))
		}
	}
	return days
}

func round(metric memory.Metric, value float64) float64 {
	if metric == memory.Steps {
		return math.Round(value)
	}
	return math.Round(value*1000) / 1000
}

func (s series) mean(day int64) float64 {
	var sum, n float64
	for _, source := range s.ranked(day) {
		for p := range s.points(day, source) {
			sum, n = sum+p.value, n+1
		}
	}
	return sum / n
}

// total adds up a day's totals, such as a night and a nap. Of those that
// overlap, it takes the largest.
func (s series) total(day int64) (sum float64) {
	var points []point
	for source := range s[day] {
		points = slices.AppendSeq(points, s.points(day, source))
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.start, b.start) })
	var group point
	for _, p := range points {
		if p.start > group.end {
			sum, group = sum+group.value, p
		}
		group.end, group.value = max(group.end, p.end), max(group.value, p.value)
	}
	return sum + group.value
}
