package health

import (
	"maps"
	"math"
	"slices"

	"mycelium/internal/memory"
)

// maxWaking is the longest gap, in seconds, within one night's sleep.
const maxWaking = 3 * 60 * 60

// nights adds up sleep. A night or nap is the union of what every source saw,
// and belongs to the day it ends on. Its stages come from the most trusted
// source that has any, since two sources seldom agree on them.
func (c *Collector) nights(into figures) {
	var asleep, sessions cover
	staged := map[string]map[memory.Metric]*cover{}
	c.eachSleep(func(metric memory.Metric, source string, _ int64, p point) {
		sessions.add(span{p.start, p.end + maxWaking})
		// A sample may say that only part of its time was spent asleep.
		slept := span{p.end - int64(math.Round(p.value*60)), p.end}
		asleep.add(slept)
		if metric != memory.Sleep {
			bySource := entry(staged, source, func() map[memory.Metric]*cover { return map[memory.Metric]*cover{} })
			entry(bySource, metric, func() *cover { return new(cover) }).add(slept)
		}
	})
	asleep.settle()
	sessions.settle()
	woke := make([]int64, len(sessions.spans))
	c.eachSleep(func(_ memory.Metric, _ string, day int64, p point) {
		i := sessions.from(p.end)
		woke[i] = max(woke[i], day)
	})
	sources := slices.SortedFunc(maps.Keys(staged), byTrust)
	for i, session := range sessions.spans {
		values := into.of(woke[i])
		values[memory.Sleep] += float64(asleep.seconds(session)) / 60
		for _, source := range sources {
			if addStages(values, staged[source], session) {
				break
			}
		}
	}
}

func addStages(values map[memory.Metric]float64, covers map[memory.Metric]*cover, session span) (found bool) {
	for stage, c := range covers {
		c.settle()
		if n := c.seconds(session); n > 0 {
			values[stage] += float64(n) / 60
			found = true
		}
	}
	return found
}

func (c *Collector) eachSleep(use func(metric memory.Metric, source string, day int64, p point)) {
	for key, s := range c.series {
		if key.total || !isSleep(key.metric) {
			continue
		}
		for day, sources := range s {
			for source := range sources {
				for p := range s.points(day, source) {
					use(key.metric, source, day, p)
				}
			}
		}
	}
}
