package health

import (
	"cmp"
	"slices"

	"mycelium/internal/memory"
)

// These are in seconds.
const (
	// A point with no end stands for the time this close to it, and for the time up
	// to its source's next point if that is no further than instantGap.
	instantReach = 10*60 - 1
	instantGap   = 30 * 60
	// A sample longer than this does not say when within its time anything happened.
	coarseLength = 2 * 60 * 60
)

func (s span) coarse() bool { return s.end-s.start > coarseLength }

// sum adds up a day, counting each stretch of time once. A coarse sample, such as
// an app's figure for the whole day, adds only what it has beyond the finer ones.
func (s series) sum(day int64) (sum float64) {
	fine := func(p point) bool { return !p.coarse() }
	s.uncovered(day, fine, func(p point, share float64) { sum += p.value * share })
	var coarse []point
	for _, source := range s.ranked(day) {
		for p := range s.points(day, source) {
			if p.coarse() {
				coarse = append(coarse, p)
			}
		}
	}
	if coarse == nil {
		return sum
	}
	counted := timeline{origin: (day - 1) * secondsADay}
	for d := day - 1; d <= day+2; d++ {
		s.uncovered(d, fine, func(p point, share float64) { counted.spread(p.span, p.value*share) })
	}
	slices.SortStableFunc(coarse, func(a, b point) int { return cmp.Compare(a.end-a.start, b.end-b.start) })
	for _, p := range coarse {
		beyond := p.value
		for _, value := range counted.within(p.span) {
			beyond -= value
		}
		if beyond > 0 {
			sum += beyond
			counted.spread(p.span, beyond)
		}
	}
	return sum
}

// timeline holds what has been counted in each minute of four days.
type timeline struct {
	origin  int64
	minutes [4 * 24 * 60]float64
}

func (t *timeline) within(s span) []float64 {
	minute := func(instant int64) int64 { return min(max(0, (instant-t.origin)/60), int64(len(t.minutes)-1)) }
	return t.minutes[minute(s.start) : minute(max(s.start, s.end-1))+1]
}

func (t *timeline) spread(s span, value float64) {
	minutes := t.within(s)
	for i := range minutes {
		minutes[i] += value / float64(len(minutes))
	}
}

// addWorkouts counts once a workout that two apps recorded.
func (s series) addWorkouts(day int64, into figures) {
	s.uncovered(day, func(point) bool { return true }, func(p point, share float64) {
		if share >= 0.5 {
			into.of(day)[memory.Workouts]++
			into.of(day)[memory.WorkoutMinutes] += p.value
		}
	})
}

// uncovered gives each wanted point of a day with the share of its time that no
// more trusted source has measured. A point that a source repeats is given once.
func (s series) uncovered(day int64, wanted func(point) bool, use func(p point, share float64)) {
	var covered, instants cover
	var points []point
	sources := s.ranked(day)
	for i, source := range sources {
		covered.settle()
		instants.settle()
		points = slices.AppendSeq(points[:0], s.points(day, source))
		slices.SortFunc(points, func(a, b point) int {
			return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end), cmp.Compare(a.value, b.value))
		})
		for _, p := range slices.Compact(points) {
			if wanted(p) && (p.end > p.start || !nearInstant(&instants, p.start)) {
				use(p, 1-covered.share(p.span))
			}
		}
		for d := day - 1; d <= day+1 && i < len(sources)-1; d++ {
			for p := range s.points(d, source) {
				if p.end == p.start {
					instants.add(span{p.start - instantGap/2, p.start + instantGap/2})
				} else if wanted(p) {
					covered.add(p.span)
				}
			}
		}
	}
}

// nearInstant reports whether points with no end stand for a moment. In instants,
// each is widened so that those within instantGap of each other are joined.
func nearInstant(instants *cover, moment int64) bool {
	const excess = instantGap/2 - instantReach
	return instants.share(span{moment - excess, moment + excess}) == 1
}
