package health

import (
	"maps"
	"slices"
	"time"

	"mycelium/internal/memory"
)

// Table holds daily figures by date.
type Table map[string]map[memory.Metric]float64

// NewTable indexes days.
func NewTable(days []memory.HealthDay) Table {
	t := Table{}
	for _, day := range days {
		t[day.Date] = day.Values
	}
	return t
}

func (t Table) day(date string) map[memory.Metric]float64 {
	return entry(t, date, func() map[memory.Metric]float64 { return map[memory.Metric]float64{} })
}

// Clone returns a copy that shares nothing with t.
func (t Table) Clone() Table {
	clone := Table{}
	for date, values := range t {
		clone[date] = maps.Clone(values)
	}
	return clone
}

// Export is the daily figures of a whole export.
type Export struct {
	Days []memory.HealthDay
	// PartialFrom is the first date that the export may hold only part of.
	PartialFrom string
}

// Apply puts an export's figures in t. Those of a partial day only ever raise
// a total, so that an old or truncated export cannot undo a fuller one.
func (t Table) Apply(export Export) {
	for _, day := range export.Days {
		for metric, value := range day.Values {
			if day.Date >= export.PartialFrom && Accumulates(metric) {
				value = max(value, t[day.Date][metric])
			}
			t.day(day.Date)[metric] = value
		}
	}
}

// Resample brings t up to date with samples that arrive after those known.
// One with the metric and start of a known one replaces it. A total that did
// not come from the known samples, but from an export, is only ever raised.
func (t Table) Resample(known, arrived []Sample) {
	before, after := tableOf(known), tableOf(slices.Concat(known, arrived))
	for date, values := range before {
		for metric, old := range values {
			// The rest of a night moves its evening to the next day.
			if _, still := after[date][metric]; !still && t[date][metric] == old {
				delete(t[date], metric)
			}
		}
	}
	for date, values := range after {
		for metric, value := range values {
			old, had := before[date][metric]
			if had && old == value {
				continue
			}
			if stored := t[date][metric]; Accumulates(metric) && stored != old {
				value = max(value, stored)
			}
			t.day(date)[metric] = value
		}
	}
}

// Reach is how far from a sample the samples and days that it bears on can lie.
const Reach = 72 * time.Hour

// tableOf reduces samples, of which the last with each metric and start counts.
func tableOf(samples []Sample) Table {
	type identity struct {
		metric memory.Metric
		start  int64
	}
	var c Collector
	seen := map[identity]bool{}
	for _, s := range slices.Backward(samples) {
		if id := (identity{s.Metric, s.Start.Unix()}); !seen[id] {
			seen[id] = true
			c.Add(s)
		}
	}
	return NewTable(c.Days())
}
