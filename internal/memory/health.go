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
	_, parseErr := time.Parse(time.DateOnly, d.Date)
	err := cmp.Or(need(parseErr == nil, "the date must be YYYY-MM-DD"), need(len(d.Values) > 0, "the day has no measurement"))
	for metric, value := range d.Values {
		err = cmp.Or(err, checkMeasurement(metric, value))
	}
	return err
}

// HealthSample is one of the measurements that a day's figures were made from.
type HealthSample struct {
	Metric Metric    `json:"metric"`
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	// UTCOffset is that of the zone that it was taken in.
	UTCOffset int     `json:"utcOffsetSeconds"`
	Value     float64 `json:"value"`
	Source    string  `json:"source"`
	Total     bool    `json:"total"`
}

// Check implements [Record].
func (s *HealthSample) Check() error {
	return cmp.Or(checkMeasurement(s.Metric, s.Value), needTime("start", s.Start), needTime("end", s.End))
}

var metricName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

func checkMeasurement(metric Metric, value float64) error {
	return cmp.Or(need(metricName.MatchString(string(metric)), "a metric's name must be like sleep_min"),
		need(!math.IsNaN(value) && !math.IsInf(value, 0), "a measurement is not a number"))
}
