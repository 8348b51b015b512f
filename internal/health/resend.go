package health

import (
	"cmp"
	"slices"
	"time"
)

// stream is the samples of one group from one source.
type stream struct {
	group  Group
	source string
	total  bool
}

func streamOf(s *Sample) stream { return stream{GroupOf(s.Metric), PlainName(s.Source), s.Total} }

// Delivery is the samples of one file or post.
type Delivery struct {
	Client, Import string
	// Arrival is the present, in Unix milliseconds.
	Arrival int64
	// OnlyChanges leaves out the samples that are known already. A phone sends most many times.
	OnlyChanges bool
	// periods holds the first and last start of each stream.
	periods map[stream][2]time.Time
}

// NewDelivery describes samples, which are in order of their starts.
func NewDelivery(samples []Sample) Delivery {
	d := Delivery{periods: map[stream][2]time.Time{}}
	for _, s := range samples {
		key := streamOf(&s)
		period, ok := d.periods[key]
		if period[1] = s.Start; !ok {
			period[0] = s.Start
		}
		d.periods[key] = period
	}
	return d
}

// Deliver adds some of a delivery's samples: all those that start from one time up
// to another. They replace only samples of the same client.
//
// A source that repeats a point is sending a period again. Its earlier points in
// that period that it now lacks were deleted on the phone.
func (r *Records) Deliver(d Delivery, samples []Sample, from, until time.Time) {
	type moment struct {
		group Group
		start int64
	}
	known, heldSince := r.current(d.Client), map[groupDay]int64{}
	for _, s := range r.Samples {
		d.Arrival = max(d.Arrival, s.Arrival+1)
		if since, ok := heldSince[groupDayOf(&s)]; d.Client != "" && s.Client == d.Client && s.Import == d.Import &&
			!s.Deleted && (!ok || s.Arrival < since) {
			heldSince[groupDayOf(&s)] = s.Arrival
		}
	}
	// Posts of one import overwrite each other, but keep the place that the first gave them for the day.
	arrival := func(s *Sample) int64 { return cmp.Or(heldSince[groupDayOf(s)], d.Arrival+1) }
	arriving := map[moment][]Sample{}
	for _, s := range samples {
		at := moment{GroupOf(s.Metric), s.Start.Unix()}
		arriving[at] = append(arriving[at], s)
	}
	replaced := func(old *Sample, by func(old, s *Sample) bool) bool {
		return slices.ContainsFunc(arriving[moment{GroupOf(old.Metric), old.Start.Unix()}],
			func(s Sample) bool { return by(old, &s) })
	}
	resent := map[stream]bool{}
	for _, old := range known {
		if replaced(&old, func(old, s *Sample) bool { return streamOf(old) == streamOf(s) }) {
			resent[streamOf(&old)] = true
		}
	}
	unchanged := map[SampleKey]bool{}
	for _, old := range known {
		if d.OnlyChanges && replaced(&old, isRepeatedBy) {
			old.Client, old.Import = d.Client, d.Import
			unchanged[keyOf(&old)] = true
			continue
		}
		period := d.periods[streamOf(&old)]
		lacking := resent[streamOf(&old)] && !old.Start.Before(period[0]) && !old.Start.After(period[1])
		if !old.Start.Before(from) && old.Start.Before(until) && (lacking || replaced(&old, isRevisedBy)) {
			// What arrives now is a moment later, and so wins over this mark.
			old.Import, old.Arrival, old.Value, old.Deleted = d.Import, arrival(&old)-1, 0, true
			r.PutSample(old)
		}
	}
	for _, s := range samples {
		if s.Client, s.Import, s.Arrival = d.Client, d.Import, arrival(&s); !unchanged[keyOf(&s)] {
			r.PutSample(s)
		}
	}
}

func isRepeatedBy(old, s *Sample) bool {
	return old.Metric == s.Metric && old.Source == s.Source && old.Total == s.Total && old.Value == s.Value &&
		old.End.Equal(s.End) && old.UTCOffset == s.UTCOffset
}

// isRevisedBy reports whether s is a new version of a sample with the same start,
// though its list of sources may have changed.
func isRevisedBy(old, s *Sample) bool {
	if old.Source != "" && !shareAny(devicesOf(old.Source), devicesOf(s.Source)) {
		return false
	}
	// A lone first hour was taken for the day's total.
	return old.Total == s.Total || old.Total && !isSleep(s.Metric) && (!Accumulates(s.Metric) || s.Value >= old.Value)
}
