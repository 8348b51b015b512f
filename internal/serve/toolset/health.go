package toolset

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

const (
	defaultHealthDays = 7
	healthPageSize    = 92
	anomaliesShown    = 5 // of each metric
)

// metrics lists how each measurement is shown, in order.
var metrics = []struct {
	memory.Metric
	label  string
	format func(float64) string
}{
	{memory.Sleep, "sleep", hoursAndMinutes},
	{memory.SleepDeep, "deep", hoursAndMinutes},
	{memory.SleepREM, "REM", hoursAndMinutes},
	{memory.SleepCore, "core", hoursAndMinutes},
	{memory.HRV, "HRV", rounded(1, " ms")},
	{memory.RestingHR, "resting heart rate", rounded(1, " bpm")},
	{memory.Steps, "steps", rounded(0, "")},
	{memory.ActiveEnergy, "active energy", rounded(0, " kcal")},
	{memory.Workouts, "workouts", rounded(1, "")},
	{memory.WorkoutMinutes, "workout time", rounded(0, " min")},
	{memory.MindfulMinutes, "mindful", rounded(0, " min")},
}

func hoursAndMinutes(minutes float64) string {
	whole := int(math.Round(minutes))
	return fmt.Sprintf("%dh%02dm", whole/60, whole%60)
}

func rounded(decimals int, unit string) func(float64) string {
	scale := math.Pow10(decimals)
	return func(value float64) string {
		return strconv.FormatFloat(math.Round(value*scale)/scale, 'f', -1, 64) + unit
	}
}

type healthArgs struct {
	Days int    `arg:"days" clamp:"1,90" default:"7" doc:"How many days, ending today or at to."`
	From string `arg:"from" doc:"The first day, instead of days."`
	To   string `arg:"to" doc:"The last day. Default: today."`
	service.PageArg
}

func (s *set) getHealthData() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getHealthData",
		Title: "Read health data",
		Description: "Show sleep, heart rate variability, resting heart rate, steps, energy, workouts and mindful " +
			"minutes for each day of a period, with averages, trends and unusual days. " +
			"Call it when the person asks about their body, sleep or energy. The figures describe; " +
			"they do not diagnose.",
	}, func(r *vault.Reader, args healthArgs) (string, error) {
		from, end, err := memory.ParseRange(args.From, args.To, r.Now)
		if err != nil {
			return "", err
		}
		to := r.Now
		if !end.IsZero() {
			to = end.Add(-1)
		}
		if from.IsZero() {
			from = memory.AddDays(to, 1-args.Days)
		}
		period := day(from) + " to " + day(to)
		days := r.HealthDays(day(from), day(to))
		if len(days) == 0 {
			return noHealthData(r, period), nil
		}
		summary := healthSummary(days)
		top := "# Health, " + period + "\nEach day is dated where it was measured.\n\n" +
			"## Averages, trends and anomalies\n" +
			reply.Render(summary.Take(0, summary.Count, reply.Budget), reply.Budget) + "\n## Days\n"
		return top + reply.Of(days, healthRow).Page(args.Page, healthPageSize, reply.Budget-len(top)), nil
	})
}

func noHealthData(r *vault.Reader, period string) string {
	if first, last, days := r.HealthSpan(); days > 0 {
		return fmt.Sprintf("No health data from %s. There is some for %s between %s and %s; pass from and to.",
			period, count(days, "day"), first, last)
	}
	return "No health data has been imported. It comes from an Apple Health export, " +
		"through `mycelium import export.zip`, or from the Health Auto Export app, " +
		"as a file or posted to /ingest/health."
}

func healthRow(d memory.HealthDay) reply.Line {
	var values []string
	for _, m := range metrics {
		if value, ok := d.Values[m.Metric]; ok {
			values = append(values, m.label+" "+m.format(value))
		}
	}
	for _, metric := range slices.Sorted(maps.Keys(d.Values)) {
		minutes := int(d.Values[metric])
		if name, ok := strings.CutPrefix(string(metric), string(memory.WorkoutsOf)); ok {
			values = append(values, strings.ReplaceAll(name, "_", " ")+" workouts "+rounded(0, "")(d.Values[metric]))
		} else if metric == memory.Bedtime || metric == memory.Waking {
			values = append(values,
				fmt.Sprintf("%s %02d:%02d", strings.TrimSuffix(string(metric), "_min"), minutes/60, minutes%60))
		}
	}
	return reply.NewLine(d.Date+": "+strings.Join(values, ", "), "", 0)
}

// healthSummary gives a line for each metric that was measured.
func healthSummary(days []memory.HealthDay) reply.List {
	var lines []reply.Line
	for _, m := range metrics {
		s := health.Summarise(days, m.Metric)
		var partDays []string
		for _, part := range s.PartDays {
			partDays = append(partDays, m.format(part.Value)+" so far on "+part.Date)
		}
		if s.Days == 0 {
			if partDays != nil {
				lines = append(lines, reply.NewLine("- "+m.label+": "+strings.Join(partDays, ", "), "", 0))
			}
			continue
		}
		text := fmt.Sprintf("- %s: average %s over %s", m.label, m.format(s.Mean), count(s.Days, "day"))
		if s.Trend != health.Unknown {
			text += "; " + string(s.Trend) +
				when(s.Trend != health.Stable && !math.IsInf(s.Change, 0), fmt.Sprintf(" (%+.0f%%)", 100*s.Change))
		}
		for _, odd := range s.Anomalies[max(0, len(s.Anomalies)-anomaliesShown):] {
			text += "; anomaly on " + odd.Date + " (" + m.format(odd.Value) + ")"
		}
		if earlier := len(s.Anomalies) - anomaliesShown; earlier > 0 {
			text += fmt.Sprintf("; %d earlier, which a shorter period shows", earlier)
		}
		text += when(partDays != nil, "; not counted, as the day may not be over: "+strings.Join(partDays, ", "))
		lines = append(lines, reply.NewLine(text, "", 0))
	}
	return reply.Lines(lines)
}
