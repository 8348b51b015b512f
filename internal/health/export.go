package health

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"mycelium/internal/memory"
)

// Export is a file of a whole health history, reduced to daily figures.
type Export struct {
	memory.HealthExport
	// Figures are in order of date.
	Figures []memory.HealthFigure
}

// Export returns the collected figures, and completes what the file says of itself.
func (c *Collector) Export(about memory.HealthExport) Export {
	e := Export{HealthExport: about}
	days, bySource := c.Days(), map[cell]map[string]float64{}
	for source, part := range c.bySource() {
		name := devicesOf(source)[0]
		fingerprint := sha256.Sum256([]byte(name))
		e.Devices = append(e.Devices, hex.EncodeToString(fingerprint[:4]))
		for at, value := range part.Days().cells() {
			values := entry(bySource, at, func() map[string]float64 { return map[string]float64{} })
			values[name] = max(values[name], value)
		}
	}
	slices.Sort(e.Devices)
	for _, date := range slices.Sorted(maps.Keys(days)) {
		e.First, e.Last = min(cmp.Or(e.First, date), date), date
		for _, metric := range slices.Sorted(maps.Keys(days[date])) {
			e.Figures = append(e.Figures, memory.HealthFigure{
				Date: date, Metric: metric, Value: days[date][metric], BySource: bySource[cell{date, metric}],
			})
		}
	}
	e.PartialFrom = cmp.Or(e.PartialFrom, e.Last)
	return e
}

// byAge orders exports by when they were made, or else by when they arrived.
func byAge(a, b memory.HealthExport) int {
	made := func(e memory.HealthExport) int64 {
		if e.Made.IsZero() {
			return e.Arrival
		}
		return e.Made.UnixMilli()
	}
	return cmp.Or(cmp.Compare(made(a), made(b)), cmp.Compare(a.Arrival, b.Arrival))
}

// corrects reports whether a later export takes the place of an earlier one's
// figure: with its own if it has one, and otherwise with nothing.
func corrects(later, earlier *memory.HealthExport, at cell, hasFigure bool) bool {
	switch {
	case at.date < later.First || at.date >= later.PartialFrom:
		return false
	case earlier.Arrival == 0: // its origin is not known, so it may not be of this history
		return hasFigure
	case !shareAny(later.Devices, earlier.Devices):
		return false
	case hasFigure:
		return true
	case slices.ContainsFunc(later.Unread, func(m memory.Metric) bool { return GroupOf(m) == GroupOf(at.metric) }):
		return false
	}
	// Files made at the same moment may be parts of one export.
	return !later.Made.Equal(earlier.Made) ||
		at.date <= later.Last && (later.Import != earlier.Import || later.Import == "")
}

// exported is what the exports together say of one metric on one day.
type exported struct {
	value float64
	from  *memory.HealthExport
}

// exportedAt goes through exports from the oldest, and returns the figure that stands.
func (r *Records) exportedAt(at cell, exports []memory.HealthExport) (best exported, ok bool) {
	var standing []exported
	for i := range exports {
		e := &exports[i]
		figure, has := r.Figures[FigureKey{at.date, at.metric, e.Arrival}]
		standing = slices.DeleteFunc(standing, func(old exported) bool { return corrects(e, old.from, at, has) })
		if has {
			standing = append(standing, exported{figure.Value, e})
		}
	}
	for _, figure := range standing {
		if !ok || !Accumulates(at.metric) || figure.value >= best.value {
			best, ok = figure, true
		}
	}
	return best, ok
}
