package importer

import (
	"bytes"
	"cmp"
	"errors"
	"html"
	"io"
	"strings"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

const appleRoot = "HealthData"

// appleMetrics maps the types of record that are kept.
var appleMetrics = map[string]memory.Metric{
	"HKQuantityTypeIdentifierStepCount":                memory.Steps,
	"HKQuantityTypeIdentifierActiveEnergyBurned":       memory.ActiveEnergy,
	"HKQuantityTypeIdentifierHeartRateVariabilitySDNN": memory.HRV,
	"HKQuantityTypeIdentifierRestingHeartRate":         memory.RestingHR,
	"HKCategoryTypeIdentifierSleepAnalysis":            memory.Sleep,
	"HKCategoryTypeIdentifierMindfulSession":           memory.MindfulMinutes,
}

func isAppleHealth(s *sample) bool {
	if !s.opens("<") {
		return false
	}
	if bytes.Contains(s.text, []byte("<!DOCTYPE "+appleRoot)) {
		return true
	}
	tag, _ := newTagReader(bytes.NewReader(s.text)).next() // without a tag there is no name
	name, _ := splitTag(tag)
	return string(name) == appleRoot
}

// appleExport is the state of reading one export.xml.
type appleExport struct {
	out       *output
	tags      *tagReader
	collector health.Collector
	open      []string // the elements around the next tag, from the root
	exported  string   // the date of the export, which is a day not yet over
	whole     bool
}

func readAppleHealth(r io.Reader, out *output) error {
	e := appleExport{out: out, tags: newTagReader(r)}
	for !e.whole {
		tag, err := e.tags.next()
		if err == nil {
			err = e.element(tag)
		}
		if out.ctx.Err() != nil {
			return nil
		}
		if errors.Is(err, errBrokenTag) {
			if len(e.open) > 0 {
				out.skip(lineAt(e.tags.line), explain(err))
			}
		} else if err != nil {
			out.damage(lineAt(e.tags.line), explain(err))
			break
		}
	}
	if e.whole { // a zip's checksum is tested at the end of its entry
		if _, err := io.Copy(io.Discard, e.tags.r); err != nil {
			out.damage("", explain(err))
		}
	}
	export := health.Export{Days: e.collector.Days()}
	if len(export.Days) == 0 {
		out.noteUnusedHealth()
		return nil
	}
	if out.file.Damage == nil {
		export.PartialFrom = cmp.Or(e.exported, export.Days[len(export.Days)-1].Date)
	}
	return out.sink.HealthExport(export)
}

func (e *appleExport) element(tag []byte) error {
	name, attributes := splitTag(tag)
	if closed, closing := bytes.CutPrefix(name, []byte("/")); closing {
		for i, open := range e.open {
			if open == string(closed) {
				e.open, e.whole = e.open[:i], i == 0
				break
			}
		}
		return nil
	}
	if len(e.open) == 0 && string(name) != appleRoot {
		return nil // the remains of a malformed DTD
	}
	// Records never hold one another, so the one before has lost its end tag.
	if len(e.open) == 2 && (e.open[1] == "Record" || e.open[1] == "Workout") && e.open[1] == string(name) {
		e.open = e.open[:1]
	}
	// Deeper records, inside a Correlation, repeat these.
	if len(e.open) == 1 {
		e.record(name, attributes)
	}
	switch {
	case bytes.HasSuffix(attributes, []byte("/")):
		e.whole = len(e.open) == 0
	case len(e.open) == memory.MaxDepth:
		return errTooDeep
	default:
		e.open = append(e.open, string(name))
	}
	return nil
}

// appleRecord is the attributes of a Record or a Workout.
type appleRecord struct{ value, unit, start, end, source, device []byte }

func (e *appleExport) record(element, attributes []byte) {
	var metric memory.Metric
	switch string(element) {
	case "ExportDate":
		if _, value, _ := nextAttribute(attributes); !e.out.healthTime(string(value)).IsZero() {
			e.exported = e.out.healthTime(string(value)).Format(time.DateOnly)
		}
		return
	case "Workout":
		metric = memory.WorkoutMinutes
	case "Record":
	default:
		return
	}
	var r appleRecord
	for name, value, rest := nextAttribute(attributes); name != nil; name, value, rest = nextAttribute(rest) {
		switch string(name) {
		case "type":
			if metric = cmp.Or(metric, appleMetrics[string(value)]); metric == "" {
				e.out.file.HealthRecords++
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
		e.out.skip(lineAt(e.tags.line), fault)
		return
	}
	if e.out.countHealth(metric); s.Metric != "" {
		e.collector.Add(s)
	}
}

// sample returns what r measured, or why it is bad. Time in bed has no metric.
func (r *appleRecord) sample(metric memory.Metric, out *output) (s health.Sample, fault string) {
	if metric == "" {
		return s, "has no type"
	}
	s = health.Sample{Metric: metric, Start: out.healthTime(string(r.start)), Source: html.UnescapeString(string(r.source))}
	if s.End = s.Start; r.end != nil {
		s.End = out.healthTime(string(r.end))
	}
	// A device can be given any name.
	for _, model := range []string{"model:Watch", "model:iPhone"} {
		if bytes.Contains(r.device, []byte(model)) && !strings.Contains(s.Source, model[len("model:"):]) {
			s.Source += " " + model
		}
	}
	s.Value = s.End.Sub(s.Start).Minutes()
	switch {
	case metric == memory.Sleep:
		s.Metric, fault = sleepStage(string(r.value))
	case metric == memory.MindfulMinutes, metric == memory.WorkoutMinutes && r.value == nil:
	default:
		s.Value, fault = quantity(metric, string(r.value), string(r.unit))
	}
	return s, cmp.Or(spanFault(&s), fault)
}
