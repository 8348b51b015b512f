package v1

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
)

var healthColumns = []struct {
	column string
	metric memory.Metric
}{
	{"sleep_duration_min", memory.Sleep}, {"sleep_deep_min", memory.SleepDeep},
	{"sleep_rem_min", memory.SleepREM}, {"sleep_core_min", memory.SleepCore},
	{"hrv_avg", memory.HRV}, {"resting_hr", memory.RestingHR}, {"steps", memory.Steps},
	{"active_energy_kcal", memory.ActiveEnergy},
	{"workout_count", memory.Workouts}, {"workout_minutes", memory.WorkoutMinutes},
	{"mindful_minutes", memory.MindfulMinutes},
	{"sleep_start", memory.Bedtime}, {"sleep_end", memory.Waking},
}

func (r *reader) health() error {
	return r.each("health_daily", func(row *row) error {
		if row.flag("forgotten_at") {
			return nil
		}
		date := row.name("date")
		day := memory.HealthDay{Date: date[:min(len(date), len(time.DateOnly))], Values: map[memory.Metric]float64{}}
		for _, c := range healthColumns {
			text := row.word(c.column)
			if isNone(text) {
				continue
			}
			parse, form := parseNumber, "a number"
			if c.metric == memory.Bedtime || c.metric == memory.Waking {
				parse, form = r.parseClock, "a time"
			}
			if value, err := parse(text); err == nil {
				day.Values[c.metric] = value
			} else {
				r.sink.Skip(row.place(), "has a "+c.column+" that is not "+form)
			}
		}
		for _, name := range workoutTypes(row.text("workout_types")) {
			day.Values[memory.WorkoutsOf+memory.Metric(name)]++
		}
		return row.put(&day)
	})
}

// isNone knows how JavaScript spells no value.
func isNone(word string) bool {
	return word == "" || word == "null" || word == "undefined" || word == "nan"
}

func parseNumber(text string) (float64, error) { return strconv.ParseFloat(text, 64) }

// parseClock returns minutes after midnight: by the time's own offset, or in the
// vault's zone if it is written in UTC.
func (r *reader) parseClock(text string) (float64, error) {
	text = strings.ToUpper(text)
	for _, layout := range []string{"15:04", time.TimeOnly, "2006-01-02T15:04:05-07:00", "2006-01-02 15:04:05 -0700"} {
		if t, err := time.Parse(layout, text); err == nil {
			return float64(60*t.Hour() + t.Minute()), nil
		}
	}
	m, err := parseMoment(text, r.Zone)
	return float64(60*m.Start.Hour() + m.Start.Minute()), err
}

var (
	wordStart = regexp.MustCompile(`([a-z])([A-Z])`)
	nameWord  = regexp.MustCompile(`[a-z0-9]+`)
)

const maxWorkoutType = 48 // leaves room in a metric's name

// workoutTypes turns a list, in JSON or with commas, into names such as strength_training.
func workoutTypes(list string) (names []string) {
	for item := range strings.SplitSeq(strings.ReplaceAll(list, "HKWorkoutActivityType", ""), ",") {
		words := nameWord.FindAllString(strings.ToLower(wordStart.ReplaceAllString(item, "$1 $2")), -1)
		if name := strings.Join(words, "_"); !isNone(name) {
			names = append(names, name[:min(len(name), maxWorkoutType)])
		}
	}
	return names
}
