package calendar

import (
	"testing"
	"time"
)

func TestDaysFollowTheZone(t *testing.T) {
	late := time.Date(2024, 1, 7, 23, 30, 0, 0, time.UTC) // a Sunday
	east := late.In(time.FixedZone("", 3600))
	if a, b := DayOf(late).Monday().String(), DayOf(east).Monday().String(); a != "2024-01-01" || b != "2024-01-08" {
		t.Error(a, b)
	}
	if got := Day(-5).Monday().String(); got != "1969-12-22" {
		t.Error(got)
	}
}

func TestWindowsAreComplete(t *testing.T) {
	first := DayOf(time.Date(2024, 1, 3, 0, 0, 0, 0, time.UTC)) // a Wednesday
	history := History(first, first+40, first+41)
	for stepping, want := range map[Stepping][2]string{
		Daily: {"2024-01-03", "2024-02-12"}, WeeklyRolling: {"2024-01-09", "2024-02-12"},
		WeeklyStep: {"2024-01-07", "2024-02-11"}, Monthly: {"2024-02-04", "2024-02-11"},
	} {
		windows := stepping.Windows(history)
		if got := [2]string{windows[0].Last().String(), windows[len(windows)-1].Last().String()}; got != want {
			t.Errorf("%s windows end from %v, want %v", stepping, got, want)
		}
	}
	if long := History(0, first, first); long.End-long.Start != longestHistory {
		t.Error(long)
	}
}
