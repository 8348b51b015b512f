package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

var autoExportFormat = format{"health-auto-export", isAutoExport, readAutoExport}

// autoMetrics maps the metrics that are kept, by the keyword of their name.
var autoMetrics = invert(map[memory.Metric]string{
	memory.Steps:          "stepcount steps",
	memory.ActiveEnergy:   "activeenergy activeenergyburned",
	memory.HRV:            "heartratevariability heartratevariabilitysdnn",
	memory.RestingHR:      "restingheartrate",
	memory.Sleep:          "sleepanalysis",
	memory.MindfulMinutes: "mindfulminutes mindfulsession",
})

// autoPoint is a point of a metric, in any of its shapes, or a workout.
type autoPoint struct {
	Date       scalar `json:"date"`
	Quantity   scalar `json:"qty"`
	Average    scalar `json:"Avg,case:ignore"`
	Source     scalar `json:"source"`
	Value      scalar `json:"value"` // a stage of sleep, or from other apps a quantity
	StartDate  scalar `json:"startDate"`
	EndDate    scalar `json:"endDate"`
	SleepStart scalar `json:"sleepStart"`
	SleepEnd   scalar `json:"sleepEnd"`
	TotalSleep scalar `json:"totalSleep"`
	Asleep     scalar `json:"asleep"`
	Core       scalar `json:"core"`
	Deep       scalar `json:"deep"`
	REM        scalar `json:"rem"`
	Start      scalar `json:"start"`
	End        scalar `json:"end"`
	Duration   scalar `json:"duration"`
}

func isAutoExport(s *sample) bool {
	f := s.fields
	return f["data/metrics"] || f["data/workouts"] || f["metrics/*/units"] && f["metrics/*/data"]
}

// autoExport is the state of reading one file or post.
type autoExport struct {
	*walker
	samples []health.Sample
	found   bool // it has a list of metrics or of workouts
}

func readAutoExport(r io.Reader, out *output) error {
	e := autoExport{walker: newWalker(r, out)}
	if err := e.file(e.member); err != nil {
		return err
	}
	if !e.found && out.file.Damage == nil {
		out.damage("", `is not Health Auto Export's JSON, which looks like {"data":{"metrics":[…],"workouts":[…]}}`)
	}
	if len(e.samples) == 0 || out.ctx.Err() != nil {
		out.noteUnusedHealth()
		return nil
	}
	return out.sink.HealthSamples(settle(e.samples))
}

func (e *autoExport) member(name string) error {
	switch name {
	case "data":
		e.found = e.found || e.opens("{}")
		return e.object(e.member)
	case "metrics":
		e.found = true
		return e.array("", "metric", e.metric)
	case "workouts":
		e.found = true
		return walkRecords(e.walker, "", "workout", func(place string, p *autoPoint) error {
			s := e.span(memory.WorkoutMinutes, p.Start, p.End)
			var fault string
			if p.End == "" {
				s.Value, fault = quantity(s.Metric, string(p.Duration), "s")
			}
			e.add(place, fault, s)
			return nil
		})
	}
	return e.skip()
}

// metric reads a metric, whose name and unit may follow its points.
func (e *autoExport) metric(place string) error {
	var name, unit scalar
	var waiting [][]byte
	var count int
	use := func(raw []byte) {
		count++
		if metric := autoMetrics[keyword(string(name))]; metric == "" {
			e.out.file.HealthRecords++
		} else if raw != nil {
			place := fmt.Sprintf("%s, point %d", place, count)
			if p, ok := decodeRecord[autoPoint](raw, -1, place, e.out); ok {
				e.point(place, metric, string(unit), p)
			}
		}
	}
	err := e.object(func(member string) error {
		switch member {
		case "name":
			return e.scalar(&name)
		case "units":
			return e.scalar(&unit)
		case "data":
			return e.array(place, "point", func(string) error {
				raw, err := e.value()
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
		return e.skip()
	})
	switch {
	case err != nil && unit == "": // the unit may have been cut off
	case name == "" && len(waiting) > 0:
		e.out.skip(place, "has no name")
	default:
		for _, raw := range waiting {
			use(raw)
		}
	}
	return err
}

func (e *autoExport) point(place string, metric memory.Metric, unit string, p *autoPoint) {
	if metric == memory.Sleep {
		e.sleep(place, cmp.Or(unit, "hr"), p)
		return
	}
	s := e.span(metric, cmp.Or(p.Date, p.StartDate, p.Start), "")
	var fault string
	s.Value, fault = quantity(metric, string(cmp.Or(p.Quantity, p.Average, p.Value)), unit)
	e.add(place, fault, s)
}

// sleep reads a segment of one stage, or a night's summary.
func (e *autoExport) sleep(place, unit string, p *autoPoint) {
	var fault string
	minutes := func(text scalar) float64 {
		value, bad := quantity(memory.Sleep, string(cmp.Or(text, "0")), unit)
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
		s.Source = shortName(string(p.Source))
		if s.Metric, fault = sleepStage(string(p.Value)); p.Quantity != "" {
			s.Value = minutes(p.Quantity)
		}
		if slept := time.Duration(s.Value * float64(time.Minute)).Round(time.Second); !s.End.Before(s.Start) && s.End.Sub(s.Start) < slept && !s.Start.IsZero() {
			s.End = s.Start.Add(slept)
		}
		e.add(place, fault, s)
		return
	}
	night := e.span(memory.Sleep, cmp.Or(p.SleepStart, p.StartDate, p.SleepEnd, p.Date), cmp.Or(p.SleepEnd, p.EndDate))
	if p.SleepEnd == "" && p.EndDate == "" && p.Date != "" {
		night = e.span(memory.Sleep, p.Date, "")
	}
	core, deep, rem := minutes(p.Core), minutes(p.Deep), minutes(p.REM)
	total := cmp.Or(minutes(p.TotalSleep), minutes(p.Asleep)+core+deep+rem, minutes(p.Quantity))
	var parts []health.Sample
	for metric, value := range map[memory.Metric]float64{memory.Sleep: total, memory.SleepCore: core, memory.SleepDeep: deep, memory.SleepREM: rem} {
		if value > 0 { // zero means that it was not measured
			parts = append(parts, health.Sample{Metric: metric, Start: night.Start, End: night.End, Value: value, Total: true})
		}
	}
	e.add(place, fault, parts...)
}

// span returns a sample whose value is its length in minutes.
func (e *autoExport) span(metric memory.Metric, start, end scalar) health.Sample {
	s := health.Sample{Metric: metric, Start: e.out.healthTime(string(start)), End: e.out.healthTime(string(cmp.Or(end, start)))}
	s.Value = s.End.Sub(s.Start).Minutes()
	return s
}

// add keeps the samples of one record, which share their times.
func (e *autoExport) add(place, fault string, samples ...health.Sample) {
	var metric memory.Metric
	if len(samples) > 0 {
		metric, fault = samples[0].Metric, cmp.Or(spanFault(&samples[0]), fault)
	}
	if fault != "" {
		e.out.skip(place, fault)
		return
	}
	e.out.countHealth(metric)
	for _, s := range samples {
		if s.Metric != "" {
			s.Start, s.End = s.Start.Truncate(time.Second), s.End.Truncate(time.Second)
			e.samples = append(e.samples, s)
		}
	}
}

// settle puts samples in order of time, keeps the larger where two devices
// report the same one, and marks daily totals: the app dates those at midnight.
func settle(samples []health.Sample) []health.Sample {
	slices.SortFunc(samples, func(a, b health.Sample) int {
		return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Metric, b.Metric), cmp.Compare(b.Value, a.Value))
	})
	samples = slices.CompactFunc(samples, func(a, b health.Sample) bool { return a.Metric == b.Metric && a.Start.Equal(b.Start) })
	type day struct {
		metric memory.Metric
		date   string
	}
	points := map[day]int{}
	for _, s := range samples {
		points[day{s.Metric, s.Date()}]++
	}
	for i := range samples {
		s := &samples[i]
		if h, m, sec := s.Start.Clock(); h+m+sec == 0 && s.End.Equal(s.Start) && s.Metric != memory.WorkoutMinutes && points[day{s.Metric, s.Date()}] == 1 {
			s.Total = true
		}
	}
	return samples
}
