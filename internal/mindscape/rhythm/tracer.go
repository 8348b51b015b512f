package rhythm

import (
	"math"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
)

const (
	// These bound the memory of the trees: how many windows wait to be measured, and how many are measured at once.
	windowsHeld = 24
	mostWorkers = 3
)

// Tracer measures the rhythm of messages that it is given one at a time. It keeps
// only the vectors that the windows under way still need.
type Tracer struct {
	machine space.Machine
	days    []calendar.Day // of the messages still to come
	added   int
	last    space.Vector
	signal
	windows map[string][]Window
	// Each window's collector goes from coming to open to closed.
	coming, open, closed []*collector
}

// collector gathers what a window needs of the messages at the places from "from" up to "to".
type collector struct {
	*Window
	from, to int
	sum      space.Sum
	tree     []space.Vector
}

func dayBounds(days []calendar.Day, span calendar.Span) (from, to int) {
	return calendar.Bounds(days, span, func(d calendar.Day) calendar.Day { return d })
}

// NewTracer takes the day of each message, in order.
func NewTracer(m space.Machine, days []calendar.Day, history calendar.Span) *Tracer {
	m.Workers = min(m.Workers, mostWorkers)
	t := &Tracer{machine: m, days: days, windows: map[string][]Window{}}
	t.signal = signal{
		make([]calendar.Day, 0, len(days)), make([]float64, 0, len(days)), make([]float64, 1, len(days)+1),
	}
	for name, stepping := range Granularities {
		spans := stepping.Windows(history)
		windows := make([]Window, len(spans))
		for i, span := range spans {
			windows[i] = Window{Span: span, Spread: stat.Null, TreeEntropy: stat.Null}
			if from, to := dayBounds(days, span); from < to {
				t.coming = append(t.coming, &collector{Window: &windows[i], from: from, to: to})
			}
		}
		t.windows[name] = windows
	}
	slices.SortFunc(t.coming, func(a, b *collector) int { return a.from - b.from })
	return t
}

// Add takes the next message. One with the zero vector is passed over.
func (t *Tracer) Add(v space.Vector) error {
	for len(t.coming) > 0 && t.coming[0].from == t.added {
		t.open, t.coming = append(t.open, t.coming[0]), t.coming[1:]
	}
	if v.Dim() > 0 {
		if t.last.Dim() > 0 {
			jump := t.last.Distance(v)
			t.jumps, t.totals = append(t.jumps, jump), append(t.totals, t.totals[len(t.jumps)]+jump)
		}
		t.last, t.signal.days = v, append(t.signal.days, t.days[0])
		for _, c := range t.open {
			c.add(v, t.added)
		}
	}
	t.days, t.added = t.days[1:], t.added+1
	t.open = slices.DeleteFunc(t.open, func(c *collector) bool {
		if c.to == t.added {
			t.closed = append(t.closed, c)
		}
		return c.to == t.added
	})
	if len(t.closed) < windowsHeld {
		return nil
	}
	return t.measureClosed()
}

func (c *collector) add(v space.Vector, place int) {
	if c.sum == nil {
		c.sum = make(space.Sum, v.Dim())
	}
	c.sum.Add(v)
	c.Messages++
	// This keeps them all, or else evenly spaced ones.
	if len(c.tree) < largestTree && place-c.from >= len(c.tree)*(c.to-c.from)/largestTree {
		c.tree = append(c.tree, v)
	}
}

func (t *Tracer) measureClosed() error {
	closed := t.closed
	t.closed = nil
	return t.machine.Each(len(closed), func(i int, scratch *space.Scratch) {
		c := closed[i]
		if c.Messages >= 2 {
			c.Spread = stat.Value(stat.Snap(1 - c.sum.Coherence(c.Messages)))
		}
		if c.Confident() {
			scratch.Compare(c.tree, c.tree)
			c.TreeEntropy, c.TreeEdges = treeEntropy(len(c.tree), scratch.Row, func(a, b int) float64 {
				return math.Sqrt(2 * c.tree[a].Distance(c.tree[b]))
			})
		}
		c.sum, c.tree = nil, nil
	})
}

// Finish returns, for each granularity, the windows that hold any of the messages.
func (t *Tracer) Finish() (map[string][]Window, error) {
	if err := t.measureClosed(); err != nil {
		return nil, err
	}
	for name, windows := range t.windows {
		windows = slices.DeleteFunc(windows, func(w Window) bool { return w.Messages == 0 })
		err := t.machine.Each(len(windows), func(i int, _ *space.Scratch) {
			for b, series := range t.bands(windows[i].Span) {
				windows[i].Bands[b] = measure(series)
			}
		})
		if err != nil {
			return nil, err
		}
		t.windows[name] = windows
	}
	return t.windows, nil
}
