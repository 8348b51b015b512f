package health

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
)

const offset = -8 * 3600

var midnight = time.Date(2025, 3, 1, 0, 0, 0, 0, time.FixedZone("", offset))

func minute(n int) time.Time { return midnight.Add(time.Duration(n) * time.Minute) }

// walks returns, in random order, three days of steps from three devices.
func walks(random *rand.Rand) (samples []Sample) {
	for _, source := range []string{"Watch", "iPhone", "App"} {
		for at := random.IntN(60); at < 3*24*60; at += random.IntN(90) {
			length := 1 + random.IntN(90)
			samples = append(samples, Sample{Metric: memory.Steps, Start: minute(at), End: minute(at + length),
				Value: float64(length * random.IntN(100)), Source: source, UTCOffset: offset})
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
						want.set(Date(&s), memory.Steps,
							want[Date(&s)][memory.Steps]+math.Round(s.Value/s.End.Sub(s.Start).Minutes()))
					}
				}
			}
		}
		for _, s := range samples {
			c.Add(s)
		}
		if diff := cmp.Diff(want, c.Days()); diff != "" {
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
			samples = append(samples, Sample{Metric: metric, Start: minute(at), End: minute(at + 30),
				Value: float64(1 + random.IntN(30)), UTCOffset: offset})
		}
		records, got := NewRecords(), Table{}
		for sent := 0; sent < len(samples); {
			from, to := max(0, sent-random.IntN(5)), min(len(samples), sent+1+random.IntN(9))
			got = records.Update(got, "", "9999", func(r *Records) {
				d := NewDelivery(samples[from:to])
				d.Client, d.Import, d.OnlyChanges = "phone", fmt.Sprint(sent/30), seed%2 == 0
				r.Deliver(d, samples[from:to], minute(0), minute(1e6))
			})
			sent = to
		}
		if diff := cmp.Diff(DaysOf(nil, samples), got); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestOverlappingSourcesAreCountedOnce(t *testing.T) {
	steps := func(source string, from, to int, value float64) Sample {
		return Sample{Metric: memory.Steps, Start: minute(from), End: minute(to), Value: value, Source: source,
			UTCOffset: offset}
	}
	at := func(source string, when int, value float64) Sample { return steps(source, when, when, value) }
	for name, c := range map[string]struct {
		want    float64
		samples []Sample
	}{
		"offset points": {1900, []Sample{at("iPhone", 478, 800), at("Watch", 480, 900), at("iPhone", 492, 990),
			at("Watch", 505, 1000)}},
		"the watch was off": {1400, []Sample{at("Watch", 480, 900), at("iPhone", 481, 880), at("iPhone", 540, 500)}},
		"merged minutes": {60, []Sample{at("Watch|iPhone", 480, 10), at("iPhone", 481, 20), at("Watch", 482, 30),
			at("iPhone", 482, 5)}},
		"an app's whole day":  {8000, []Sample{steps("App", 0, 1440, 8000), steps("Watch", 600, 660, 7800)}},
		"a smaller whole day": {7800, []Sample{steps("Watch", 0, 1439, 500), steps("App", 600, 660, 7800)}},
		"its own whole day":   {900, []Sample{steps("App", 0, 1439, 900), steps("App", 600, 660, 900)}},
		"two whole days":      {9000, []Sample{steps("A", 0, 1440, 8000), steps("B", 0, 1439, 9000)}},
		"a morning and a walk": {3500, []Sample{
			steps("App", 0, 720, 3000), steps("Watch", 600, 630, 2900), steps("Watch", 900, 930, 500),
		}},
	} {
		if got := DaysOf(nil, c.samples)["2025-03-01"][memory.Steps]; got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
