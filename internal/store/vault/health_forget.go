package vault

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

// HealthFilter chooses health data. An empty field chooses any.
type HealthFilter struct {
	Group health.Group
	// Source names a device or app, a format, or the id of a client.
	Source string
	// First and Last are days, as YYYY-MM-DD, and both are included.
	First, Last string
}

func (f HealthFilter) holds(p health.Part) bool {
	return (f.Group == "" || f.Group == p.Group) && p.Date >= f.First && (f.Last == "" || p.Date <= f.Last) &&
		(f.Source == "" || slices.Contains(p.Sources, f.Source))
}

// HealthSelection describes the health data that a filter chose.
type HealthSelection struct {
	// Days counts the days that it lies on, from First to Last.
	Days        int
	First, Last string
	// Figures counts the daily figures of each device, and Samples the single measurements.
	Figures, Samples int
	Groups           []health.Group
	// Sources names the formats, clients and devices that it came from.
	Sources []string
}

var errHealthForOwner = memory.Errorf(memory.Forbidden, "only the owner may forget health data")

// SelectHealth says what [Vault.ForgetHealth] would destroy.
func (r *Reader) SelectHealth(filter HealthFilter) (HealthSelection, error) {
	if r.viewer.Audience != memory.AudienceOwner {
		return HealthSelection{}, errHealthForOwner
	}
	selection, _ := r.editHealth(nil).forget(filter)
	return selection, nil
}

// ForgetHealth destroys the chosen health data, with all that any import keeps of it.
// It leaves a tombstone for each day that had some, so that other days still come
// in. scrubbed is as in [Forgetting].
func (v *Vault) ForgetHealth(ctx context.Context, viewer memory.Viewer, filter HealthFilter,
) (selection HealthSelection, scrubbed bool, err error) {
	if viewer.Audience != memory.AudienceOwner {
		return selection, false, errHealthForOwner
	}
	err = v.Write(ctx, viewer, func(w *Writer) error {
		var keys map[string]bool
		selection, keys = w.editHealth(w).forget(filter)
		hash := w.tombstoneHash(memory.KindHealth)
		for key := range keys {
			w.exec(orReplace+insertTombstone, hash(key), memory.KindHealth, w.Now)
		}
		return nil
	})
	if err != nil {
		return HealthSelection{}, false, err
	}
	return selection, v.scrub(context.WithoutCancel(ctx), scrubPatience), nil
}

// dropForgottenHealth destroys the health data that tombstones name, and counts the days that change.
func (w *Writer) dropForgottenHealth() int {
	e, forgotten := w.editHealth(w), w.forgottenHealth()
	e.drop(HealthFilter{}, forgotten)
	return len(e.outcomes(map[string]Outcome{}))
}

// forget drops what a filter chooses, and returns the keys of its tombstones.
func (e *healthEdit) forget(filter HealthFilter) (s HealthSelection, keys map[string]bool) {
	filter.Source, keys = health.PlainName(filter.Source), map[string]bool{}
	days, groups, sources := map[string]bool{}, map[health.Group]bool{}, map[string]bool{}
	e.drop(filter, func(p health.Part) bool {
		if !filter.holds(p) {
			return false
		}
		if p.Start.IsZero() {
			s.Figures++
		} else {
			s.Samples++
		}
		days[p.Date], groups[p.Group] = true, true
		for _, source := range p.Sources {
			sources[source] = true
		}
		for _, key := range healthKeys(p, filter.Source, mixedSources) {
			keys[key] = true
		}
		return true
	})
	delete(sources, "")
	s.Days, s.Groups, s.Sources = len(days), slices.Sorted(maps.Keys(groups)), slices.Sorted(maps.Keys(sources))
	if dates := slices.Sorted(maps.Keys(days)); s.Days > 0 {
		s.First, s.Last = dates[0], dates[s.Days-1]
	}
	return s, keys
}

// drop removes the unwanted records from the months that the filter's days touch.
func (e *healthEdit) drop(filter HealthFilter, unwanted func(health.Part) bool) {
	dropped := false
	for _, m := range e.healthMonths(nil, monthsOfDays+" UNION "+monthsOfSamples) {
		if first, last := m.dates(health.Reach); last < filter.First || filter.Last != "" && first > filter.Last {
			continue
		}
		first, last := m.dates(0)
		e.apply(m, health.Reach, func(r *health.Records) {
			r.Drop(first, last, func(p health.Part) bool {
				drop := unwanted(p)
				dropped = dropped || drop
				return drop
			})
		})
	}
	if e.w != nil && dropped {
		e.w.exec("DELETE FROM health_exports WHERE NOT EXISTS (SELECT 1 FROM health_figures)")
		e.w.exec("DELETE FROM health_merges WHERE (day, metric) NOT IN (SELECT day, metric FROM health)")
		e.w.exec("UPDATE vault SET forgets = forgets + 1")
	}
}

// mixedSources stands for the sources of a figure that does not name its own, such
// as one in health.csv. Forgetting any source of its day keeps it out.
const mixedSources = "|"

// healthKeys returns the keys of a part's tombstones for some sources, where ""
// stands for all. A sample of sleep has more, since its day depends on its night.
func healthKeys(p health.Part, sources ...string) (keys []string) {
	for _, source := range sources {
		keys = append(keys, fmt.Sprintf("%s/%s/%s", p.Date, p.Group, source))
		if p.Group == health.SleepGroup && !p.Start.IsZero() {
			keys = append(keys, fmt.Sprintf("%d/%s/%s", p.Start.Unix(), p.Group, source))
		}
	}
	return keys
}

// forgottenHealth returns a test for whether a part was forgotten.
func (r *Reader) forgottenHealth() func(health.Part) bool {
	if r.int("SELECT 1 FROM tombstones LIMIT 1") == 0 {
		return func(health.Part) bool { return false }
	}
	forgotten, known := r.tombstones(memory.KindHealth), map[string]bool{}
	return func(p health.Part) bool {
		return slices.ContainsFunc(healthKeys(p, append([]string{""}, p.Sources...)...), func(key string) bool {
			if _, ok := known[key]; !ok {
				known[key] = forgotten(key)
			}
			return known[key]
		})
	}
}
