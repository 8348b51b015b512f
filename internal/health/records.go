package health

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"mycelium/internal/memory"
)

// Table holds daily figures by date.
type Table map[string]map[memory.Metric]float64

// cell is one metric on one day.
type cell struct {
	date   string
	metric memory.Metric
}

func (t Table) set(date string, metric memory.Metric, value float64) {
	entry(t, date, func() map[memory.Metric]float64 { return map[memory.Metric]float64{} })[metric] = value
}

func (t Table) cells() iter.Seq2[cell, float64] {
	return func(yield func(cell, float64) bool) {
		for date, values := range t {
			for metric, value := range values {
				if !yield(cell{date, metric}, value) {
					return
				}
			}
		}
	}
}

// FigureKey identifies a figure of an export.
type FigureKey struct {
	Date   string
	Metric memory.Metric
	Export int64
}

// SampleKey identifies a sample of one client or import.
type SampleKey struct {
	Start                  int64
	Metric                 memory.Metric
	Total                  bool
	Source, Client, Import string
}

func keyOf(s *Sample) SampleKey {
	return SampleKey{s.Start.UnixMilli(), s.Metric, s.Total, s.Source, s.Client, s.Import}
}

// Records is what imports and clients have said about a stretch of days. Nothing
// in it is overwritten by another import or client, so taking one's records away
// gives the figures that the others make.
type Records struct {
	Exports []memory.HealthExport
	Figures map[FigureKey]memory.HealthFigure
	Samples map[SampleKey]Sample
}

// NewRecords returns empty records.
func NewRecords() *Records {
	return &Records{Figures: map[FigureKey]memory.HealthFigure{}, Samples: map[SampleKey]Sample{}}
}

// Clone returns a copy that can be changed without changing r.
func (r *Records) Clone() *Records {
	return &Records{slices.Clone(r.Exports), maps.Clone(r.Figures), maps.Clone(r.Samples)}
}

// PutFigure adds or replaces a figure.
func (r *Records) PutFigure(f memory.HealthFigure) {
	r.Figures[FigureKey{f.Date, f.Metric, f.Export}] = f
}

// PutSample adds or replaces a sample.
func (r *Records) PutSample(s Sample) { r.Samples[keyOf(&s)] = s }

// current returns the samples that count for a client, or for the owner if it is
// empty: of those that several imports brought, the last to arrive.
func (r *Records) current(client string) []Sample {
	latest := map[SampleKey]Sample{}
	for key, s := range r.Samples {
		if s.Client != client {
			continue
		}
		key.Import, key.Source = "", PlainName(s.Source)
		if old, ok := latest[key]; !ok ||
			cmp.Or(cmp.Compare(s.Arrival, old.Arrival), cmp.Compare(s.Value, old.Value),
				cmp.Compare(s.Source, old.Source)) > 0 {
			latest[key] = s
		}
	}
	samples := slices.DeleteFunc(slices.Collect(maps.Values(latest)), func(s Sample) bool { return s.Deleted })
	slices.SortFunc(samples, func(a, b Sample) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(b.Value, a.Value))
	})
	return samples
}

// DaysOf returns the figures that files give in an empty vault.
func DaysOf(exports []Export, samples []Sample) Table {
	r := NewRecords()
	for i, e := range exports {
		e.Arrival = int64(i + 1)
		r.Exports = append(r.Exports, e.HealthExport)
		for _, f := range e.Figures {
			f.Export = e.Arrival
			r.PutFigure(f)
		}
	}
	for _, s := range samples {
		r.PutSample(s)
	}
	return r.resolve(r.feeds())
}

// Update applies edit to r, and returns what becomes of the held figures of the
// days from first to last. r must hold the samples within [Reach] of those.
//
// A held figure that the records do not explain, such as one from V1, stands as a
// figure of no export. It stays in r only if it could not be told from the result.
func (r *Records) Update(held Table, first, last string, edit func(*Records)) Table {
	feeds := r.feeds()
	before := r.resolve(feeds)
	for at, value := range held.cells() {
		if explained, ok := before[at.date][at.metric]; !ok || explained != value {
			r.PutFigure(memory.HealthFigure{Date: at.date, Metric: at.metric, Value: value})
		}
	}
	before = r.resolve(feeds)

	edit(r)
	feeds = r.feeds()
	result := Table{}
	for at, value := range r.resolve(feeds).cells() {
		if at.date < first || at.date > last {
			continue
		}
		if kept, ok := held[at.date][at.metric]; ok && before[at.date][at.metric] == value {
			value = kept
		}
		result.set(at.date, at.metric, value)
	}

	all := r.Figures
	r.Figures = maps.Clone(all)
	maps.DeleteFunc(r.Figures, func(key FigureKey, _ memory.HealthFigure) bool { return key.Export == 0 })
	explained := r.resolve(feeds)
	for key, f := range all {
		shown, isShown := result[f.Date][f.Metric]
		if value, ok := explained[f.Date][f.Metric]; key.Export == 0 &&
			(!isShown || shown != f.Value || ok && value == f.Value) {
			r.Figures[key] = f
		}
	}
	return result
}

// Reach is how many days from a sample the figures that it bears on can lie.
const Reach = 3
