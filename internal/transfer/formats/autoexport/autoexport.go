// Package autoexport reads the JSON of the Health Auto Export app, from a file or a post.
package autoexport

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/measure"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: health.SampleFormat, About: "exports of Health Auto Export",
	Recognise: recognise, Read: read,
}}

// metrics maps the metrics that are kept, by the keyword of their name.
var metrics = words.Lookup(map[memory.Metric]string{
	memory.Steps:          "stepcount steps",
	memory.ActiveEnergy:   "activeenergy activeenergyburned",
	memory.HRV:            "heartratevariability heartratevariabilitysdnn",
	memory.RestingHR:      "restingheartrate",
	memory.Sleep:          "sleepanalysis",
	memory.MindfulMinutes: "mindfulminutes mindfulsession",
})

// point is a point of a metric, in any of its shapes, or a workout.
type point struct {
	Date       jsonfile.Scalar `json:"date"`
	Quantity   jsonfile.Scalar `json:"qty"`
	Average    jsonfile.Scalar `json:"Avg,case:ignore"`
	Source     jsonfile.Scalar `json:"source"`
	Value      jsonfile.Scalar `json:"value"` // a stage of sleep, or from other apps a quantity
	StartDate  jsonfile.Scalar `json:"startDate"`
	EndDate    jsonfile.Scalar `json:"endDate"`
	SleepStart jsonfile.Scalar `json:"sleepStart"`
	SleepEnd   jsonfile.Scalar `json:"sleepEnd"`
	TotalSleep jsonfile.Scalar `json:"totalSleep"`
	Asleep     jsonfile.Scalar `json:"asleep"`
	Core       jsonfile.Scalar `json:"core"`
	Deep       jsonfile.Scalar `json:"deep"`
	REM        jsonfile.Scalar `json:"rem"`
	InBed      jsonfile.Scalar `json:"inBed"`
	Start      jsonfile.Scalar `json:"start"`
	End        jsonfile.Scalar `json:"end"`
	Duration   jsonfile.Scalar `json:"duration"`
}

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["data/metrics"] || f["data/workouts"] || f["metrics/*/units"] && f["metrics/*/data"]
}

// reader is the state of reading one file or post.
type reader struct {
	*jsonfile.Walker
	sifter  *measure.Sifter
	samples []health.Sample
	found   bool // it has a list of metrics or of workouts
}

func read(in *importer.Input, out *importer.Output) error {
	e := reader{Walker: jsonfile.NewWalker(in.Text(), out), sifter: measure.NewSifter(out)}
	if err := e.File(e.member); err != nil {
		return err
	}
	if !e.found && out.Report.Damage == nil {
		out.Damage("", `is not Health Auto Export's JSON, which looks like {"data":{"metrics":[…],"workouts":[…]}}`)
	}
	if e.sifter.Explain(); len(e.samples) == 0 || out.Err() != nil {
		return nil
	}
	return out.HealthSamples(sortAndMarkTotals(e.samples))
}

func (e *reader) member(name string) error {
	switch name {
	case "data":
		empty := e.Peek() == '{' // the app may post {"data":{}}
		err := e.Object(func(name string) error {
			empty = false
			return e.member(name)
		})
		e.found = e.found || empty
		return err
	case "metrics":
		e.found = true
		return e.Array("", "metric", e.metric)
	case "workouts":
		e.found = true
		return jsonfile.WalkRecords(e.Walker, "", "workout", func(place string, p *point) error {
			s := e.span(memory.WorkoutMinutes, p.Start, p.End)
			var fault string
			if p.End == "" {
				s.Value, fault = measure.Quantity(s.Metric, string(p.Duration), "s")
			}
			e.add(place, fault, p, s)
			return nil
		})
	}
	return e.Skip()
}

// metric reads a metric, whose name and unit may follow its points.
func (e *reader) metric(place string) error {
	var name, unit jsonfile.Scalar
	var waiting [][]byte
	var count int
	use := func(raw []byte) {
		count++
		if metric := metrics[words.Keyword(string(name))]; metric == "" {
			e.Out.Report.HealthRecords++
		} else if raw != nil {
			place := fmt.Sprintf("%s, point %d", place, count)
			if p, ok := jsonfile.Decode[point](raw, place, e.Out); ok {
				e.point(place, metric, string(unit), p)
			}
		}
	}
	err := e.Object(func(member string) error {
		switch member {
		case "name":
			return e.Scalar(&name)
		case "units":
			return e.Scalar(&unit)
		case "data":
			return e.Array(place, "point", func(string) error {
				raw, err := e.Value()
				if err != nil {
					return err
				}
				if name != "" && unit != "" {
					use(raw)
				} else {
					waiting = append(waiting, bytes.Clone(raw))
				}
				return nil
			})
		}
		return e.Skip()
	})
	switch {
	case err != nil && unit == "": // the unit may have been cut off
	case name == "" && len(waiting) > 0:
		e.Out.Skip(place, "has no name")
	default:
		for _, raw := range waiting {
			use(raw)
		}
	}
	return err
}

func (e *reader) point(place string, metric memory.Metric, unit string, p *point) {
	if metric == memory.Sleep {
		e.sleep(place, cmp.Or(unit, "hr"), p)
		return
	}
	start := cmp.Or(p.Date, p.StartDate, p.Start)
	s := e.span(metric, start, cmp.Or(p.EndDate, p.End))
	s.Total = !strings.Contains(string(start), ":") && s.End.Equal(s.Start) && atMidnight(s.Start) // a date alone
	var fault string
	s.Value, fault = measure.Quantity(metric, string(cmp.Or(p.Quantity, p.Average, p.Value)), unit)
	e.add(place, fault, p, s)
}

// sleep reads a segment of one stage, or a night's summary.
func (e *reader) sleep(place, unit string, p *point) {
	var fault string
	minutes := func(text jsonfile.Scalar) float64 {
		value, bad := measure.Quantity(memory.Sleep, string(cmp.Or(text, "0")), unit)
		if fault = cmp.Or(fault, bad); value > 24*60 {
			fault = "has more than 24 hours of sleep; check its units"
		}
		return value
	}
	if _, err := strconv.ParseFloat(string(p.Value), 64); err == nil && p.EndDate == "" && p.End == "" {
		p.Quantity, p.Value = cmp.Or(p.Quantity, p.Value), ""
	}
	if p.Value != "" {
		s := e.span("", cmp.Or(p.StartDate, p.Start, p.Date), cmp.Or(p.EndDate, p.End))
		if s.Metric, fault = measure.SleepStage(string(p.Value)); p.Quantity != "" {
			s.Value = minutes(p.Quantity)
		}
		slept := time.Duration(s.Value * float64(time.Minute)).Round(time.Second)
		if !s.End.Before(s.Start) && s.End.Sub(s.Start) < slept && !s.Start.IsZero() {
			s.End = s.Start.Add(slept)
		}
		e.add(place, fault, p, s)
		return
	}
	night := e.span(memory.Sleep, cmp.Or(p.SleepStart, p.StartDate, p.SleepEnd, p.Date), cmp.Or(p.SleepEnd, p.EndDate))
	if p.SleepEnd == "" && p.EndDate == "" && p.Date != "" {
		night = e.span(memory.Sleep, p.Date, "")
	}
	core, deep, rem := minutes(p.Core), minutes(p.Deep), minutes(p.REM)
	total := cmp.Or(minutes(p.TotalSleep), minutes(p.Asleep)+core+deep+rem, minutes(p.Quantity))
	night.Value, night.Total = total, true
	if total == 0 && minutes(p.InBed) > 0 {
		night.Metric = ""
	} else if total == 0 && fault == "" { // zero means that it was not measured
		e.Out.Report.HealthRecords++
		return
	}
	if !e.add(place, fault, p, night) {
		return
	}
	stage := e.samples[len(e.samples)-1]
	for metric, value := range map[memory.Metric]float64{
		memory.SleepCore: core, memory.SleepDeep: deep, memory.SleepREM: rem,
	} {
		if stage.Metric, stage.Value = metric, value; value > 0 {
			e.samples = append(e.samples, stage)
		}
	}
}

// span returns a sample whose value is its length in minutes.
func (e *reader) span(metric memory.Metric, start, end jsonfile.Scalar) health.Sample {
	s := health.Sample{Metric: metric, Start: measure.Time(e.Out, string(start)),
		End: measure.Time(e.Out, string(cmp.Or(end, start)))}
	s.Value = s.End.Sub(s.Start).Minutes()
	return s
}

// add keeps the sample of a point, and reports whether it did.
func (e *reader) add(place, fault string, p *point, s health.Sample) bool {
	if fault = cmp.Or(measure.CheckSpan(&s), fault); fault != "" {
		e.Out.Skip(place, fault)
		return false
	}
	s.Start, s.End = s.Start.Truncate(time.Second), s.End.Truncate(time.Second)
	s.Source = words.ShortName(string(p.Source))
	keep := e.sifter.Keep(&s)
	if keep {
		e.samples = append(e.samples, s)
	}
	return keep
}
