// Package rhythm describes how far each message strays from the one before it,
// at five scales of averaging, and how widely a window's messages spread.
package rhythm

import (
	"fmt"
	"math"
	"math/cmplx"

	"mycelium/internal/mindscape/stat"
)

// Bands names the five series, from raw values to 30-day means. The names are
// only labels: they have nothing to do with brain waves.
var Bands = [...]string{"gamma", "beta", "alpha", "theta", "delta"}

const (
	harmonics        = 3
	leastForHarmonic = 7
)

// Measures is the figures of one band's series of N values.
type Measures struct {
	N               int                   `json:"n"`
	Amplitudes      [harmonics]stat.Value `json:"amplitudes"`
	CrossingRate    stat.Value            `json:"crossingRate"`
	SlopeChangeRate stat.Value            `json:"slopeChangeRate"`
	Autocorrelation stat.Value            `json:"autocorrelation"`
	Variance        stat.Value            `json:"variance"`
	Energy          stat.Value            `json:"energy"`
}

func measure(x []float64) Measures {
	null, n := stat.Null, float64(len(x))
	m := Measures{len(x), [...]stat.Value{null, null, null}, null, null, null, null, null}
	if len(x) == 0 {
		return m
	}
	mean, variance := stat.Moments(x)
	m.Energy = stat.Value(stat.Snap(n * n * (variance + mean*mean)))
	if len(x) < 2 {
		return m
	}
	var lagged float64
	for j := range len(x) - 1 {
		lagged += (x[j] - mean) * (x[j+1] - mean)
	}
	m.Variance, m.Autocorrelation = stat.Value(stat.Snap(variance)), stat.Ratio(stat.Snap(lagged), n*variance)
	m.CrossingRate = stat.Ratio(signChanges(len(x), func(j int) float64 { return x[j] - mean }), n-1)
	m.SlopeChangeRate = stat.Ratio(signChanges(len(x)-1, func(j int) float64 { return x[j+1] - x[j] }), n-2)
	for k := 1; k <= harmonics && len(x) >= leastForHarmonic; k++ {
		var sum complex128
		for j, value := range x {
			sum += cmplx.Rect(value, -2*math.Pi*float64(j*k)/n)
		}
		m.Amplitudes[k-1] = stat.Value(stat.Snap(2 / n * cmplx.Abs(sum)))
	}
	return m
}

// signChanges counts the changes of sign in n values, skipping zeros.
func signChanges(n int, value func(int) float64) (changes float64) {
	var last float64
	for j := range n {
		if x := stat.Snap(value(j)); x != 0 {
			if x*last < 0 {
				changes++
			}
			last = x
		}
	}
	return changes
}

// Metric is one figure that can be traced over time.
type Metric struct {
	Name string
	// Read returns the figure, and how many values it was made from.
	Read func(*Window) (value stat.Value, n int)
}

// Metrics lists every metric.
func Metrics() []Metric {
	var metrics []Metric
	for b, band := range Bands {
		add := func(name string, field func(*Measures) stat.Value) {
			metrics = append(metrics, Metric{
				name, func(w *Window) (stat.Value, int) { return field(&w.Bands[b]), w.Bands[b].N },
			})
		}
		for k := range harmonics {
			add(fmt.Sprintf("harmonic_amplitude_%s_k%d", band, k+1), func(m *Measures) stat.Value {
				return m.Amplitudes[k]
			})
		}
		add("mean_crossing_rate_"+band, func(m *Measures) stat.Value { return m.CrossingRate })
		add("slope_sign_change_rate_"+band, func(m *Measures) stat.Value { return m.SlopeChangeRate })
		add("autocorrelation_lag1_"+band, func(m *Measures) stat.Value { return m.Autocorrelation })
		add("variance_"+band, func(m *Measures) stat.Value { return m.Variance })
		add("total_spectral_energy_"+band, func(m *Measures) stat.Value { return m.Energy })
	}
	return append(metrics, Metric{
		"topology_h0_persistence_entropy", func(w *Window) (stat.Value, int) { return w.TreeEntropy, w.TreeEdges },
	})
}
