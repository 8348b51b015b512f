package portal

import (
	"math"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// chartHeight is a chart's height in its own units. Each day is one unit wide.
const chartHeight = 100

// measure says how to draw a daily quantity.
type measure struct {
	Title string
	// Bars start at zero; otherwise it is a line, which need not.
	Bars   bool
	metric memory.Metric
	unit   float64 // gridlines fall on round multiples of it; 1 if zero
	format func(float64) string
}

// chart is a quantity over a run of days, ready for SVG.
type chart struct {
	measure
	Width  int
	Points []point
	Path   string
	Levels []string    // the gridlines' labels, from the top
	Dates  []time.Time // the first, middle and last
}

type point struct {
	X           int
	Date, Value string
}

// plot draws values, keyed by date. A day without one is a gap, never a zero.
func plot(m measure, first time.Time, days int, values map[string]float64) chart {
	c := chart{
		measure: m, Width: days, Dates: []time.Time{
			first, memory.AddDays(first, days/2), memory.AddDays(first, days-1),
		},
	}
	if len(values) == 0 {
		return c
	}
	low, step := m.scale(values)
	c.Levels = []string{m.format(low + 2*step), m.format(low + step), m.format(low)}
	var path strings.Builder
	joined := false
	for i := range days {
		day := date(memory.AddDays(first, i))
		value, measured := values[day]
		x, y := float64(i), decimal(chartHeight*(1-(value-low)/(2*step)))
		switch {
		case !measured:
			joined = false
			continue
		case m.Bars:
			path.WriteString("M" + decimal(x+.14) + " " + y + "h.72V" + decimal(chartHeight) + "h-.72z")
		case joined:
			path.WriteString("L" + decimal(x+.5) + " " + y)
		default:
			path.WriteString("M" + decimal(x+.5) + " " + y + "h0") // a day alone shows as a dot
		}
		joined, c.Points = true, append(c.Points, point{i, day, m.format(value)})
	}
	c.Path = path.String()
	return c
}

// scale returns the lowest gridline and the round step, two of which span the values.
func (m measure) scale(values map[string]float64) (low, step float64) {
	least, most := math.Inf(1), math.Inf(-1)
	for _, v := range values {
		least, most = min(least, v), max(most, v)
	}
	if m.Bars {
		least = 0
	}
	for power := max(m.unit, 1); !math.IsInf(power, 0); power *= 10 {
		for _, factor := range []float64{1, 2, 3, 4, 5, 6, 8} {
			step = factor * power
			if low = math.Floor(least/power) * power; low+2*step >= most {
				return low, step
			}
		}
	}
	return least, math.MaxFloat64 / 2
}
