package portal

import (
	"reflect"
	"testing"
	"time"
)

func TestPlotLeavesGaps(t *testing.T) {
	first := time.Date(2024, 2, 27, 0, 0, 0, 0, time.UTC)
	values := map[string]float64{"2024-02-27": 50, "2024-02-28": 60, "2024-03-01": 55}
	for _, c := range []struct {
		bars   bool
		path   string
		levels []string
	}{
		{false, "M0.50 100.00h0L1.50 0.00M3.50 50.00h0", []string{"60", "55", "50"}},
		{true, "M0.14 16.67h.72V100.00h-.72zM1.14 0.00h.72V100.00h-.72zM3.14 8.33h.72V100.00h-.72z",
			[]string{"60", "30", "0"}},
	} {
		got := plot(measure{Bars: c.bars, format: withUnit("")}, first, 5, values)
		if got.Path != c.path || !reflect.DeepEqual(got.Levels, c.levels) {
			t.Errorf("bars %v: got %s on %v", c.bars, got.Path, got.Levels)
		}
	}
}

func TestDifferencesKeepTextThatLooksLikeADiff(t *testing.T) {
	got := differences("@@ a\n--- b\n\nend", "@@ a\n+++ b\n\nend")
	want := []diffLine{{"kept", "@@ a"}, {"removed", "--- b"}, {"added", "+++ b"}, {"kept", ""}, {"kept", "end"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
