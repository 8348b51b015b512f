package imports

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/test/harness"
)

// appleSteps returns an export with one count a day, ending today.
func appleSteps(counts ...int) string {
	xml := "<HealthData>\n"
	for i, count := range counts {
		xml += fmt.Sprintf(`<Record type="HKQuantityTypeIdentifierStepCount" sourceName="Watch" unit="count" `+
			`startDate="%[1]s 10:00:00 +0000" endDate="%[1]s 11:00:00 +0000" value="%d"/>`+"\n",
			daysAgo(len(counts)-1-i), count)
	}
	return xml + "</HealthData>"
}

var today = time.Now().UTC()

func daysAgo(n int) string { return today.AddDate(0, 0, -n).Format(time.DateOnly) }

func TestHealthShowsAveragesTrendsAndAnomalies(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	file := write(home, "export.xml", appleSteps(5000, 5000, 5000, 5000, 5000, 5000, 5000, 5000, 25000, 5000))
	equal(t, "dry run", imported(home, "--dry-run", file).HealthDays, memory.Tally{New: 10})
	equal(t, "first", imported(home, file, write(home, "copy.xml", appleSteps(5000))).HealthDays, memory.Tally{New: 10})
	client := home.Stdio()
	has(t, client.Call("getHealthData", args{"days": 30}),
		"steps: average 7222 over 9 days; rising (+80%); anomaly on "+daysAgo(1)+" (25000)",
		"not counted, as the day may not be over: 5000 so far on "+daysAgo(0), daysAgo(0)+": steps 5000")
	has(t, client.Call("getContext", args{"include": []string{"health"}}), "steps: average ", "rising")

	// An export's last day is partial, so it lowers nothing; an earlier day is corrected.
	equal(t, "later", imported(home, write(home, "export.xml", appleSteps(6000, 10))).HealthDays,
		memory.Tally{Updated: 1, Duplicate: 1})
	has(t, client.Call("getHealthData", nil), daysAgo(1)+": steps 6000", daysAgo(0)+": steps 5000")
}

func TestOverlappingPostsReplaceTheirPoints(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	client := home.Stdio()
	post := func(metric, units string, points ...string) string {
		imported(home, write(home, "post.json",
			fmt.Sprintf(`{"data":{"metrics":[{"name":%q,"units":%q,"data":[%s]}]}}`, metric, units,
				strings.Join(points, ","))))
		return client.Call("getHealthData", args{"from": "2025-03-01", "to": "2025-03-09"})
	}
	steps := func(clock string, n int) string {
		return fmt.Sprintf(`{"date":"2025-03-01 %s:00 -0800","qty":%d}`, clock, n)
	}
	has(t, post("step_count", "count", steps("08:00", 100), steps("21:00", 250)), "2025-03-01: steps 350")
	has(t, post("step_count", "count", steps("21:00", 200), steps("22:00", 5)), "2025-03-01: steps 305")
	has(t, post("step_count", "count", steps("00:00", 400)), "2025-03-01: steps 400") // the day's total

	sleep := func(from, to string) string {
		return fmt.Sprintf(`{"startDate":"2025-03-%s:00 -0800","endDate":"2025-03-%s:00 -0800","value":"Asleep"}`,
			from, to)
	}
	has(t, post("sleep_analysis", "hr", sleep("04 22:00", "04 23:30")), "2025-03-04: sleep 1h30m")
	reply := post("sleep_analysis", "hr", sleep("05 00:00", "05 06:00"))
	if has(t, reply, "2025-03-05: sleep 7h30m"); strings.Contains(reply, "2025-03-04:") {
		t.Errorf("the evening is counted twice:\n%s", reply)
	}
}
