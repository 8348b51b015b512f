package vault

import (
	"encoding/json"
	"iter"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

const (
	sampleColumns = "start, metric, source, total, client, import, finish, utc_offset, value, arrival, deleted"
	exportColumns = "arrival, import, format, made, first, last, partial_from, devices, unread"
	figureColumns = "day, metric, export, value, by_source"
)

// What an insert does with a row that is there already.
const (
	orIgnore  = "INSERT OR IGNORE"
	orReplace = "INSERT OR REPLACE"
)

func healthSampleSection() Section {
	return section("health-samples", func(r *Reader) iter.Seq[*memory.HealthSample] {
		return r.healthSamples("true")
	}, func(r *Reader, s *memory.HealthSample) plan {
		if r.forgottenHealth()(health.PartsOf([]health.Sample{*s})[0]) {
			return plan{outcome: Forgotten}
		}
		return plan{Added, step(func(w *Writer) { w.insertHealthSample(orIgnore, s) })}
	})
}

func (r *Reader) healthSamples(condition string, args ...any) iter.Seq[*memory.HealthSample] {
	query := "SELECT " + sampleColumns + " FROM health_samples WHERE " + condition
	return scanned(r.rows(query, args...), func(row *row) *memory.HealthSample {
		return &memory.HealthSample{
			Start: row.time(time.UTC), Metric: memory.Metric(row.text()), Source: row.text(), Total: row.bool(),
			Client: row.text(), Import: row.text(), End: row.time(time.UTC), UTCOffset: row.int(), Value: row.float(),
			Arrival: row.stmt.ColumnInt64(row.next()), Deleted: row.bool(),
		}
	})
}

func (w *Writer) insertHealthSample(verb string, s *memory.HealthSample) {
	if w.importing != nil {
		w.importing.hasSamples = true
	}
	w.exec(verb+" INTO health_samples ("+sampleColumns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", s.Start,
		string(s.Metric), s.Source, s.Total, s.Client, s.Import, s.End, s.UTCOffset, s.Value, s.Arrival, s.Deleted)
}

func healthExportSection() Section {
	return section("health-exports", (*Reader).healthExports, func(_ *Reader, e *memory.HealthExport) plan {
		return plan{Added, step(func(w *Writer) { w.insertHealthExport(e) })}
	})
}

func (r *Reader) healthExports() iter.Seq[*memory.HealthExport] {
	return scanned(r.rows("SELECT "+exportColumns+" FROM health_exports"), func(row *row) *memory.HealthExport {
		e := &memory.HealthExport{
			Arrival: row.stmt.ColumnInt64(row.next()), Import: row.text(), Format: row.text(), Made: row.time(time.UTC),
			First: row.text(), Last: row.text(), PartialFrom: row.text(),
		}
		r.fail(json.Unmarshal(row.bytes(), &e.Devices))
		r.fail(json.Unmarshal(row.bytes(), &e.Unread))
		return e
	})
}

func (w *Writer) insertHealthExport(e *memory.HealthExport) {
	w.exec(orIgnore+" INTO health_exports ("+exportColumns+") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", e.Arrival, e.Import,
		e.Format, e.Made, e.First, e.Last, e.PartialFrom, w.healthJSON(e.Devices, len(e.Devices)),
		w.healthJSON(e.Unread, len(e.Unread)))
}

// healthJSON encodes a list or map of a length, with one spelling for none.
func (w *Writer) healthJSON(value any, length int) string {
	if length == 0 {
		return "null"
	}
	text, err := json.Marshal(value)
	w.fail(err)
	return string(text)
}

func healthFigureSection() Section {
	return section("health-figures", func(r *Reader) iter.Seq[*memory.HealthFigure] {
		return r.healthFigures("true")
	}, func(r *Reader, f *memory.HealthFigure) plan {
		format, _ := first(scanned(r.rows("SELECT format FROM health_exports WHERE arrival = ?", f.Export),
			(*row).text))
		left, ok := health.Without(*f, format, r.forgottenHealth())
		if !ok {
			return plan{outcome: Forgotten}
		}
		return plan{Added, step(func(w *Writer) { w.insertHealthFigure(orIgnore, &left) })}
	})
}

func (r *Reader) healthFigures(condition string, args ...any) iter.Seq[*memory.HealthFigure] {
	query := "SELECT " + figureColumns + " FROM health_figures WHERE " + condition
	return scanned(r.rows(query, args...), func(row *row) *memory.HealthFigure {
		f := &memory.HealthFigure{
			Date: row.text(), Metric: memory.Metric(row.text()), Export: row.stmt.ColumnInt64(row.next()),
			Value: row.float(),
		}
		r.fail(json.Unmarshal(row.bytes(), &f.BySource))
		return f
	})
}

func (w *Writer) insertHealthFigure(verb string, f *memory.HealthFigure) {
	w.exec(verb+" INTO health_figures ("+figureColumns+") VALUES (?, ?, ?, ?, ?)",
		f.Date, string(f.Metric), f.Export, f.Value, w.healthJSON(f.BySource, len(f.BySource)))
}
