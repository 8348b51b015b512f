package rhythm

import (
	"math"
	"slices"
	"testing"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/stat/stattest"
)

func TestMeasures(t *testing.T) {
	null := math.NaN()
	for name, c := range map[string]struct {
		series []float64
		want   [8]float64
	}{
		"alternating": {slices.Repeat([]float64{.2, .6}, 4), [8]float64{0, 0, 0, 1, 1, -0.875, 0.04, 12.8}},
		"one step": {[]float64{.6, .6, .6, .6, .2, .2, .2, .2}, [8]float64{
			0.261313, 0, 0.108239, 1.0 / 7, 0, 0.625, 0.04, 12.8,
		}},
		"constant": {[]float64{.1, .1, .1}, [8]float64{null, null, null, 0, 0, null, 0, 0.09}},
		"two":      {[]float64{0, 1}, [8]float64{null, null, null, 1, null, -0.5, 0.25, 2}},
		"one":      {[]float64{.5}, [8]float64{null, null, null, null, null, null, null, 0.25}},
		"none":     {nil, [8]float64{null, null, null, null, null, null, null, null}},
	} {
		w := Window{Bands: [len(Bands)]Measures{measure(c.series)}}
		for i, metric := range Metrics()[:len(c.want)] {
			got, _ := metric.Read(&w)
			stattest.Near(t, name+" "+metric.Name, got, c.want[i])
		}
	}
}

func TestTreeEntropy(t *testing.T) {
	line := []float64{0, 1, 2, 4, 4}
	length := func(a, b int) float64 { return math.Abs(line[a] - line[b]) }
	entropy, edges := treeEntropy(len(line), func(point int, row []float32) []float32 {
		for other := range row {
			row[other] = -float32(length(point, other))
		}
		return row
	}, length)
	stattest.Near(t, "entropy", entropy, 1.039721)
	stattest.Near(t, "edges", float64(edges), 3)
}

func TestEveryMetricHasAValueAfterAYear(t *testing.T) {
	var days []calendar.Day
	var vectors []space.Vector
	for i := range 20 * 400 {
		v, _ := space.NewVector([]float32{1, float32(math.Sin(float64(i * i))), float32(math.Cos(float64(i)))})
		days, vectors = append(days, calendar.Day(i/20)), append(vectors, v)
	}
	tracer := NewTracer(space.Machine{}, days, calendar.Span{End: 400})
	for _, v := range vectors {
		if err := tracer.Add(v); err != nil {
			t.Fatal(err)
		}
	}
	traces, err := tracer.Finish()
	if err != nil || len(Metrics()) != 41 {
		t.Fatal(err, len(Metrics()))
	}
	day := traces["alpha"][398]
	for b, want := range []int{20, 11, 28, 12, 12} {
		if day.Bands[b].N != want {
			t.Errorf("%s has %d values, want %d", Bands[b], day.Bands[b].N, want)
		}
	}
	var distances []float64
	for i, v := range vectors[398*20:][:20] {
		for _, w := range vectors[398*20:][:i] {
			distances = append(distances, v.Distance(w))
		}
	}
	mean, _ := stat.Moments(distances)
	stattest.Near(t, "spread", day.Spread, mean)
	for granularity, windows := range traces {
		for _, metric := range Metrics() {
			if value, _ := metric.Read(&windows[len(windows)-1]); !value.Known() {
				t.Errorf("%s is null by %s", metric.Name, granularity)
			}
		}
	}
}
