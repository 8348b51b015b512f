package health

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"mycelium/internal/memory"
)

// figures holds daily values by day, counted from 1970.
type figures map[int64]map[memory.Metric]float64

func (f figures) of(day int64) map[memory.Metric]float64 {
	return entry(f, day, func() map[memory.Metric]float64 { return map[memory.Metric]float64{} })
}

// Days returns the daily figures, oldest first.
func (c *Collector) Days() []memory.HealthDay {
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
				s.uncovered(day, func(p point, share float64) { into.of(day)[key.metric] += p.value * share })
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
	var days []memory.HealthDay
	for _, day := range slices.Sorted(maps.Keys(fine)) {
		for metric, value := range fine[day] {
			if fine[day][metric] = math.Round(value*1000) / 1000; metric == memory.Steps {
				fine[day][metric] = math.Round(value)
			}
		}
		days = append(days, memory.HealthDay{Date: time.Unix(day*secondsADay, 0).UTC().Format(time.DateOnly), Values: fine[day]})
	}
	return days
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

// addWorkouts counts once a workout that two apps recorded.
func (s series) addWorkouts(day int64, into figures) {
	s.uncovered(day, func(p point, share float64) {
		if share >= 0.5 {
			into.of(day)[memory.Workouts]++
			into.of(day)[memory.WorkoutMinutes] += p.value
		}
	})
}

// uncovered gives each point of a day with the share of its time that no more
// trusted source has measured.
func (s series) uncovered(day int64, use func(p point, share float64)) {
	var covered cover
	sources := s.ranked(day)
	for i, source := range sources {
		covered.settle()
		for p := range s.points(day, source) {
			use(p, 1-covered.share(p.span))
		}
		for d := day - 1; d <= day+1 && i < len(sources)-1; d++ {
			for p := range s.points(d, source) {
				covered.add(p.span)
			}
		}
	}
}

// cover is a union of spans.
type cover struct {
	spans   []span
	settled int // how many of them are in order and apart
}

func (c *cover) add(s span) {
	if c.spans = append(c.spans, s); len(c.spans) > 2*c.settled+4096 {
		c.settle()
	}
}

// settle joins the spans that touch. Measuring needs it after any add.
func (c *cover) settle() {
	if c.settled == len(c.spans) {
		return
	}
	slices.SortFunc(c.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := c.spans[:1]
	for _, s := range c.spans[1:] {
		if last := &joined[len(joined)-1]; s.start <= last.end {
			last.end = max(last.end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	c.spans, c.settled = joined, len(joined)
}

// seconds returns how much of s is covered.
func (c *cover) seconds(s span) (n int64) {
	for _, part := range c.spans[c.from(s.start):] {
		if part.start >= s.end {
			break
		}
		n += min(part.end, s.end) - max(part.start, s.start)
	}
	return n
}

// from returns the index of the first span that ends at or after an instant.
func (c *cover) from(instant int64) int {
	return sort.Search(len(c.spans), func(i int) bool { return c.spans[i].end >= instant })
}

// share is [cover.seconds] as a fraction. An instant is covered or not.
func (c *cover) share(s span) float64 {
	if s.end > s.start {
		return float64(c.seconds(s)) / float64(s.end-s.start)
	}
	if i := c.from(s.start); i < len(c.spans) && c.spans[i].start <= s.start {
		return 1
	}
	return 0
}
