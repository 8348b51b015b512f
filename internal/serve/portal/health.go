package portal

import (
	"fmt"
	"math"
	"net/url"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

func withUnit(unit string) func(float64) string {
	return func(v float64) string { return number(int(math.Round(v))) + unit }
}

func hoursAndMinutes(v float64) string {
	minutes := int(math.Round(v))
	if minutes%60 == 0 {
		return fmt.Sprintf("%d h", minutes/60)
	}
	return fmt.Sprintf("%d h %02d min", minutes/60, minutes%60)
}

var healthMeasures = []measure{
	{Title: "Sleep", metric: memory.Sleep, Bars: true, unit: 60, format: hoursAndMinutes},
	{Title: "Heart rate variability", metric: memory.HRV, format: withUnit(" ms")},
	{Title: "Resting heart rate", metric: memory.RestingHR, format: withUnit(" bpm")},
	{Title: "Steps", metric: memory.Steps, Bars: true, format: withUnit("")},
}

type healthView struct {
	Query       url.Values
	Days        int
	First, Last time.Time
	// Earlier and Later are the last days of the periods beside this one, if there is data that way.
	Earlier, Later string
	Charts         []healthChart
	// Groups holds the key and the name of each kind of data that can be removed.
	Groups [][2]string
}

type healthChart struct {
	Chart chart
	Mean  string
	Trend health.Trend
}

func healthCharts(r *vault.Reader, q url.Values) (any, error) {
	v := healthView{Query: q, Days: queryInt(q, "days", 30, 7, 366)}
	oldest, newest, measured := r.HealthSpan()
	if measured == 0 {
		return v, nil
	}
	for _, group := range health.Groups {
		v.Groups = append(v.Groups, [2]string{string(group), healthName(string(group))})
	}
	to := newest // exports are often weeks old
	if q.Get("to") != "" {
		to = q.Get("to")
	}
	m, err := memory.ParseMoment("the last day", to, r.Now)
	if err != nil {
		return nil, err
	}
	v.First, v.Last = memory.AddDays(m.Start, 1-v.Days), m.Start
	if date(v.First) > oldest {
		v.Earlier = date(memory.AddDays(v.First, -1))
	}
	if date(v.Last) < newest {
		v.Later = min(newest, date(memory.AddDays(v.Last, v.Days)))
	}
	days := r.HealthDays(date(v.First), date(v.Last))
	for _, m := range healthMeasures {
		values := map[string]float64{}
		for _, day := range days {
			if value, ok := day.Values[m.metric]; ok {
				values[day.Date] = value
			}
		}
		summary := health.Summarise(days, m.metric)
		v.Charts = append(v.Charts, healthChart{
			plot(m, v.First, v.Days, values), m.format(summary.Mean), summary.Trend,
		})
	}
	return v, nil
}
