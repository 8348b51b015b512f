package movement

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
	"mycelium/internal/mindscape/stat/stattest"
)

const monday = calendar.Day(19723) // 2024-01-01

func TestDistance(t *testing.T) {
	stattest.Near(t, "opposite", distance([]float64{1, 0}, []float64{0, 1}), math.Pi)
	stattest.Near(t, "half", distance([]float64{.5, .5}, []float64{1, 0}), math.Pi/2)
	stattest.Near(t, "swapped", distance([]float64{.25, .75}, []float64{.75, .25}), 1.047198)
}

func TestSmoothingAndEntropy(t *testing.T) {
	shares := activation([]int{10, 5, 0})
	for i, want := range []float64{0.666001, 0.333333, 0.000665} {
		stattest.Near(t, "share", shares[i], want)
	}
	stattest.Near(t, "entropy", stat.Entropy(shares), 0.641776)
	stattest.Near(t, "entropy", stat.Entropy([]float64{.5, .25, .25}), 1.039721)
	stattest.Near(t, "evenness", stat.Evenness([]float64{.5, .25, .25}), 0.946395)
}

// traced returns the windows of weeks with these counts, one message a visit.
func traced(t *testing.T, weeks ...[]int) map[calendar.Stepping][]Window {
	level, log := Level{Name: "test"}, Log{}
	for cluster := range weeks[0] {
		level.IDs, level.Places = append(level.IDs, cluster+1), append(level.Places, cluster)
	}
	for week, counts := range weeks {
		for cluster, n := range counts {
			visit := Visit{Day: monday + calendar.Day(7*week)}
			visit.Add(cluster)
			log.Visits = append(log.Visits, slices.Repeat([]Visit{visit}, n)...)
		}
	}
	traces, err := Trace(log, level, calendar.Span{Start: monday, End: monday + calendar.Day(7*len(weeks))},
		func() error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return traces
}

func TestStep(t *testing.T) {
	week := traced(t, []int{10, 5, 0}, []int{5, 5, 10})[calendar.WeeklyStep][1]
	stattest.Near(t, "step", week.Step, 1.547978)
	stattest.Near(t, "velocity", week.Velocity, 0.221140)
	for i, want := range []Mover{{3, 0.814307}, {1, -0.175225}, {2, -0.010467}} {
		if stattest.Near(t, "share", week.Movers[i].Share, want.Share); week.Movers[i].ID != want.ID {
			t.Errorf("movers are %v", week.Movers)
		}
	}
}

func TestAThinWindowIsNullAndSteppedOver(t *testing.T) {
	traces := traced(t, []int{10, 5, 0}, []int{0, 14, 0}, []int{5, 5, 10})
	weeks := traces[calendar.WeeklyStep]
	if thin := weeks[1]; thin.Messages != 14 || thin.Entropy.Known() || thin.Step.Known() || thin.Phase != "" {
		t.Errorf("%+v", thin)
	}
	stattest.Near(t, "velocity", weeks[2].Velocity, 1.547978/14)
	if overlapping := traces[calendar.WeeklyRolling][9]; !overlapping.Step.Known() || overlapping.Z.Known() {
		t.Errorf("%+v", overlapping)
	}
}

func TestExplorationRatio(t *testing.T) {
	for _, c := range []struct {
		shares                      []float64
		length, displacement, ratio float64
	}{
		{[]float64{0, .25, .5, .75}, 2.094395, 2.094395, 1},
		{[]float64{0, .5, 1, .5}, 4.712389, 1.570796, 1.0 / 3},
		{[]float64{.25, .75, .25, .75, .25, .75}, 5.235988, 1.047198, 0.2},
		{[]float64{.3, .3}, 0, 0, math.NaN()},
	} {
		var walk path
		for _, a := range c.shares {
			walk.advance([]float64{a, 1 - a})
		}
		stattest.Near(t, "length", walk.length, c.length)
		stattest.Near(t, "displacement", walk.displacement(), c.displacement)
		stattest.Near(t, "ratio", walk.ratio(), c.ratio)
	}
}

func TestExcess(t *testing.T) {
	beyond, within := contrastOf(1, 0.4, 0.1), contrastOf(0.7, 0.4, 0.1)
	stattest.Near(t, "z", beyond.z, 6)
	stattest.Near(t, "excess", beyond.excess, 0.916515)
	stattest.Near(t, "z", within.z, 3)
	stattest.Near(t, "excess", within.excess, 0)
	stattest.Near(t, "z with no deviation", contrastOf(1, 0.4, 0).z, math.NaN())
}

func TestPhaseThresholds(t *testing.T) {
	for pair, want := range map[[2]float64]Phase{{0, 0}: Stable, {.2, 1}: Cycling, {.3, 1}: Exploring,
		{.69, 1}: Exploring, {.7, 1}: Transforming} {
		if got, _ := phaseOf(pair[0], pair[1]); got != want {
			t.Errorf("%v is %s, want %s", pair, got, want)
		}
	}
}

func TestAPhaseNeedsFourWeeksAndIsTentativeUntilTwelve(t *testing.T) {
	for i, week := range traced(t, slices.Repeat([][]int{{20, 10}}, 12)...)[calendar.WeeklyStep] {
		if (week.Phase == Stable) != (i >= 3) || week.Tentative != (i >= 3 && i < 11) {
			t.Errorf("week %d: %+v", i+1, week.Verdict)
		}
	}
}

func TestUnchangingInterestsAreStable(t *testing.T) {
	const trials = 60
	random, stable := rand.New(rand.NewPCG(1, 0)), 0
	for range trials {
		weeks := make([][]int, FullWeeks)
		for i := range weeks {
			weeks[i] = make([]int, 8)
			for range 60 {
				weeks[i][min(random.IntN(8), random.IntN(8))]++
			}
		}
		if traced(t, weeks...)[calendar.WeeklyStep][FullWeeks-1].Phase == Stable {
			stable++
		}
	}
	if stable < trials-2 {
		t.Errorf("%d of %d are stable", stable, trials)
	}
}

func TestMilestones(t *testing.T) {
	weeks := make([]Window, 14)
	for i := range weeks {
		start := monday + calendar.Day(7*i)
		weeks[i] = Empty(calendar.Span{Start: start, End: start + 7})
		weeks[i].Phase, weeks[i].Velocity, weeks[i].Z = Stable, stat.Value(0.05+0.01*float64(i%2)), 5
	}
	weeks[2].Velocity = 0.08 // before there is a baseline
	weeks[8].Velocity, weeks[9].Velocity = 0.2, 0.9
	weeks[13].Velocity, weeks[13].Z = 3, 1
	weeks[10].Phase, weeks[11].Phase, weeks[12].Phase = Cycling, Cycling, Cycling
	type raised struct {
		rule Rule
		week int
	}
	list := func(milestones []Milestone) (found []raised) {
		for _, m := range milestones {
			found = append(found, raised{m.Rule, int(m.Week.Start-monday) / 7})
		}
		return found
	}
	if got := list(Milestones(weeks)); !slices.Equal(got,
		[]raised{{VelocityOutlier, 8}, {PhaseShift, 10}, {SustainedCycling, 11}, {PhaseShift, 13}}) {
		t.Errorf("raised %v", got)
	}
	if got := list(Alerts(weeks, weeks[13].End)); !slices.Equal(got,
		[]raised{{PhaseShift, 13}, {SustainedCycling, 11}}) {
		t.Errorf("active: %v", got)
	}
	if got := Alerts(weeks, weeks[13].End+ActiveDays); len(got) > 0 {
		t.Errorf("still active: %v", got)
	}
}
