package health

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
)

var midnight = time.Date(2025, 3, 1, 0, 0, 0, 0, time.FixedZone("", -8*3600))

func minute(n int) time.Time { return midnight.Add(time.Duration(n) * time.Minute) }

// walks returns, in random order, three days of steps from three devices.
func walks(random *rand.Rand) (samples []Sample) {
	for _, source := range []string{"Watch", "iPhone", "App"} {
		for at := random.IntN(60); at < 3*24*60; at += random.IntN(90) {
			length := 1 + random.IntN(90)
			samples = append(samples, Sample{Metric: memory.Steps, Start: minute(at), End: minute(at + length), Value: float64(length * random.IntN(100)), Source: source})
			at += length
		}
	}
	random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	return samples
}

func TestStepsMatchAMinuteByMinuteCount(t *testing.T) {
	for seed := range uint64(50) {
		samples := walks(rand.New(rand.NewPCG(seed, 0)))
		want, taken := Table{}, map[int64]bool{}
		var c Collector
		for _, source := range []string{"Watch", "iPhone", "App"} {
			for _, s := range samples {
				for at := s.Start; s.Source == source && at.Before(s.End); at = at.Add(time.Minute) {
					if !taken[at.Unix()] {
						taken[at.Unix()] = true
						want.day(s.Date())[memory.Steps] += math.Round(s.Value / s.End.Sub(s.Start).Minutes())
					}
				}
			}
		}
		for _, s := range samples {
			c.Add(s)
		}
		if diff := cmp.Diff(want, NewTable(c.Days())); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestOverlappingPostsEndAsOnePostWould(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 1))
		var samples []Sample
		for at := 0; at < 5*24*60; at += 30 + random.IntN(120) {
			metric := []memory.Metric{memory.Steps, memory.HRV, memory.SleepCore, memory.SleepDeep}[random.IntN(4)]
			samples = append(samples, Sample{Metric: metric, Start: minute(at), End: minute(at + 30), Value: float64(1 + random.IntN(30))})
		}
		got := Table{}
		for sent := 0; sent < len(samples); {
			from, to := max(0, sent-random.IntN(5)), min(len(samples), sent+1+random.IntN(9))
			got.Resample(samples[:sent], samples[from:to])
			sent = to
		}
		if diff := cmp.Diff(tableOf(samples), got); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestPostDoesNotLowerAnExport(t *testing.T) {
	table := Table{"2025-03-01": {memory.Steps: 6000, memory.HRV: 50}}
	table.Resample(nil, []Sample{{Metric: memory.Steps, Start: minute(600), End: minute(600), Value: 40}, {Metric: memory.HRV, Start: minute(600), End: minute(600), Value: 45}})
	if diff := cmp.Diff(Table{"2025-03-01": {memory.Steps: 6000, memory.HRV: 45}}, table); diff != "" {
		t.Error(diff)
	}
}
