package memory

import (
	"cmp"
	"math"
	"regexp"
	"time"
)

// HealthDay holds one day's measurements, dated in the zone they were taken
// in. A metric that was not measured is absent, never zero.
type HealthDay struct {
	Date   string // YYYY-MM-DD
	Values map[Metric]float64
	// Partial is set if the day was not over when it was measured. MayBePartial
	// is set on the last day of the data, if nothing shows that it was over.
	Partial, MayBePartial bool
}

// Metric names a daily health measurement.
type Metric string

// The health metrics. Durations are in minutes.
const (
	Sleep          Metric = "sleep_min"
	SleepDeep      Metric = "sleep_deep_min"
	SleepREM       Metric = "sleep_rem_min"
	SleepCore      Metric = "sleep_core_min"
	HRV            Metric = "hrv_ms"
	RestingHR      Metric = "resting_hr_bpm"
	Steps          Metric = "steps"
	ActiveEnergy   Metric = "active_energy_kcal"
	Workouts       Metric = "workouts"
	WorkoutMinutes Metric = "workout_min"
	MindfulMinutes Metric = "mindful_min"
	// These two are times of day, in minutes after midnight.
	Bedtime Metric = "bedtime_min"
	Waking  Metric = "waking_min"
	// WorkoutsOf starts the name of the count of one type, as in workouts_of_yoga.
	WorkoutsOf Metric = "workouts_of_"
)

// Check implements [Record].
func (d *HealthDay) Check() error {
	err := cmp.Or(needDate("the date", d.Date), need(len(d.Values) > 0, "the day has no measurement"))
	for metric, value := range d.Values {
		err = cmp.Or(err, checkMeasurement(metric, value))
	}
	return err
}

// HealthSample is one measurement, in its metric's unit. A workout is a sample of
// [WorkoutMinutes], and sleep of no known stage is one of [Sleep].
type HealthSample struct {
	Metric Metric    `json:"metric"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	// UTCOffset is that of the zone that it was taken in, which decides its day.
	UTCOffset int     `json:"utcOffsetSeconds"`
	Value     float64 `json:"value"`
	// Source names the device or app, or several with "|" between them.
	Source string `json:"source"`
	// Total marks a figure for a whole day or night, which finer samples repeat.
	Total bool `json:"total"`

	// Import brought it, and Client, if set, posted it. The vault sets these and the next two.
	Client string `json:"client,omitzero"`
	Import string `json:"import,omitzero"`
	// Arrival orders samples, in Unix milliseconds. It is 0 for those of format 1.
	Arrival int64 `json:"arrival,omitzero"`
	// Deleted says that an import no longer had the sample that an earlier one brought.
	Deleted bool `json:"deleted,omitzero"`
}

// Check implements [Record].
func (s *HealthSample) Check() error {
	return cmp.Or(checkMeasurement(s.Metric, s.Value), needTime("start", s.Start), needTime("end", s.End))
}

// HealthExport describes a file that holds a phone's whole health history, such
// as Apple Health's. Only its daily figures are kept, as [HealthFigure].
type HealthExport struct {
	// Arrival identifies it, and says when it was imported, in Unix milliseconds.
	Arrival int64  `json:"arrival"`
	Import  string `json:"import,omitzero"`
	Format  string `json:"format"`
	// Made is when the file was exported, or zero if it does not say.
	Made time.Time `json:"made,omitzero"`
	// First and Last are the first and last days that it has a record of.
	First string `json:"first"`
	Last  string `json:"last"`
	// PartialFrom is the first day that it may hold only part of. It is empty if the file was damaged.
	PartialFrom string `json:"partialFrom,omitzero"`
	// Devices holds a fingerprint of each source's name. Exports that share one are of the same history.
	Devices []string `json:"devices"`
	// Unread lists the metrics of which some record could not be read.
	Unread []Metric `json:"unread,omitzero"`
}

// Check implements [Record].
func (e *HealthExport) Check() error {
	return cmp.Or(need(e.Arrival > 0, "arrival must be above 0"), needDate("first", e.First), needDate("last", e.Last))
}

// HealthFigure is what one export says of one metric on one day.
type HealthFigure struct {
	// Export is the Arrival of its [HealthExport], or 0 if its origin is not known.
	Export int64   `json:"export"`
	Date   string  `json:"date"`
	Metric Metric  `json:"metric"`
	Value  float64 `json:"value"`
	// BySource holds what each device or app measured by itself.
	BySource map[string]float64 `json:"bySource,omitempty"`
}

// Check implements [Record].
func (f *HealthFigure) Check() error {
	return cmp.Or(needDate("date", f.Date), checkMeasurement(f.Metric, f.Value))
}

func needDate(name, date string) error {
	_, err := time.Parse(time.DateOnly, date)
	return need(err == nil, name+" must be YYYY-MM-DD")
}

var metricName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

func checkMeasurement(metric Metric, value float64) error {
	return cmp.Or(need(metricName.MatchString(string(metric)), "a metric's name must be like sleep_min"),
		need(!math.IsNaN(value) && !math.IsInf(value, 0), "a measurement is not a number"))
}
