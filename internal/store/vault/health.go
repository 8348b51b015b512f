package vault

import (
	"iter"
	"slices"

	"mycelium/internal/memory"
)

func healthSection() Section {
	return section("health", func(r *Reader) iter.Seq[*memory.HealthDay] {
		return func(yield func(*memory.HealthDay) bool) {
			first, last, _ := r.HealthSpan()
			slices.Values(r.HealthDays(first, last))(func(day memory.HealthDay) bool { return yield(&day) })
		}
	}, (*Reader).planHealthDay)
}

// planHealthDay adds the metrics that the day lacks, and keeps those it has.
func (r *Reader) planHealthDay(day *memory.HealthDay) plan {
	missing := memory.HealthDay{Date: day.Date, Values: map[memory.Metric]float64{}}
	held, known := first(slices.Values(r.HealthDays(day.Date, day.Date)))
	for metric, value := range day.Values {
		if _, has := held.Values[metric]; !has {
			missing.Values[metric] = value
		}
	}
	if len(missing.Values) == 0 {
		return plan{outcome: Duplicate}
	}
	p := plan{Added, step(func(w *Writer) { w.SaveHealthDay(missing) })}
	if known {
		p.outcome = Updated
	}
	return p
}

// HealthDays returns the days from first to last (YYYY-MM-DD, both included)
// that have any measurement, oldest first.
func (r *Reader) HealthDays(first, last string) []memory.HealthDay {
	var days []memory.HealthDay
	const query = "SELECT day, metric, value FROM health WHERE day BETWEEN ? AND ? AND ? ORDER BY day"
	for row := range r.rows(query, first, last, r.seesAll(memory.KindHealth)) {
		if day := row.text(); len(days) == 0 || days[len(days)-1].Date != day {
			days = append(days, memory.HealthDay{Date: day, Values: map[memory.Metric]float64{}})
		}
		metric := memory.Metric(row.text())
		days[len(days)-1].Values[metric] = row.float()
	}
	return days
}

// HealthSpan returns the first and last days with any measurement, and how many
// such days there are.
func (r *Reader) HealthSpan() (first, last string, days int) {
	for row := range r.rows("SELECT min(day), max(day), count(DISTINCT day) FROM health WHERE ?", r.seesAll(memory.KindHealth)) {
		first, last, days = row.text(), row.text(), row.int()
	}
	return first, last, days
}

// SaveHealthDay stores the metrics that day has, and leaves its others.
func (w *Writer) SaveHealthDay(day memory.HealthDay) {
	for metric, value := range day.Values {
		w.exec("INSERT OR REPLACE INTO health (day, metric, value) VALUES (?, ?, ?)", day.Date, string(metric), value)
	}
}
