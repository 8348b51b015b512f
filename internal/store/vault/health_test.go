package vault

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

// healthAt returns a sample at an hour counted from 25 February 2025, so that a week crosses a month's end.
func healthAt(metric memory.Metric, source string, hour int, value float64) health.Sample {
	at := time.Date(2025, 2, 25, hour, 0, 0, 0, time.UTC)
	s := health.Sample{Metric: metric, Start: at, End: at, Value: value, Source: source}
	if metric == memory.Sleep {
		s.End = at.Add(time.Duration(value) * time.Minute)
	}
	return s
}

// healthFile is a post or file of samples, or an export if it has the hour at which it was made.
type healthFile struct {
	via     memory.Via
	client  string
	made    int
	samples []health.Sample
}

func (f healthFile) store(t *testing.T, v *Vault) (id string) {
	t.Helper()
	run := &ImportRun{Import: memory.Import{Via: memory.ViaCommand, Client: f.client}}
	if f.via != "" {
		run.Via = f.via
	}
	ok(t, v.WriteImport(t.Context(), memory.Owner, run, func(w *Writer) (memory.Counts, error) {
		if f.made == 0 {
			w.StoreHealthSamples(f.samples, f.client)
			return nil, nil
		}
		var c health.Collector
		for _, s := range f.samples {
			c.Add(s)
		}
		made := healthAt("", "", f.made, 0).Start
		w.StoreHealthExport(c.Export(memory.HealthExport{
			Format: "apple-health", Made: made, PartialFrom: made.Format(time.DateOnly),
		}))
		return nil, nil
	}))
	return run.ID
}

func healthTable(t *testing.T, v *Vault) health.Table {
	t.Helper()
	table := health.Table{}
	ok(t, v.Read(t.Context(), memory.Owner, func(r *Reader) error {
		for _, day := range r.HealthDays("", "9999") {
			table[day.Date] = day.Values
		}
		return nil
	}))
	return table
}

func wantHealth(t *testing.T, v *Vault, when string, want health.Table) {
	t.Helper()
	if diff := cmp.Diff(want, healthTable(t, v)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", when, diff)
	}
}

func undoHealthImport(t *testing.T, v *Vault, id string) {
	t.Helper()
	_, err := v.Undo(t.Context(), memory.Owner, id)
	ok(t, err)
}

func TestUndoingHealthImportsRestoresEachEarlierState(t *testing.T) {
	v, random := open(t, newPath(t)), rand.New(rand.NewPCG(1, 2))
	write(t, v, func(w *Writer) {
		w.SaveHealthDay(memory.HealthDay{
			Date: "2025-02-28", Values: map[memory.Metric]float64{memory.Steps: 77, memory.HRV: 9},
		})
	})
	for round := range 12 {
		var ids []string
		var states []health.Table
		for range 5 {
			f := healthFile{client: []string{"", "", "a", "b"}[random.IntN(4)]}
			if f.client == "" && random.IntN(2) == 0 {
				f.made = 200 + random.IntN(50)
			}
			for hour := random.IntN(80); hour < 200; hour += 1 + random.IntN(8) {
				f.samples = append(f.samples,
					healthAt([]memory.Metric{memory.Steps, memory.HRV, memory.Sleep}[random.IntN(3)],
						[]string{"Watch", "iPhone"}[random.IntN(2)], hour, float64(1+random.IntN(100))))
			}
			states = append(states, healthTable(t, v))
			ids = append(ids, f.store(t, v))
		}
		for i, id := range slices.Backward(ids) {
			if round%2 == 1 { // in any order, undoing all leaves nothing of them
				undoHealthImport(t, v, ids[(i+round)%len(ids)])
				continue
			}
			undoHealthImport(t, v, id)
			wantHealth(t, v, "after an undo", states[i])
		}
		wantHealth(t, v, "after all were undone", states[0])
	}
	write(t, v, func(w *Writer) {
		if n := w.int("SELECT (SELECT count(*) FROM health_samples) + (SELECT count(*) FROM health_figures)"); n != 0 {
			t.Errorf("%d records are left", n)
		}
	})
}

func TestAClientChangesOnlyItsOwnHealthFigures(t *testing.T) {
	v := open(t, newPath(t))
	steps := func(hour int, n float64) health.Sample { return healthAt(memory.Steps, "Watch", hour, n) }
	post := func(client string, samples ...health.Sample) string {
		return healthFile{via: memory.ViaIngest, client: client, samples: samples}.store(t, v)
	}
	healthFile{made: 36, samples: []health.Sample{steps(9, 1000), steps(33, 500)}}.store(t, v)
	healthFile{samples: []health.Sample{steps(57, 3000)}}.store(t, v)
	post("b", steps(105, 5))
	first := post("a", steps(40, 200), steps(81, 4000))
	post("b", steps(9, 1), steps(10, 99999), steps(40, 9), steps(57, 99999), steps(81, 1), steps(82, 7))
	post("a", steps(81, 4100))
	want := health.Table{
		"2025-02-25": {memory.Steps: 1000}, "2025-02-26": {memory.Steps: 700}, // a completes the export's own day
		"2025-02-27": {memory.Steps: 3000}, "2025-02-28": {memory.Steps: 4100}, "2025-03-01": {memory.Steps: 5},
	}
	wantHealth(t, v, "after the posts", want)

	undoHealthImport(t, v, first)
	post("a", steps(81, 4100))
	want["2025-02-26"][memory.Steps], want["2025-02-28"][memory.Steps] = 509, 8
	wantHealth(t, v, "after an undo and the same post", want)
}

func TestForgottenHealthIsGoneForGood(t *testing.T) {
	v := open(t, newPath(t))
	samples := []health.Sample{
		healthAt(memory.Steps, "Watch", 9, 1000), healthAt(memory.Steps, "Zzyzx Tracker", 15, 40),
		healthAt(memory.Sleep, "Watch", 22, 60), healthAt(memory.Sleep, "Watch", 25, 300),
		healthAt(memory.HRV, "Watch", 30, 50),
	}
	files := []healthFile{{made: 90, samples: samples}, {samples: samples}, {client: "a", samples: samples}}
	var ids []string
	for _, f := range files {
		ids = append(ids, f.store(t, v))
	}
	if _, _, err := v.ForgetHealth(t.Context(), memory.Assistant,
		HealthFilter{}); memory.CodeOf(err) != memory.Forbidden {
		t.Fatalf("an assistant got %v", err)
	}
	if traces(t, v, "racker") == 0 {
		t.Fatal("the source's name was never stored")
	}
	for _, filter := range []HealthFilter{{Source: "zzyzx  tracker"}, {Group: health.SleepGroup, First: "2025-02-26"}} {
		selection, scrubbed, err := v.ForgetHealth(t.Context(), memory.Owner, filter)
		if ok(t, err); !scrubbed || selection.Days != 1 {
			t.Fatalf("got %+v, scrubbed: %v", selection, scrubbed)
		}
	}
	want := health.Table{"2025-02-25": {memory.Steps: 1000}, "2025-02-26": {memory.HRV: 50}}
	wantHealth(t, v, "after forgetting", want)
	undoHealthImport(t, v, ids[0])
	wantHealth(t, v, "after an undo", want)
	for _, f := range files {
		f.samples = append(samples[:len(samples):len(samples)], healthAt(memory.Sleep, "Watch", 49, 100))
		f.store(t, v)
	}
	want["2025-02-27"] = map[memory.Metric]float64{memory.Sleep: 100}
	wantHealth(t, v, "after importing again", want)
	if n := traces(t, v, "racker"); n > 0 {
		t.Errorf("%d pages name the forgotten source", n)
	}
}
