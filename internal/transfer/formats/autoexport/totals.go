package autoexport

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

func atMidnight(t time.Time) bool {
	h, m, s := t.Clock()
	return h+m+s == 0
}

// sortAndMarkTotals puts samples in order of time, keeps the larger where a source
// gives one twice, and marks daily totals. The app dates those at midnight, as it
// does a day's first hour, so a total is a source's only point of its day.
func sortAndMarkTotals(samples []health.Sample) []health.Sample {
	order := func(a, b health.Sample) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Metric, b.Metric), cmp.Compare(a.Source, b.Source))
	}
	slices.SortFunc(samples, func(a, b health.Sample) int { return cmp.Or(order(a, b), cmp.Compare(b.Value, a.Value)) })
	samples = slices.CompactFunc(samples, func(a, b health.Sample) bool {
		return order(a, b) == 0 && a.Total == b.Total
	})

	type day struct {
		metric memory.Metric
		date   string
	}
	type points struct {
		bySource map[string]int
		later    []float64 // the values after midnight
		merged   bool      // the app has merged the sources, and names those of each hour
	}
	days := map[day]*points{}
	for _, s := range samples {
		key := day{s.Metric, health.Date(&s)}
		if days[key] == nil {
			days[key] = &points{bySource: map[string]int{}}
		}
		p := days[key]
		if p.bySource[s.Source]++; !atMidnight(s.Start) {
			p.later, p.merged = append(p.later, s.Value), p.merged || strings.Contains(s.Source, "|")
		}
	}
	for i := range samples {
		s := &samples[i]
		if !atMidnight(s.Start) || !s.End.Equal(s.Start) || s.Metric == memory.WorkoutMinutes {
			continue
		}
		// Among other sources' points, a small one is that source's first hour.
		p := days[day{s.Metric, health.Date(s)}]
		s.Total = s.Total || len(p.later) == 0 || p.bySource[s.Source] == 1 && !p.merged &&
			health.Accumulates(s.Metric) && s.Value >= slices.Max(p.later)
	}
	return samples
}
