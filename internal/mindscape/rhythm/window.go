package rhythm

import (
	"math"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
)

// Granularities maps the name of each reporting window to its stepping.
var Granularities = map[string]calendar.Stepping{
	"alpha": calendar.Daily, "theta": calendar.WeeklyStep, "delta": calendar.Monthly,
}

const (
	// LeastMessages is how many messages a window needs to be confident.
	LeastMessages = 20
	averaged      = 10 // values in the beta band's moving average
	largestTree   = 2000
)

// slowBands gives the days in a bin, and in the look-back, of each band after beta.
var slowBands = [...]struct{ bin, lookBack calendar.Day }{{1, 28}, {calendar.Week, 84}, {calendar.Month, 360}}

// Window is the rhythm of one window that holds messages.
type Window struct {
	calendar.Span
	Messages int                  `json:"messages"`
	Bands    [len(Bands)]Measures `json:"bands"`
	// Spread is the mean cosine distance between two of its messages.
	Spread stat.Value `json:"spread"`
	// TreeEntropy is the entropy of the lengths of the TreeEdges edges that
	// have any, in the minimum spanning tree of its messages.
	TreeEntropy stat.Value `json:"treeEntropy"`
	TreeEdges   int        `json:"treeEdges"`
}

// Confident reports whether the window holds enough messages to rely on.
func (w *Window) Confident() bool { return w.Messages >= LeastMessages }

// TreeEvenness is the tree's entropy as a share of the greatest possible.
func (w *Window) TreeEvenness() stat.Value {
	return stat.Ratio(float64(w.TreeEntropy), math.Log(float64(max(1, w.TreeEdges))))
}

// signal is messages in order, with the jump from each to the next.
type signal struct {
	days   []calendar.Day
	jumps  []float64
	totals []float64 // of the jumps before each place
}

// bounds returns the places of a span's first message and of the one after its last.
func (s *signal) bounds(span calendar.Span) (from, to int) {
	return dayBounds(s.days, span)
}

// jumpBounds is bounds for jumps, of which the last message has none.
func (s *signal) jumpBounds(span calendar.Span) (from, to int) {
	from, to = s.bounds(span)
	return min(from, len(s.jumps)), min(to, len(s.jumps))
}

func (s *signal) bands(span calendar.Span) (series [len(Bands)][]float64) {
	from, to := s.jumpBounds(span)
	series[0] = s.jumps[from:to]
	for j := from; j+averaged <= to; j++ {
		series[1] = append(series[1], stat.Sum(s.jumps[j:j+averaged])/averaged)
	}
	for i, band := range slowBands {
		for start := span.End - band.lookBack; start < span.End; start += band.bin {
			if from, to := s.jumpBounds(calendar.Span{Start: start, End: start + band.bin}); from < to {
				series[2+i] = append(series[2+i], (s.totals[to]-s.totals[from])/float64(to-from))
			}
		}
	}
	return series
}

// treeEntropy grows the minimum spanning tree of n points by Prim's method, and
// returns the entropy and number of its positive edge lengths. closeness fills
// a row with values that fall as length grows.
func treeEntropy(
	n int, closeness func(point int, row []float32) []float32, length func(a, b int) float64,
) (stat.Value, int) {
	type outsider struct {
		point, anchor int32
		closeness     float32
	}
	outside, row := make([]outsider, n-1), make([]float32, n)
	for i := range outside {
		outside[i] = outsider{int32(i + 1), 0, float32(math.Inf(-1))}
	}
	var lengths []float64
	for joined := int32(0); len(outside) > 0; {
		row = closeness(int(joined), row)
		next, closest := 0, float32(math.Inf(-1))
		for i := range outside {
			o := &outside[i]
			if c := row[o.point]; c > o.closeness {
				o.anchor, o.closeness = joined, c
			}
			if o.closeness > closest {
				next, closest = i, o.closeness
			}
		}
		joined = outside[next].point
		if l := length(int(joined), int(outside[next].anchor)); l > 0 {
			lengths = append(lengths, l)
		}
		outside = slices.Delete(outside, next, next+1)
	}
	if len(lengths) == 0 {
		return stat.Null, 0
	}
	return stat.Value(stat.Entropy(lengths)), len(lengths)
}
