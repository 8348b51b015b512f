package vault

import (
	"maps"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

// healthImport returns the id of the import that is writing, if any, and whether it is automatic.
func (w *Writer) healthImport() (id string, automatic bool) {
	if w.importNum() == 0 {
		return "", false
	}
	return w.importRecord(w.importNum()).ID, w.importing.Via.Automatic()
}

// StoreHealthExport stores a file of daily figures, and returns what became of each day.
func (w *Writer) StoreHealthExport(export health.Export) map[string]Outcome {
	var automatic bool
	export.Import, automatic = w.healthImport()
	export.Arrival = w.nextHealthArrival()
	days, forgotten := map[string]Outcome{}, w.forgottenHealth()
	byMonth := map[string][]memory.HealthFigure{}
	for _, f := range export.Figures {
		f, left := health.Without(f, export.Format, forgotten)
		switch month := f.Date[:len(monthLayout)]; {
		case !left:
			offer(days, f.Date, Forgotten)
		case w.keptOut(undoneFigureKey(f)):
			offer(days, f.Date, Undone)
			if !slices.Contains(export.Unread, f.Metric) { // its absence must not read as a deletion
				export.Unread = append(export.Unread, f.Metric)
			}
		default:
			offer(days, f.Date, Duplicate)
			f.Export = export.Arrival
			byMonth[month] = append(byMonth[month], f)
		}
	}
	add := func(e *healthEdit) *healthEdit {
		for _, m := range e.healthMonths(slices.Collect(maps.Keys(byMonth)), monthsOfDays) {
			e.apply(m, 0, func(r *health.Records) {
				r.Exports = append(r.Exports, export.HealthExport)
				for _, f := range byMonth[m.start.Format(monthLayout)] {
					r.PutFigure(f)
				}
			})
		}
		return e
	}
	// A followed folder offers the same file at every start.
	if len(byMonth) == 0 || automatic && len(add(w.editHealth(nil)).outcomes(map[string]Outcome{})) == 0 {
		return days
	}
	days = add(w.editHealth(w)).outcomes(days)
	w.insertHealthExport(&export.HealthExport)
	return days
}

// nextHealthArrival returns the present in Unix milliseconds, or a moment after the last export.
func (r *Reader) nextHealthArrival() int64 {
	arrival := r.Now.UnixMilli()
	for export := range r.healthExports() {
		arrival = max(arrival, export.Arrival+1)
	}
	return arrival
}

// offer notes a day of a file. It counts as kept out only if all of it is.
func offer(days map[string]Outcome, date string, outcome Outcome) {
	if _, seen := days[date]; !seen || outcome == Duplicate {
		days[date] = outcome
	}
}

// StoreHealthSamples stores samples that are in order of their starts, and returns
// what became of each day. client is the id of the one that posted them, if any did.
func (w *Writer) StoreHealthSamples(offered []health.Sample, client string) map[string]Outcome {
	offered = slices.Clone(offered)
	for i := range offered {
		offered[i].Client = client
	}
	days, forgotten := map[string]Outcome{}, w.forgottenHealth()
	var samples []health.Sample
	for i, part := range health.PartsOf(offered) {
		switch {
		case forgotten(part):
			offer(days, part.Date, Forgotten)
		case w.keptOut(undoneSampleKey(offered[i])):
			offer(days, part.Date, Undone)
		default:
			offer(days, part.Date, Duplicate)
			samples = append(samples, offered[i])
		}
	}
	delivery, e := health.NewDelivery(samples), w.editHealth(w)
	delivery.Client, delivery.Arrival = client, w.nextHealthArrival()
	delivery.Import, delivery.OnlyChanges = w.healthImport()
	for len(samples) > 0 {
		m := monthOf(samples[0].Start)
		n, _ := slices.BinarySearchFunc(samples, m.end, func(s health.Sample, t time.Time) int {
			return s.Start.Compare(t)
		})
		e.apply(m, health.Reach, func(r *health.Records) { r.Deliver(delivery, samples[:n], m.start, m.end) })
		samples = samples[n:]
	}
	return e.outcomes(days)
}
