package toolset

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/rhythm"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

type cognitiveHistoryArgs struct {
	Level      string `arg:"level" enum:"realm,theme,territory" default:"realm" doc:"How finely to divide topics."`
	Period     string `arg:"period" enum:"month,quarter,half_year,year,all" default:"quarter" doc:"How far back to look."`
	WindowType string `arg:"windowType" enum:"daily,weekly_rolling,weekly_step,monthly" default:"weekly_step" doc:"The window that each row covers."`
	Metric     string `arg:"metric" doc:"A rhythm metric to trace, such as variance_gamma. An unknown name lists them all."`
	granularityArg
	From      string `arg:"from" doc:"The start of the range, instead of period."`
	To        string `arg:"to" doc:"The end of the range."`
	Limit     int    `arg:"limit" clamp:"1,1000" doc:"The most rows to show."`
	WindowEnd string `arg:"windowEnd" doc:"The last day of the week whose top movers to name. Default: the latest."`
}

// The rows shown when no limit is given.
const (
	trajectoryRows = 500
	metricRows     = 100
)

// lookBacks gives the days of each period and range but "all".
var lookBacks = map[string]calendar.Day{
	"month": 30, "quarter": 90, "half_year": 180, "year": 365, "7d": 7, "30d": 30, "90d": 90,
}

// historyQuery is the arguments that need more than their schema to check.
type historyQuery struct {
	span   calendar.Span
	metric *rhythm.Metric
	// moversBy is the day by whose end the movers' week ends, if one was given.
	moversBy *calendar.Day
}

func (args *cognitiveHistoryArgs) parse(now time.Time) (q historyQuery, err error) {
	if name := strings.ToLower(strings.TrimSpace(args.Metric)); name != "" {
		var names []string
		for _, metric := range rhythm.Metrics() {
			if names = append(names, metric.Name); metric.Name == name {
				q.metric = &metric
			}
		}
		if q.metric == nil {
			return q, memory.Errorf(memory.Invalid, "metric must be one of: %s", strings.Join(names, ", "))
		}
	}
	if end := strings.TrimSpace(args.WindowEnd); end != "" && !strings.EqualFold(end, "latest") {
		moment, err := memory.ParseMoment("windowEnd", end, now)
		if err != nil {
			return q, err
		}
		q.moversBy = new(calendar.DayOf(moment.Start))
	}
	from, to, err := memory.ParseRange(args.From, args.To, now)
	q.span = calendar.Always
	if days, bounded := lookBacks[args.Period]; bounded && from.IsZero() && to.IsZero() {
		q.span.Start = calendar.DayOf(now) - days
	}
	if !from.IsZero() { // only whole days lie inside
		q.span.Start = calendar.DayOf(from.Add(-time.Millisecond)) + 1
	}
	if !to.IsZero() { // a range that ends at 23:59:59 means to hold that day
		q.span.End = calendar.DayOf(to.Add(time.Second))
	}
	return q, err
}

func (s *set) cognitiveHistory() *tool.Tool {
	return mapReading(s, tool.Spec{
		Name:  "cognitiveHistory",
		Title: "Trace attention over time",
		Description: "Show, window by window, how the person's mix of topics moved over a period, " +
			"and which topics moved most. It says so when the mindscape is not ready. " +
			"For the present call cognitiveState; for the topics themselves call mindscape.",
	}, func(r *vault.Reader, args *cognitiveHistoryArgs) error {
		_, err := args.parse(r.Now)
		return err
	}, func(a atlas, args *cognitiveHistoryArgs) (string, error) {
		q, err := args.parse(a.Now)
		level, budget, metric := mindscape.Level(args.Level), mapBudget, ""
		if q.metric != nil {
			metric = "\n## " + q.metric.Name + ", by " + granularityNouns[args.Granularity] + "\n" +
				a.metricTable(args, q)
			budget -= len(metric)
		}
		return fmt.Sprintf("# Cognitive history\n%s\n## Movement between %s, %s windows\n", a.measuredNote(),
			level.Plural(), args.WindowType) +
			a.trajectoryTable(args, q.span, budget) + metric + "\n## Top movers\n" + a.topMovers(level, q), err
	})
}

// newestRows writes the newest windows that fit, oldest first, and says how to
// get any before them.
func newestRows[W any](
	windows iter.Seq[W], limit, budget int, row func(*W) (last calendar.Day, cells []string),
) (text string) {
	var lines []string
	var earlier string
	for w := range windows {
		last, cells := row(&w)
		line := tableRow(append([]string{last.String()}, cells...)...)
		if budget -= len(line); budget < 0 || len(lines) == limit {
			earlier = fmt.Sprintf("\nThese are the newest %d. For earlier ones, call again with to=%s.\n",
				len(lines), last)
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return strings.Join(lines, "") + earlier
}

func confidence(normal bool) string { return cmp.Or(when(normal, "normal"), "low") }

func (a atlas) trajectoryTable(args *cognitiveHistoryArgs, span calendar.Span, budget int) string {
	windows := func(yield func(movement.Window) bool) {
		for w := range a.Movement(mindscape.Level(args.Level), calendar.Stepping(args.WindowType), span) {
			if w.Start <= a.chart.Last && w.End > a.chart.First && !yield(w) { // empty ones at either end say nothing
				return
			}
		}
	}
	doubts := map[movement.Doubt]bool{}
	rows := newestRows(windows, cmp.Or(args.Limit, trajectoryRows), budget,
		func(w *movement.Window) (calendar.Day, []string) {
			doubts[w.Doubt] = true
			if w.Unfinished() {
				doubts[movement.StillWaiting] = true
			} else if w.Uneven {
				doubts[movement.UnevenRecords] = true
			}
			return w.Last(), []string{
				fmt.Sprint(w.Messages + w.Waiting), cmp.Or(string(w.Phase), noFigure), figure(w.Velocity, 3),
				figure(w.Z, 1), figure(w.Displacement, 2), figure(w.R, 2),
				confidence(w.Confident() && w.Phase != "" && !w.Tentative),
			}
		})
	if rows == "" {
		return a.noWindows(span)
	}
	for _, doubt := range slices.Sorted(maps.Keys(doubts)) {
		rows += when(doubt != "", "\nSome rows lack a phase or a z, as "+doubt.Reason()+".\n")
	}
	return tableHead("Last day", "Messages", "Phase", "Velocity", "z", "Displacement", "R", "Confidence") +
		rows + fmt.Sprintf(
		"\nVelocity is the change of mix a day, and a z of %d or more is beyond chance. "+
			"Displacement is the distance from the first measured window, 0 to 3.14. "+
			"R is the share of recent movement not undone. A stable phase means that no change was detected. "+
			"A window needs %d messages, and overlapping windows have no z.\n",
		movement.LeastZ, movement.LeastMessages)
}

func (a atlas) noWindows(span calendar.Span) string {
	if span.Covers(calendar.Span{Start: a.chart.First, End: a.chart.Last + 1}) {
		return "No such window was complete when the map was drawn. Try a shorter one, or ask again later.\n"
	}
	return fmt.Sprintf("No complete window with messages lies in this range. The mapped messages are dated %s; "+
		"period=all covers them.\n", strings.TrimPrefix(dates(a.chart.First, a.chart.Last), "on "))
}

func (a atlas) metricTable(args *cognitiveHistoryArgs, q historyQuery) string {
	rows := newestRows(a.Rhythm(args.Granularity, q.span), cmp.Or(args.Limit, metricRows), mapBudget/2,
		func(w *rhythm.Window) (calendar.Day, []string) {
			value, n := q.metric.Read(w)
			return w.Last(), []string{
				fineFigure(value), fmt.Sprint(n), fmt.Sprint(w.Messages), confidence(w.Confident()),
			}
		})
	if rows == "" {
		return a.noWindows(q.span)
	}
	return tableHead("Last day", "Value", "n", "Messages", "Confidence") + rows +
		"\nn is how many values a figure was made from; " + noFigure + " means too few." +
		when(strings.HasPrefix(q.metric.Name, "total_spectral_energy"),
			" This metric mostly follows the number of messages.") + "\n"
}

// topMovers names those of the last week that ends by windowEnd, or else of the
// last measured week that ends by the range's end.
func (a atlas) topMovers(level mindscape.Level, q historyQuery) string {
	span := calendar.Span{Start: calendar.Always.Start, End: q.span.End}
	if q.moversBy != nil {
		span.Start, span.End = *q.moversBy+2-2*calendar.Week, *q.moversBy+1
	}
	for w := range a.Movement(level, calendar.WeeklyStep, span) {
		head := "Week of " + weekSize(&w)
		switch {
		case w.Step.Known():
			return fmt.Sprintf("%s, against the previous measured week; z %s (%s).\n", head, figure(w.Z, 1),
				chanceNote(&w)) +
				bullets(a.movers(level, &w), "None.", func(line string) string { return line })
		case q.moversBy != nil:
			return fmt.Sprintf("%s. Movers need %d with none waiting, in this week and in an earlier one.\n", head,
				movement.LeastMessages)
		}
	}
	if q.moversBy != nil {
		return "No mapped week ends at windowEnd; give the last day of a weekly_step row, or leave it out.\n"
	}
	return fmt.Sprintf("Movers need two weeks of at least %d messages each.\n", movement.LeastMessages)
}
