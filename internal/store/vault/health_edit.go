package vault

import (
	"maps"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

const monthLayout = "2006-01"

// healthEdit changes health records a month at a time, which bounds its memory,
// and brings the daily figures up to date. With no writer it stores nothing.
type healthEdit struct {
	*Reader
	w *Writer
	// before and after hold the figures of the days that it has looked at.
	before, after health.Table
}

func (r *Reader) editHealth(w *Writer) *healthEdit {
	return &healthEdit{Reader: r.everything(), w: w, before: health.Table{}, after: health.Table{}}
}

// month is a calendar month in UTC.
type month struct{ start, end time.Time }

func monthOf(t time.Time) month {
	start := time.Date(t.UTC().Year(), t.UTC().Month(), 1, 0, 0, 0, 0, time.UTC)
	return month{start, start.AddDate(0, 1, 0)}
}

// dates returns the month's first and last days, moved apart by a number of days.
func (m month) dates(margin int) (first, last string) {
	last = "9999-12-31" // a later date would sort before all others
	if end := m.end.AddDate(0, 0, margin-1); end.Year() <= 9999 {
		last = end.Format(time.DateOnly)
	}
	return m.start.AddDate(0, 0, -margin).Format(time.DateOnly), last
}

// Queries for the months that hold records.
const (
	monthsOfDays    = "SELECT substr(day, 1, 7) FROM health UNION SELECT substr(day, 1, 7) FROM health_figures"
	monthsOfSamples = "SELECT DISTINCT strftime('%Y-%m', start / 1000, 'unixepoch') FROM health_samples"
)

// healthMonths returns, in order, the months that a query gives and any more.
func (r *Reader) healthMonths(more []string, query string, args ...any) (months []month) {
	names := slices.AppendSeq(more, scanned(r.rows(query, args...), (*row).text))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if t, err := time.Parse(monthLayout, name); err == nil {
			months = append(months, monthOf(t))
		}
	}
	return months
}

// apply runs edit on the records in and around a month. An edit of samples passes
// [health.Reach] as its margin, since they bear on days beyond the month. An edit of
// the list of exports passes 0, and stores the new list after its last month.
func (e *healthEdit) apply(m month, margin int, edit func(*health.Records)) {
	first, last := m.dates(margin)
	old, held := health.NewRecords(), health.Table{}
	for export := range e.healthExports() {
		old.Exports = append(old.Exports, *export)
	}
	for f := range e.healthFigures("day BETWEEN ? AND ?", first, last) {
		old.PutFigure(*f)
	}
	reach := margin + health.Reach
	for s := range e.healthSamples("start BETWEEN ? AND ?", m.start.AddDate(0, 0, -reach), m.end.AddDate(0, 0, reach)) {
		old.PutSample(*s)
	}
	for _, day := range e.storedHealthDays(first, last) {
		held[day.Date] = day.Values
	}
	records := old.Clone()
	result := records.Update(held, first, last, edit)
	for _, date := range slices.Concat(slices.Collect(maps.Keys(held)), slices.Collect(maps.Keys(result))) {
		if _, seen := e.before[date]; !seen {
			e.before[date], e.after[date] = held[date], held[date]
		}
		if !maps.Equal(held[date], result[date]) {
			e.after[date] = result[date]
		}
	}
	if e.w != nil {
		e.w.storeHealthRecords(old, records)
		e.w.storeHealthDays(held, result)
	}
}

func (w *Writer) storeHealthRecords(old, records *health.Records) {
	for key := range old.Figures {
		if _, kept := records.Figures[key]; !kept {
			w.exec("DELETE FROM health_figures WHERE day = ? AND metric = ? AND export = ?",
				key.Date, string(key.Metric), key.Export)
		}
	}
	for key, f := range records.Figures {
		if was, ok := old.Figures[key]; !ok || was.Value != f.Value || !maps.Equal(was.BySource, f.BySource) {
			w.insertHealthFigure(orReplace, &f)
		}
	}
	for key := range old.Samples {
		if _, kept := records.Samples[key]; !kept {
			w.exec("DELETE FROM health_samples WHERE (start, metric, source, total, client, import) = (?, ?, "+
				"?, ?, ?, ?)",
				key.Start, string(key.Metric), key.Source, key.Total, key.Client, key.Import)
		}
	}
	var changed []health.Sample
	for key, s := range records.Samples {
		if s.Start, s.End = s.Start.UTC(), s.End.UTC(); old.Samples[key] != s {
			changed = append(changed, s)
		}
	}
	// Rows that are added in the table's order fill its pages.
	slices.SortFunc(changed, func(a, b health.Sample) int { return a.Start.Compare(b.Start) })
	for _, s := range changed {
		w.insertHealthSample(orReplace, &s)
	}
}

func (w *Writer) storeHealthDays(held, result health.Table) {
	for date, values := range held {
		if !maps.Equal(values, result[date]) {
			w.exec("DELETE FROM health WHERE day = ?", date)
		}
	}
	for date, values := range result {
		if !maps.Equal(values, held[date]) {
			w.SaveHealthDay(memory.HealthDay{Date: date, Values: values})
		}
	}
}

// outcomes adds, to what became of the days that were offered, those that changed.
func (e *healthEdit) outcomes(days map[string]Outcome) map[string]Outcome {
	for date, values := range e.after {
		switch {
		case maps.Equal(values, e.before[date]):
		case len(e.before[date]) == 0:
			days[date] = Added
		default:
			days[date] = Updated
		}
	}
	return days
}
