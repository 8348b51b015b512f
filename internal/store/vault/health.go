package vault

import "mycelium/internal/memory"

// HealthDays returns the days from first to last (YYYY-MM-DD, both included)
// that have any measurement, oldest first.
func (r *Reader) HealthDays(first, last string) []memory.HealthDay {
	var days []memory.HealthDay
	for row := range r.rows("SELECT day, metric, value FROM health WHERE day BETWEEN ? AND ? ORDER BY day", first, last) {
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
	for row := range r.rows("SELECT min(day), max(day), count(DISTINCT day) FROM health") {
		first, last, days = row.text(), row.text(), row.int()
	}
	return first, last, days
}

// SaveHealthDay stores the metrics that day has, and leaves its others.
func (w *Writer) SaveHealthDay(day memory.HealthDay) {
	for metric, value := range day.Values {
		w.exec("INSERT OR REPLACE INTO health VALUES (?, ?, ?)", day.Date, string(metric), value)
	}
}
