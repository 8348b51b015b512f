package movement

import (
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
)

const (
	// LeastMessages is how many messages a window needs to be measured.
	LeastMessages = 15
	// mostWaiting is how many may still wait for a topic, as a share of those that have one.
	mostWaiting = 0.05
)

// Level is the clusters of one level.
type Level struct {
	Name string // seeds the shuffles
	IDs  []int
	// Places holds, for each territory, the place in IDs of the cluster that it lies in.
	Places []int
}

// Traces holds a level's windows for every stepping, oldest first.
type Traces map[calendar.Stepping][]Window

// Window is the movement up to one window. Unless it is confident, its figures are null.
type Window struct {
	calendar.Span
	Messages int `json:"messages"`
	// Waiting counts further messages, which have no topic yet.
	Waiting int `json:"waiting,omitzero"`
	// Uneven is set if its step comes only from which sources or weekdays the two windows hold.
	Uneven bool `json:"uneven,omitzero"`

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

// Confident reports whether the window can be measured.
func (w *Window) Confident() bool { return w.Messages >= LeastMessages && !w.Unfinished() }

// Unfinished reports whether so many of its messages wait that the others may give a false picture.
func (w *Window) Unfinished() bool { return float64(w.Waiting) > mostWaiting*float64(w.Messages) }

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
	Log
	Level
	covered   map[uint16]calendar.Span // by each source
	contrasts map[[2]calendar.Span]contrast
	roots     []float64 // √(n + smoothing)
}

func (s *series) counts(span calendar.Span) []int { return s.tally(s.within(span)) }

func (s *series) distance(a, b calendar.Span) float64 {
	return distance(activation(s.counts(a)), activation(s.counts(b)))
}

// tally counts the messages of visits in each cluster.
func (s *series) tally(visits []Visit) []int {
	counts := make([]int, len(s.IDs))
	for _, v := range visits {
		for _, p := range v.parts {
			counts[s.Places[p.territory]] += int(p.messages)
		}
	}
	return counts
}

// Trace measures a level's windows. It calls pause between them, and stops at its first error.
func Trace(log Log, level Level, history calendar.Span, pause func() error) (Traces, error) {
	s := &series{Log: log, Level: level, covered: log.coverage(), contrasts: map[[2]calendar.Span]contrast{}}
	traces := Traces{}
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
		if w.Messages, w.Waiting = stat.Sum(counts), s.waiting(span); !w.Confident() {
			continue
		}
		shares := activation(counts)
		w.Entropy, w.Step = stat.Value(stat.Entropy(shares)), walk.advance(shares)
		w.PathLength, w.Displacement = stat.Value(walk.length), stat.Value(walk.displacement())
		w.Exploration = walk.ratio()
		if before != nil {
			c := s.compare(previous, span)
			w.Velocity, w.Z, w.Uneven = w.Step/stat.Value(span.Start-previous.Start), c.z, c.uneven
		}
		if stepping == calendar.WeeklyStep {
			if w.Verdict = s.judge(windows); before != nil && !w.Uneven {
				w.Movers = movers(before, counts, s.IDs)
			}
		}
		previous, before = span, counts
	}
	return windows, nil
}
