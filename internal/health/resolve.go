package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// groupDay is one group of metrics on one day.
type groupDay struct {
	date  string
	group Group
}

func groupDayOf(s *Sample) groupDay { return groupDay{Date(s), GroupOf(s.Metric)} }

// feed is the samples of one client, or those of the owner's files, with their figures.
type feed struct {
	client  string
	samples []Sample
	days    Table
	// first and last are the earliest and latest arrivals of each day's samples.
	first, last map[groupDay]int64
}

// feeds returns the owner's feed, and then each client's.
func (r *Records) feeds() (feeds []*feed) {
	clients := map[string]bool{"": true}
	for key := range r.Samples {
		clients[key.Client] = true
	}
	for _, client := range slices.Sorted(maps.Keys(clients)) {
		f := &feed{client: client, samples: r.current(client), first: map[groupDay]int64{}, last: map[groupDay]int64{}}
		for _, s := range r.Samples {
			if s.Client != client {
				continue
			}
			at := groupDayOf(&s)
			if first, ok := f.first[at]; !s.Deleted && (!ok || s.Arrival < first) {
				f.first[at] = s.Arrival
			}
			f.last[at] = max(f.last[at], s.Arrival)
		}
		f.days = reduce(f.samples)
		feeds = append(feeds, f)
	}
	return feeds
}

// reduce returns the figures of samples that are in order of start, and then largest first.
//
// Where the phone has merged its sources, each point names those that had a part
// in it. Such points follow one another, so they are counted as from one source.
func reduce(samples []Sample) Table {
	type moment struct {
		metric memory.Metric
		start  int64
	}
	merged, seen := map[cell][]string{}, map[moment]bool{}
	for _, s := range samples {
		if at := (cell{Date(&s), s.Metric}); strings.Contains(s.Source, "|") && !s.Total && !isSleep(s.Metric) {
			merged[at] = slices.Compact(slices.Sorted(slices.Values(append(merged[at], devicesOf(s.Source)...))))
		}
	}
	var c Collector
	for _, s := range samples {
		if names := merged[cell{Date(&s), s.Metric}]; names != nil && !s.Total && shareAny(devicesOf(s.Source), names) {
			at := moment{s.Metric, s.Start.Unix()}
			if seen[at] {
				continue
			}
			seen[at], s.Source = true, strings.Join(names, "|")
		}
		c.Add(s)
	}
	return c.Days()
}

// claim describes the figures that the owner has for one group on one day.
type claim struct {
	// exported is the time of the export that holds the day, if it was made on that day.
	exported time.Time
	// unknown is set if nothing says who brought the figures.
	unknown bool
}

// resolve returns the daily figures. The owner's files come first. A day's group
// that they lack belongs to the first client that posted it, and no other client
// can change it.
func (r *Records) resolve(feeds []*feed) Table {
	days, claims := r.resolveOwn(feeds[0])
	posted := map[groupDay]*feed{}
	for _, f := range feeds[1:] {
		for at := range f.days.cells() {
			key := groupDay{at.date, GroupOf(at.metric)}
			if holder := posted[key]; holder == nil || f.first[key] < holder.first[key] {
				posted[key] = f
			}
		}
	}
	for key, f := range posted {
		c, claimed := claims[key]
		// A client completes a day that the owner's figures cannot hold the whole of.
		open := !c.exported.IsZero() || c.unknown && dateOf(f.first[key]/1000/secondsADay) <= key.date
		if claimed && !open {
			continue
		}
		var since Table
		if !c.exported.IsZero() {
			since = reduce(slices.DeleteFunc(slices.Clone(f.samples), func(s Sample) bool {
				return s.Start.Before(c.exported)
			}))
		}
		for metric, value := range f.days[key.date] {
			own, has := days[key.date][metric]
			if GroupOf(metric) != key.group || has && !Accumulates(metric) {
				continue
			}
			if has {
				value = round(metric, max(value, own+since[key.date][metric]))
			}
			days.set(key.date, metric, value)
		}
	}
	return days
}

// resolveOwn returns the figures of the owner's files. An export replaces the
// samples that arrived before it. Later samples only raise a sum, since they may
// cover part of the day.
func (r *Records) resolveOwn(own *feed) (Table, map[groupDay]claim) {
	days, claims := Table{}, map[groupDay]claim{}
	for at, value := range own.days.cells() {
		key := groupDay{at.date, GroupOf(at.metric)}
		days.set(at.date, at.metric, value)
		claims[key] = claim{unknown: own.last[key] == 0}
	}
	exports := append([]memory.HealthExport{{}}, slices.SortedFunc(slices.Values(r.Exports), byAge)...)
	cells := map[cell]bool{}
	for key := range r.Figures {
		cells[cell{key.Date, key.Metric}] = true
	}
	for _, at := range slices.SortedFunc(maps.Keys(cells), func(a, b cell) int {
		return cmp.Compare(a.metric, b.metric)
	}) {
		figure, ok := r.exportedAt(at, exports)
		if !ok {
			continue
		}
		key, e := groupDay{at.date, GroupOf(at.metric)}, figure.from
		sampled, has := own.days[at.date][at.metric]
		later, fullDay := e.Arrival >= own.last[key], e.Arrival == 0 || at.date < e.PartialFrom
		switch {
		case !has || later && (fullDay || !Accumulates(at.metric)):
			days.set(at.date, at.metric, figure.value)
		case Accumulates(at.metric):
			days.set(at.date, at.metric, max(figure.value, sampled))
		}
		c := claim{unknown: e.Arrival == 0 && own.last[key] == 0}
		if at.date == e.PartialFrom && key.group != SleepGroup {
			c.exported = e.Made
		}
		claims[key] = c
	}
	return days, claims
}
