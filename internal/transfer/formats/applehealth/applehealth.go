// Package applehealth reads the export.xml of Apple Health.
package applehealth

import (
	"bytes"
	"cmp"
	"html"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/orisano/gosax"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/measure"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: formatName, About: "exports of Apple Health",
	Recognise: recognise, Read: read, Advise: advise,
}}

const (
	formatName  = "apple-health"
	rootElement = "HealthData"
)

// metrics maps the types of record that are kept.
var metrics = map[string]memory.Metric{
	"HKQuantityTypeIdentifierStepCount":                memory.Steps,
	"HKQuantityTypeIdentifierActiveEnergyBurned":       memory.ActiveEnergy,
	"HKQuantityTypeIdentifierHeartRateVariabilitySDNN": memory.HRV,
	"HKQuantityTypeIdentifierRestingHeartRate":         memory.RestingHR,
	"HKCategoryTypeIdentifierSleepAnalysis":            memory.Sleep,
	"HKCategoryTypeIdentifierMindfulSession":           memory.MindfulMinutes,
}

func recognise(s *importer.Sample) bool {
	if !s.StartsWith("<") {
		return false
	}
	if bytes.Contains(s.Opening, []byte("<!DOCTYPE "+rootElement)) {
		return true
	}
	tags := gosax.NewReaderSize(bytes.NewReader(s.Opening), 4<<10)
	for event, err := tags.Event(); err == nil && event.Type() != gosax.EventEOF; event, err = tags.Event() {
		if event.Type() == gosax.EventStart {
			name, _ := gosax.Name(event.Bytes)
			return string(name) == rootElement
		}
	}
	return false
}

func advise(s *importer.Sample) string {
	if s.StartsWith("<") && bytes.Contains(s.Opening, []byte("<ClinicalDocument")) {
		return "is a clinical document, not Apple Health's export.xml"
	}
	return ""
}

// reader is the state of reading one export.xml.
type reader struct {
	out       *importer.Output
	sifter    *measure.Sifter
	collector health.Collector
	export    memory.HealthExport
	open      []string // the elements around the next tag, from the root
	done      bool     // the root element has ended
}

func read(in *importer.Input, out *importer.Output) error {
	e := reader{out: out, sifter: measure.NewSifter(out), export: memory.HealthExport{Format: formatName}}
	broken := func(line int) { out.Lose(textfile.LineAt(line), importer.Explain(errOpenTag)) }
	// Reading goes on past the root's end, because a zip's checksum is tested last.
	if line, err := eachTag(in.Text(), e.tag, broken); !e.done || err != io.EOF {
		out.Damage(textfile.LineAt(line), importer.Explain(err))
	}
	e.sifter.Explain()
	export := e.collector.Export(e.export)
	if len(export.Figures) == 0 {
		return nil
	}
	if out.Report.Damage != nil {
		export.PartialFrom = ""
	}
	return out.HealthExport(export)
}

func (e *reader) tag(tag gosax.Event, line int) error {
	name, attributes := gosax.Name(tag.Bytes)
	switch {
	case e.done:
		return nil
	case tag.Type() == gosax.EventEnd:
		if i := slices.Index(e.open, string(name)); i >= 0 {
			e.open, e.done = e.open[:i], i == 0
		}
		return nil
	}
	// Records never hold one another, so the one before has lost its end tag.
	if len(e.open) == 2 && (e.open[1] == "Record" || e.open[1] == "Workout") && e.open[1] == string(name) {
		e.open = e.open[:1]
	}
	// Deeper records, inside a Correlation, repeat these.
	if len(e.open) == 1 {
		e.record(name, attributes, line)
	}
	switch {
	case bytes.HasSuffix(tag.Bytes, []byte("/>")):
		e.done = len(e.open) == 0
	case len(e.open) == memory.MaxDepth:
		return errTooDeep
	default:
		e.open = append(e.open, string(name))
	}
	return nil
}

// noteStart moves the export's first day back to that of a record of a type that
// is not kept. Most records are of such types, so it reads no more than it must.
func (e *reader) noteStart(attributes []byte) {
	_, date, _ := bytes.Cut(attributes, []byte(`startDate="`))
	date = date[:min(len(date), len(time.DateOnly))]
	if e.export.First == "" || string(date) < e.export.First {
		if _, err := time.Parse(time.DateOnly, string(date)); err == nil {
			e.export.First = string(date)
		}
	}
}

// record is the attributes of a Record or a Workout.
type record struct{ value, unit, start, end, source, device []byte }

func (e *reader) record(element, attributes []byte, line int) {
	var metric memory.Metric
	switch string(element) {
	case "ExportDate":
		for _, value := range attributesOf(attributes) {
			if date := measure.Time(e.out, string(value)); !date.IsZero() && !e.sifter.InFuture(date) {
				e.export.Made, e.export.PartialFrom = date, date.Format(time.DateOnly)
			}
		}
		return
	case "Workout":
		metric = memory.WorkoutMinutes
	case "Record":
	default:
		return
	}
	var r record
	for name, value := range attributesOf(attributes) {
		switch string(name) {
		case "type":
			if metric = cmp.Or(metric, metrics[string(value)]); metric == "" {
				e.out.Report.HealthRecords++
				e.noteStart(attributes)
				return
			}
		case "value", "duration":
			r.value = value
		case "unit", "durationUnit":
			r.unit = value
		case "startDate":
			if r.start == nil {
				r.start = value
			} else { // iOS 16 gave some end dates this name
				r.end = value
			}
		case "endDate":
			r.end = value
		case "sourceName":
			r.source = value
		case "device":
			r.device = value
		}
	}
	s, fault := r.sample(metric, e.out)
	if fault != "" {
		e.out.Skip(textfile.LineAt(line), fault)
		if metric != "" && !slices.Contains(e.export.Unread, metric) {
			e.export.Unread = append(e.export.Unread, metric)
		}
		return
	}
	if e.sifter.Keep(&s) {
		e.collector.Add(s)
	}
}

// sample returns what r measured, or why it is bad. Time in bed has no metric.
func (r *record) sample(metric memory.Metric, out *importer.Output) (s health.Sample, fault string) {
	if metric == "" {
		return s, "has no type"
	}
	s = health.Sample{Metric: metric, Start: measure.Time(out, string(r.start)),
		Source: html.UnescapeString(string(r.source))}
	if s.End = s.Start; r.end != nil {
		s.End = measure.Time(out, string(r.end))
	}
	// A device can be given any name, so its model is added to tell a watch from a phone.
	for _, model := range []string{"model:Watch", "model:iPhone"} {
		if bytes.Contains(r.device, []byte(model)) && !strings.Contains(s.Source, model[len("model:"):]) {
			s.Source += " " + model
		}
	}
	s.Value = s.End.Sub(s.Start).Minutes()
	switch {
	case metric == memory.Sleep:
		s.Metric, fault = measure.SleepStage(string(r.value))
	case metric == memory.MindfulMinutes, metric == memory.WorkoutMinutes && r.value == nil:
	default:
		s.Value, fault = measure.Quantity(metric, string(r.value), string(r.unit))
	}
	return s, cmp.Or(measure.CheckSpan(&s), fault)
}
