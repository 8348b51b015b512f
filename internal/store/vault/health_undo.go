package vault

import (
	"fmt"
	"maps"
	"slices"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

func undoneFigureKey(f memory.HealthFigure) string {
	return fmt.Sprint("health figure:", f.Date, "/", f.Metric, "/", f.Value)
}

func undoneSampleKey(s health.Sample) string {
	return fmt.Sprint("health sample:", s.Client, "/", s.Start.Unix(), "/", s.Metric, "/", s.Source, "/", s.Value)
}

// undoHealth removes an import's health records, so that the figures are those
// that the other imports give.
func (w *Writer) undoHealth(imp uint32) {
	id, e := w.importRecord(imp).ID, w.editHealth(w)
	for _, m := range w.healthMonths(nil, monthsOfSamples+" WHERE import = ?", id) {
		e.apply(m, health.Reach, func(r *health.Records) {
			for key, s := range r.Samples {
				if s.Import == id && monthOf(s.Start).start.Equal(m.start) {
					w.keepOut(undoneSampleKey(s))
					delete(r.Samples, key)
				}
			}
		})
	}
	e.undoExports(id)
	e.undoMergedDays(id)
}

func (e *healthEdit) undoExports(id string) {
	undone := map[int64]bool{}
	for export := range e.healthExports() {
		if export.Import == id {
			undone[export.Arrival] = true
		}
	}
	if len(undone) == 0 {
		return
	}
	for _, m := range e.healthMonths(nil, monthsOfDays) {
		e.apply(m, 0, func(r *health.Records) {
			r.Exports = slices.DeleteFunc(r.Exports, func(export memory.HealthExport) bool {
				return undone[export.Arrival]
			})
			for key, f := range r.Figures {
				if undone[key.Export] {
					e.w.keepOut(undoneFigureKey(f))
					delete(r.Figures, key)
				}
			}
		})
	}
	e.w.exec("DELETE FROM health_exports WHERE import = ?", id)
}

// undoMergedDays removes the figures that came only with the import of a whole
// vault, and the samples behind them that name no import of their own.
func (e *healthEdit) undoMergedDays(id string) {
	const alone = `SELECT day, metric FROM health_merges m WHERE import = ?1 AND NOT EXISTS
		(SELECT 1 FROM health_merges WHERE (day, metric) = (m.day, m.metric) AND import != ?1)`
	going, groups := map[health.FigureKey]bool{}, map[string]bool{}
	for row := range e.rows(alone, id) {
		key := health.FigureKey{Date: row.text(), Metric: memory.Metric(row.text())}
		going[key], groups[key.Date+string(health.GroupOf(key.Metric))] = true, true
	}
	if len(going) > 0 {
		for _, m := range e.healthMonths(nil, monthsOfDays+" UNION "+monthsOfSamples) {
			first, last := m.dates(0)
			e.apply(m, health.Reach, func(r *health.Records) {
				maps.DeleteFunc(r.Figures, func(key health.FigureKey, _ memory.HealthFigure) bool { return going[key] })
				unclaimed := health.NewRecords()
				for key, s := range r.Samples {
					if s.Import == "" {
						unclaimed.Samples[key] = s
						delete(r.Samples, key)
					}
				}
				unclaimed.Drop(first, last, func(p health.Part) bool { return groups[p.Date+string(p.Group)] })
				maps.Copy(r.Samples, unclaimed.Samples)
			})
		}
	}
	e.w.exec("DELETE FROM health_merges WHERE import = ?", id)
}
