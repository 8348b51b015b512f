package measure

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/importer"
)

// Sifter counts the sound records of one file, and says which of them to keep.
type Sifter struct {
	out *importer.Output
	now time.Time

	kept, future int
	firstFuture  string
	// inBed and asleep hold the dates on which a time in bed, and a sleep, ended.
	inBed, asleep map[string]bool
}

// NewSifter returns the sifter of one file.
func NewSifter(out *importer.Output) *Sifter {
	return &Sifter{out: out, now: time.Now(), inBed: map[string]bool{}, asleep: map[string]bool{}}
}

// clockSkew is how far a phone's clock may be ahead.
const clockSkew = time.Hour

// InFuture reports whether a time is on a day that has not yet begun in its zone.
func (f *Sifter) InFuture(t time.Time) bool {
	return t.After(f.now) && t.Format(time.DateOnly) > f.now.Add(clockSkew).In(t.Location()).Format(time.DateOnly)
}

// Keep counts a record, sets its UTC offset, and reports whether it gives a
// figure. Time in bed or awake has no metric.
func (f *Sifter) Keep(s *health.Sample) bool {
	if s.Metric == memory.WorkoutMinutes {
		f.out.Report.Workouts++
	} else {
		f.out.Report.HealthRecords++
	}
	sleep := health.GroupOf(s.Metric) == health.SleepGroup
	dated := s.Start
	if sleep {
		dated = s.End
	}
	_, s.UTCOffset = dated.Zone()
	switch {
	case f.InFuture(dated):
		f.future++
		f.firstFuture = cmp.Or(f.firstFuture, dated.Format(time.DateOnly))
		f.out.LeaveOut("records dated in the future")
		return false
	case s.Metric == "":
		// What ends in the evening is part of the next morning's night.
		f.inBed[s.End.Add(6*time.Hour).Format(time.DateOnly)] = true
		return false
	case sleep:
		f.asleep[s.End.Add(6*time.Hour).Format(time.DateOnly)] = true
	}
	f.kept++
	return true
}

// Explain adds notes on the records that gave no figure. Call it at the file's end.
func (f *Sifter) Explain() {
	if f.future > 0 {
		f.out.Note("", fmt.Sprintf("has %s dated in the future, such as %s, left out; check the device's clock",
			counted(f.future, "record"), f.firstFuture))
	}
	maps.DeleteFunc(f.inBed, func(date string, _ bool) bool { return f.asleep[date] })
	if len(f.inBed) > 0 {
		f.out.Note("", fmt.Sprintf("has %s with only time in bed, the last on %s; time in bed is not counted as sleep",
			counted(len(f.inBed), "night"), slices.Max(slices.Collect(maps.Keys(f.inBed)))))
	}
	if f.kept+f.future+len(f.inBed) == 0 && f.out.Report.HealthRecords > 0 {
		f.out.Note("", "holds none of the measurements that are kept: "+
			"sleep, steps, active energy, HRV, resting heart rate, workouts and mindful minutes")
	}
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
