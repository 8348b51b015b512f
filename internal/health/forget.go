package health

import (
	"maps"
	"slices"
	"time"

	"mycelium/internal/memory"
)

// Part describes a figure or a sample, for choosing what to forget.
type Part struct {
	Date  string
	Group Group
	// Sources holds the plain names that it answers to: of its format, its client and its devices.
	Sources []string
	// Start is set for a sample.
	Start time.Time
}

// Drop removes the parts that unwanted accepts, among the figures of the days from
// first to last and the samples that start on those days in UTC. If it accepts only
// some of a figure's devices, the figure is made anew from the others.
func (r *Records) Drop(first, last string, unwanted func(Part) bool) {
	formats := map[int64]string{}
	for _, e := range r.Exports {
		formats[e.Arrival] = e.Format
	}
	for key, f := range r.Figures {
		if f.Date < first || f.Date > last {
			continue
		}
		if f, left := Without(f, formats[f.Export], unwanted); left {
			r.Figures[key] = f
		} else {
			delete(r.Figures, key)
		}
	}
	samples := slices.Collect(maps.Values(r.Samples))
	for i, part := range PartsOf(samples) {
		if date := part.Start.UTC().Format(time.DateOnly); date >= first && date <= last && unwanted(part) {
			delete(r.Samples, keyOf(&samples[i]))
		}
	}
}

// Without returns a figure of a format without its unwanted devices, and whether any of it is left.
func Without(f memory.HealthFigure, format string, unwanted func(Part) bool) (memory.HealthFigure, bool) {
	part := Part{Date: f.Date, Group: GroupOf(f.Metric), Sources: []string{format}}
	if len(f.BySource) == 0 {
		return f, !unwanted(part)
	}
	left := maps.Clone(f.BySource)
	maps.DeleteFunc(left, func(name string, _ float64) bool {
		part.Sources = []string{format, name}
		return unwanted(part)
	})
	if len(left) == len(f.BySource) || len(left) == 0 {
		return f, len(left) > 0
	}
	// The times are no longer known, so a sum is that of the fullest device.
	values := slices.Sorted(maps.Values(left))
	f.BySource, f.Value = left, values[len(values)-1]
	if !Accumulates(f.Metric) {
		var sum float64
		for _, value := range values {
			sum += value
		}
		f.Value = round(f.Metric, sum/float64(len(values)))
	}
	return f, true
}

// PartsOf describes each sample. The evening of a night is dated by its waking.
func PartsOf(samples []Sample) []Part {
	var nights cover
	inNight := func(s *Sample) bool { return isSleep(s.Metric) && !s.Total }
	for _, s := range samples {
		if inNight(&s) {
			nights.add(span{s.Start.Unix(), s.End.Unix() + maxWaking})
		}
	}
	nights.settle()
	woke := map[int]int64{}
	for _, s := range samples {
		if i := nights.from(s.End.Unix()); inNight(&s) {
			woke[i] = max(woke[i], dayOf(&s))
		}
	}
	parts := make([]Part, len(samples))
	for i, s := range samples {
		day := dayOf(&s)
		if inNight(&s) {
			day = woke[nights.from(s.End.Unix())]
		}
		parts[i] = Part{
			dateOf(day), GroupOf(s.Metric), append(devicesOf(s.Source), SampleFormat, PlainName(s.Client)), s.Start,
		}
	}
	return parts
}
