package vault

import (
	"iter"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

func healthSection() Section {
	return section("health", func(r *Reader) iter.Seq[*memory.HealthDay] {
		return func(yield func(*memory.HealthDay) bool) {
			first, last, _ := r.HealthSpan()
			slices.Values(r.storedHealthDays(first, last))(func(day memory.HealthDay) bool { return yield(&day) })
		}
	}, (*Reader).planHealthDay)
}

// planHealthDay adds the metrics that the day lacks, unless they were forgotten,
// and keeps those it has.
func (r *Reader) planHealthDay(day *memory.HealthDay) plan {
	missing := memory.HealthDay{Date: day.Date, Values: map[memory.Metric]float64{}}
	held, known := first(slices.Values(r.storedHealthDays(day.Date, day.Date)))
	forgotten, outcome := r.forgottenHealth(), Duplicate
	for metric, value := range day.Values {
		if _, has := held.Values[metric]; has {
			continue
		}
		if forgotten(health.Part{Date: day.Date, Group: health.GroupOf(metric), Sources: []string{mixedSources}}) {
			outcome = Forgotten
		} else {
			missing.Values[metric] = value
		}
	}
	if len(missing.Values) > 0 {
		if outcome = Added; known {
			outcome = Updated
		}
	}
	return plan{outcome, step(func(w *Writer) {
		w.SaveHealthDay(missing)
		id, _ := w.healthImport()
		for metric := range day.Values {
			// A figure that the vault had from no such import is not this one's to undo.
			if _, added := missing.Values[metric]; id != "" {
				w.exec(`INSERT OR IGNORE INTO health_merges (day, metric, import) SELECT ?1, ?2, ?3
					WHERE ?4 OR EXISTS (SELECT 1 FROM health_merges WHERE day = ?1 AND metric = ?2)`,
					day.Date, string(metric), id, added)
			}
		}
	})}
}

// HealthDays returns the days from first to last (YYYY-MM-DD, both included)
// that have any measurement, oldest first.
func (r *Reader) HealthDays(first, last string) []memory.HealthDay {
	days := r.storedHealthDays(first, last)
	if len(days) == 0 {
		return nil
	}
	today := r.Now.Format(time.DateOnly)
	for i := range days {
		days[i].Partial = days[i].Date >= today
	}
	// The data may also end in the middle of an earlier day.
	const newest = `SELECT day, EXISTS (SELECT 1 FROM health_exports WHERE made AND partial_from = day),
		EXISTS (SELECT 1 FROM health_exports WHERE made AND partial_from > day AND last >= day)
		FROM health WHERE metric IN (?, ?) ORDER BY day DESC LIMIT 1`
	for row := range r.rows(newest, string(memory.Steps), string(memory.ActiveEnergy)) {
		date, exportedThen, exportedLater := row.text(), row.bool(), row.bool()
		if i := slices.IndexFunc(days, func(d memory.HealthDay) bool { return d.Date == date }); i >= 0 &&
			!exportedLater {
			days[i].Partial, days[i].MayBePartial = days[i].Partial || exportedThen, true
		}
	}
	return days
}

func (r *Reader) storedHealthDays(first, last string) []memory.HealthDay {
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
	const query = "SELECT min(day), max(day), count(DISTINCT day) FROM health WHERE ?"
	for row := range r.rows(query, r.seesAll(memory.KindHealth)) {
		first, last, days = row.text(), row.text(), row.int()
	}
	return first, last, days
}

// SaveHealthDay stores the metrics that day has, and leaves its others. It records no origin.
func (w *Writer) SaveHealthDay(day memory.HealthDay) {
	for metric, value := range day.Values {
		w.exec("INSERT OR REPLACE INTO health (day, metric, value) VALUES (?, ?, ?)", day.Date, string(metric), value)
	}
}
