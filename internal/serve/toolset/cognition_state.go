package toolset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/rhythm"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

type granularityArg struct {
	Granularity string `arg:"granularity" enum:"alpha,theta,delta" default:"alpha" doc:"The window for rhythm: alpha is a day, theta a week, delta 30 days."`
}

var granularityNouns = map[string]string{"alpha": "day", "theta": "week", "delta": "30-day window"}

type cognitiveStateArgs struct {
	Level string `arg:"level" enum:"realm,theme,territory,all" default:"realm" doc:"How finely to divide topics: realms hold themes, which hold territories."`
	granularityArg
	Detail string `arg:"detail" enum:"flow,shape" doc:"Show only how topics follow each other (flow), or only how widely they spread (shape)."`
}

func (s *set) cognitiveState() *tool.Tool {
	return mapReading(s, tool.Spec{
		Name:  "cognitiveState",
		Title: "See how attention is moving",
		Description: "Describe how the person's mix of topics has lately changed: the latest week's phase and pace, " +
			"their rhythm, and alerts. These are statistics about stored text, not a diagnosis. " +
			"It says so when the mindscape is not ready. For the longer view call cognitiveHistory.",
	}, nil, func(a atlas, args *cognitiveStateArgs) (string, error) {
		text := "# Cognitive state\nStatistics about stored text, not a judgement of the person. " + a.measuredNote()
		for _, level := range mindscape.Levels {
			if args.Level == "all" || args.Level == string(level) {
				text += "\n## Movement between " + level.Plural() + "\n" + a.latestMovement(level, a.weekInFull)
			}
		}
		return text + "\n## Rhythm\n" + a.latestRhythm(args.Granularity, args.Detail) + "\n## Alerts\n" +
			a.alerts(), nil
	})
}

// lastWeek returns the last week that was complete when the map was drawn, and
// whether the vault's history reaches back into it.
func (a atlas) lastWeek(level mindscape.Level) (movement.Window, bool) {
	monday := a.chart.Today.Monday()
	span := calendar.Span{Start: monday - calendar.Week, End: monday}
	for week := range a.Movement(level, calendar.WeeklyStep, span) {
		return week, true
	}
	return movement.Empty(span), a.chart.First < monday
}

func (a atlas) lastConfidentWeek(level mindscape.Level) (movement.Window, bool) {
	for week := range a.Movement(level, calendar.WeeklyStep, calendar.Always) {
		if week.Confident() {
			return week, true
		}
	}
	return movement.Window{}, false
}

const noWeekYet = "No week of messages was complete when the map was drawn. Weeks run from Monday to Sunday, " +
	"and a phase needs four.\n"

// latestMovement describes the last complete week or, if it is thin, the last that is not.
func (a atlas) latestMovement(level mindscape.Level, describe func(mindscape.Level, *movement.Window) string) string {
	week, exists := a.lastWeek(level)
	text := "Last complete week" + when(week.End < a.today.Monday(), " on the map") + ": " + weekSize(&week) + "."
	switch {
	case !exists:
		return noWeekYet
	case week.Confident():
		return text + "\n" + describe(level, &week)
	}
	if week.Unfinished() {
		text += " It is not measured until those are embedded.\n"
	} else {
		text += fmt.Sprintf(" Too little writing to say (low confidence): a week needs %d.\n", movement.LeastMessages)
	}
	if week, exists = a.lastConfidentWeek(level); !exists {
		return text + "No earlier week can be measured either.\n"
	}
	return text + "Last week with enough: " + weekSize(&week) + ".\n" + describe(level, &week)
}

func weekSize(w *movement.Window) string {
	return spanDates(w.Span) + ", " + count(w.Messages, "message") +
		when(w.Waiting > 0, fmt.Sprintf(", and %d more that wait to be embedded", w.Waiting))
}

func phaseLine(w *movement.Window) string {
	if w.Phase == "" {
		return "- Phase: unknown, as " + w.Doubt.Reason() + ".\n"
	}
	return fmt.Sprintf("- Phase: **%s** (%s%s), judged on %s from %s.\n", w.Phase, w.Phase.Meaning(),
		when(w.Finer, ", which shows among narrower topics"), count(w.BasisMessages, "message"), spanDates(w.Basis))
}

func weekInBrief(_ mindscape.Level, w *movement.Window) string {
	return phaseLine(w) + when(w.Tentative, confidenceLine(w))
}

func confidenceLine(w *movement.Window) string {
	weeks := cmp.Or(w.BasisWeeks, int(w.Basis.End-w.Basis.Start)/calendar.Week) // older maps have only the span
	switch {
	case w.Phase == "":
		return "- Confidence: low.\n"
	case weeks < movement.FullWeeks:
		return fmt.Sprintf("- Confidence: low, as the phase rests on %d weeks instead of %d.\n", weeks,
			movement.FullWeeks)
	case w.Tentative:
		return fmt.Sprintf("- Confidence: low, as the typical week has under %d sittings, "+
			"so a real change may go undetected.\n", movement.LeastVisits)
	}
	return "- Confidence: normal.\n"
}

func (a atlas) weekInFull(level mindscape.Level, w *movement.Window) string {
	text := phaseLine(w) + confidenceLine(w)
	if w.R.Known() {
		text += fmt.Sprintf("- R: %s, the share of that movement that was not undone.\n", figure(w.R, 2))
	} else if w.Phase != "" {
		text += "- R: " + noFigure + ", as there was no movement to measure.\n"
	}
	if !w.Velocity.Known() {
		return text + "- Velocity, z, path length and displacement need an earlier week with enough messages.\n"
	}
	return text + fmt.Sprintf("- Velocity: %s a day since the previous measured week; z %s (%s).\n",
		figure(w.Velocity, 3), figure(w.Z, 1), chanceNote(w)) +
		fmt.Sprintf("- Since the first measured week: path length %s, displacement %s (0 is the same mix, "+
			"3.14 nothing in common).\n", figure(w.PathLength, 2), figure(w.Displacement, 2)) +
		when(len(w.Movers) > 0, "- Moved most"+when(!(w.Z >= movement.LeastZ), ", though chance could do as much")+": "+
			strings.Join(a.movers(level, w), "; ")+".\n")
}

func chanceNote(w *movement.Window) string {
	switch {
	case w.Uneven:
		return "no sign of a change, as " + movement.UnevenRecords.Reason()
	case !w.Z.Known():
		return "too little variety to compare with chance"
	case w.Z >= movement.LeastZ:
		return "beyond chance"
	}
	return fmt.Sprintf("within chance; %d or more is beyond it", movement.LeastZ)
}

func (a atlas) movers(level mindscape.Level, w *movement.Window) (lines []string) {
	for _, m := range w.Movers {
		direction := "rose"
		if m.Share < 0 {
			direction = "fell"
		}
		lines = append(lines,
			fmt.Sprintf("%s %s, %.0f%% of the change", a.title(level, m.ID), direction, 100*max(m.Share, -m.Share)))
	}
	return lines
}

var bandMeanings = [len(rhythm.Bands)]string{
	"each jump", "10-jump average", "daily means", "weekly means", "30-day means",
}

func (a atlas) latestRhythm(granularity, detail string) string {
	for w := range a.Rhythm(granularity, calendar.Always) {
		return fmt.Sprintf("Last complete %s with messages: %s, %s%s.\n", granularityNouns[granularity],
			spanDates(w.Span), count(w.Messages, "message"),
			when(!w.Confident(), fmt.Sprintf(" (low confidence: under %d)", rhythm.LeastMessages))) +
			when(detail != "shape", bandTable(&w, detail == "flow")) + when(detail != "flow", "\n"+spreadLine(&w))
	}
	return fmt.Sprintf("No %s with messages was complete when the map was drawn.\n", granularityNouns[granularity])
}

func bandTable(w *rhythm.Window, flow bool) string {
	head := []string{"Band", "n", "Amplitude (k=1)", "Autocorrelation", "Slope-change rate", "Variance"}
	if flow {
		head = []string{
			"Band", "n", "Mean-crossing rate", "Autocorrelation", "Slope-change rate", "Variance", "Spectral energy",
		}
	}
	text := "A jump is how far a message strays from the one before it. Bands are scales of averaging, " +
		"not brain waves; " + noFigure + " means too few values.\n\n" + tableHead(head...)
	for i, m := range w.Bands {
		row := []string{
			rhythm.Bands[i] + " (" + bandMeanings[i] + ")", fmt.Sprint(m.N), fineFigure(m.Amplitudes[0]),
			figure(m.Autocorrelation, 2), figure(m.SlopeChangeRate, 2), fineFigure(m.Variance),
		}
		if flow {
			row[2] = figure(m.CrossingRate, 2)
			row = append(row, fineFigure(m.Energy))
		}
		text += tableRow(row...)
	}
	return text + when(flow, "\nSpectral energy mostly follows the number of messages.\n")
}

func spreadLine(w *rhythm.Window) string {
	if !w.Spread.Known() {
		return "Spread needs two messages.\n"
	}
	text := fmt.Sprintf("Spread: %s, the mean distance between two of these messages (0 is identical, 1 unrelated).",
		figure(w.Spread, 2))
	if w.TreeEntropy.Known() {
		text += fmt.Sprintf(" Tree entropy: %s, which is %s of the most possible.", figure(w.TreeEntropy, 2),
			figure(w.TreeEvenness(), 3))
	}
	return text + "\n"
}

const (
	alertsShown = 5
	// alertWeeks is enough history for the rules to settle before any active week.
	alertWeeks = 104
)

func (a atlas) alerts() string {
	weeks := slices.Collect(a.Movement(mindscape.Realm, calendar.WeeklyStep, calendar.Span{
		Start: a.today - alertWeeks*calendar.Week, End: calendar.Always.End,
	}))
	slices.Reverse(weeks)
	alerts := movement.Alerts(weeks, a.today)
	none := fmt.Sprintf("None in the last %d days.", movement.ActiveDays)
	return bullets(alerts[:min(len(alerts), alertsShown)], none, func(m movement.Milestone) string {
		head := fmt.Sprintf("Week of %s (%s), %s: ", spanDates(m.Week.Span), count(m.Week.Messages, "message"), m.Rule)
		switch m.Rule {
		case movement.PhaseShift:
			return head + fmt.Sprintf("the phase went from %s to %s.", m.From, m.Week.Phase)
		case movement.SustainedCycling:
			return head + "the second week running of cycling."
		default:
			return head + fmt.Sprintf("the mix moved at %s a day, against a usual %.3f.",
				figure(m.Week.Velocity, 3), m.Usual)
		}
	})
}

// phaseSection is the briefing's part on movement. It is empty until some week
// has a phase.
func phaseSection(r *vault.Reader) section {
	var text string
	if a, ready := atlasOf(r); ready {
		if week, exists := a.lastConfidentWeek(mindscape.Realm); exists && week.Phase != "" {
			text = a.latestMovement(mindscape.Realm, weekInBrief) + "Mapped " + a.chart.Today.String() +
				"; cognitiveState has more.\n"
		}
	}
	return section{
		"Phase of the mix of topics", 2, len(text), func(budget int) string { return reply.Prefix(text, budget) },
	}
}
