package vault

import (
	"iter"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

const insertHealthSample = " INTO health_samples (start, metric, finish, utc_offset, value, source, total) VALUES (?, ?, ?, ?, ?, ?, ?)"

func healthSampleSection() Section {
	return section("health-samples", func(r *Reader) iter.Seq[*memory.HealthSample] {
		const query = "SELECT metric, start, finish, utc_offset, value, source, total FROM health_samples"
		return scanned(r.rows(query), func(row *row) *memory.HealthSample {
			return &memory.HealthSample{
				Metric: memory.Metric(row.text()), Start: row.time(time.UTC), End: row.time(time.UTC),
				UTCOffset: row.int(), Value: row.float(), Source: row.text(), Total: row.bool(),
			}
		})
	}, func(_ *Reader, s *memory.HealthSample) plan {
		return statement("INSERT OR IGNORE"+insertHealthSample, s.Start, string(s.Metric), s.End, s.UTCOffset, s.Value, s.Source, s.Total)
	})
}

// HealthSamples returns the samples that start from one time to another.
func (r *Reader) HealthSamples(from, to time.Time) []health.Sample {
	const query = "SELECT metric, start, finish, value, source, total, utc_offset FROM health_samples WHERE start BETWEEN ? AND ?"
	return slices.Collect(scanned(r.rows(query, from, to), func(row *row) health.Sample {
		s := health.Sample{
			Metric: memory.Metric(row.text()), Start: row.time(time.UTC), End: row.time(time.UTC),
			Value: row.float(), Source: row.text(), Total: row.bool(),
		}
		zone := time.FixedZone("", row.int())
		s.Start, s.End = s.Start.In(zone), s.End.In(zone)
		return s
	}))
}

// SaveHealthSample stores s in place of any with its metric and start.
func (w *Writer) SaveHealthSample(s health.Sample) {
	_, offset := s.Dated().Zone()
	w.exec("INSERT OR REPLACE"+insertHealthSample, s.Start, string(s.Metric), s.End, offset, s.Value, s.Source, s.Total)
}

// ReplaceHealthDay is [Writer.SaveHealthDay], but drops the metrics that day lacks.
func (w *Writer) ReplaceHealthDay(day memory.HealthDay) {
	w.exec("DELETE FROM health WHERE day = ?", day.Date)
	w.SaveHealthDay(day)
}
