package movement

import (
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
)

// LeastMessages is how many clustered messages a window needs to be confident.
const LeastMessages = 15

// Visit is one territory's messages within one block of hours.
type Visit struct {
	Day      calendar.Day
	Cluster  int32 // its place in [Level.IDs]
	Messages int32
}

// Level is the visits to the clusters of one level, in order of day.
type Level struct {
	Name   string // seeds the shuffles
	IDs    []int
	Visits []Visit
}

// Window is the movement up to one window. Unless it is confident, its figures are null.
type Window struct {
	calendar.Span
	Messages int `json:"messages"`

	Entropy      stat.Value `json:"entropy"`
	Step         stat.Value `json:"step"`
	Velocity     stat.Value `json:"velocity"`
	Z            stat.Value `json:"z"`
	PathLength   stat.Value `json:"pathLength"`
	Displacement stat.Value `json:"displacement"`
	// Exploration is displacement over path length, with no correction for noise.
	Exploration stat.Value `json:"exploration"`
	Verdict
	// Movers is kept for whole weeks only.
	Movers []Mover `json:"movers,omitempty"`
}

// Confident reports whether the window holds enough messages to measure.
func (w *Window) Confident() bool { return w.Messages >= LeastMessages }

// Empty returns a window with no messages.
func Empty(span calendar.Span) Window {
	null := stat.Null
	return Window{
		Span: span, Entropy: null, Step: null, Velocity: null, Z: null,
		PathLength: null, Displacement: null, Exploration: null, Verdict: Verdict{R: null},
	}
}

// series is a level with what its comparisons can share.
type series struct {
	Level
	contrasts map[[2]calendar.Span]contrast
	roots     []float64 // √(n + smoothing)
}

func (s *series) within(span calendar.Span) []Visit {
	return calendar.Within(s.Visits, span, func(v Visit) calendar.Day { return v.Day })
}

func (s *series) counts(span calendar.Span) []int { return tally(s.within(span), len(s.IDs)) }

func tally(visits []Visit, clusters int) []int {
	counts := make([]int, clusters)
	for _, v := range visits {
		counts[v.Cluster] += int(v.Messages)
	}
	return counts
}

// Trace returns a level's windows for every stepping, oldest first. It calls
// pause between windows, and stops at its first error.
func Trace(level Level, history calendar.Span, pause func() error) (map[calendar.Stepping][]Window, error) {
	s := &series{Level: level, contrasts: map[[2]calendar.Span]contrast{}}
	traces := map[calendar.Stepping][]Window{}
	for _, stepping := range calendar.Steppings {
		var err error
		if traces[stepping], err = s.trace(stepping, history, pause); err != nil {
			return nil, err
		}
	}
	weeks := traces[calendar.WeeklyStep]
	for _, windows := range traces {
		for i := range windows {
			w := &windows[i]
			if week := int(w.End.Monday()-history.Start.Monday())/calendar.Week - 1; week >= 0 && w.Confident() {
				w.Verdict = weeks[week].Verdict
			}
		}
	}
	return traces, nil
}

func (s *series) trace(stepping calendar.Stepping, history calendar.Span, pause func() error) ([]Window, error) {
	var (
		windows  []Window
		walk     path
		previous calendar.Span // the last confident window
		before   []int         // and its counts
	)
	for _, span := range stepping.Windows(history) {
		if err := pause(); err != nil {
			return nil, err
		}
		counts := s.counts(span)
		windows = append(windows, Empty(span))
		w := &windows[len(windows)-1]
		if w.Messages = stat.Sum(counts); !w.Confident() {
			continue
		}
		shares := activation(counts)
		w.Entropy, w.Step = stat.Value(stat.Entropy(shares)), walk.advance(shares)
		w.PathLength, w.Displacement, w.Exploration = stat.Value(walk.length), stat.Value(walk.displacement()), walk.ratio()
		if before != nil {
			w.Velocity, w.Z = w.Step/stat.Value(span.Start-previous.Start), s.compare(previous, span).z
		}
		if stepping == calendar.WeeklyStep {
			if w.Verdict = s.judge(windows); before != nil {
				w.Movers = movers(before, counts, s.IDs)
			}
		}
		previous, before = span, counts
	}
	return windows, nil
}
