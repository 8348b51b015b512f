package imports

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/harness"
)

// appleExport returns an export made on a day of March 2025, with records such as "01 Watch 500": a day,
// a source and its steps.
func appleExport(made int, records ...string) string {
	xml := fmt.Sprintf("<HealthData>\n<ExportDate value=\"2025-03-%02d 12:00:00 +0000\"/>\n", made)
	for _, record := range records {
		f := strings.Fields(record)
		xml += fmt.Sprintf(`<Record type="HKQuantityTypeIdentifierStepCount" sourceName="%s" unit="count" `+
			`startDate="2025-03-%[2]s 10:00:00 +0000" endDate="2025-03-%[2]s 11:00:00 +0000" value="%s"/>`+"\n",
			f[1], f[0], f[2])
	}
	return xml + "</HealthData>"
}

// stepsByDay returns the rows of an export's health.csv, without their year and month.
func stepsByDay(home *harness.Home) string {
	dir := filepath.Join(home.T.TempDir(), "export")
	home.Must("export", dir)
	rows := strings.Fields(harness.ReadFile(home.T, dir, "health.csv"))
	return strings.ReplaceAll(strings.Join(rows[1:], " "), "2025-03-", "")
}

func TestAPartDayAtTheEndIsNoTrend(t *testing.T) {
	t.Parallel()
	var points []string
	for day, steps := range []int{8000, 8000, 8000, 4100} {
		points = append(points, fmt.Sprintf(`{"date":"2025-03-0%d 00:00:00 +0000","qty":%d}`, day+2, steps))
	}
	for name, content := range map[string]string{
		"export.xml": appleExport(5, "01 Watch 8000", "02 Watch 8000", "03 Watch 8000", "04 Watch 8000",
			"05 Watch 7000"),
		"steps.json": `{"data":{"metrics":[{"name":"step_count","units":"count","data":[` +
			strings.Join(points, ",") + `]}]}}`,
	} {
		home := harness.NewHome(t)
		imported(home, write(home, name, content))
		reply := home.Must("call", "getHealthData", `{"to":"2025-03-06"}`)
		has(t, reply, "steps: average 8000 over", "so far on 2025-03-05")
		harness.Lacks(t, reply, "falling")
	}
}

func TestRecordsThatGiveNoFigureAreExplained(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"export.xml": `<HealthData><Record type="HKCategoryTypeIdentifierSleepAnalysis" value="HKCategoryValueSleepAnalysisInBed"
			startDate="2025-03-01 23:00:00 +0000" endDate="2025-03-02 07:00:00 +0000"/>
			<Record type="HKQuantityTypeIdentifierStepCount" startDate="2099-01-01 10:00:00 +0000" value="5"/></HealthData>`,
		"post.json": `{"data":{"metrics":[{"name":"sleep_analysis","units":"hr","data":[{"date":"2025-03-02","inBed":8,"asleep":0}]},
			{"name":"step_count","units":"count","data":[{"date":"2099-01-01","qty":5}]}]}}`,
	} {
		home := harness.NewHome(t)
		has(t, home.Must("import", write(home, name, content)), "1 night with only time in bed, the last on 2025-03-02",
			"1 record dated in the future, such as 2099-01-01")
		equal(t, name, stepsByDay(home), "")
	}
}

func TestForgottenHealthStaysOutOfImportsAndRestores(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	imported(home, write(home, "old.xml", appleExport(5, "01 Watch 100", "02 Watch 200", "03 Watch 300")))
	backup := filepath.Join(home.Dir, "before.backup")
	home.Must("backup", backup)
	has(t, home.Must("forget", "--health", "steps", "--from", "2025-03-02"),
		"would forget steps for 2 days, from 2025-03-02 to 2025-03-03", "apple-health, watch", "Nothing was changed")
	equal(t, "after the preview", stepsByDay(home), "01,100 02,200 03,300")
	has(t, home.Must("forget", "--health", "all", "--source", "Watch", "--from", "2025-03-02", "--yes"), "Forgot steps")
	home.Must("restore", backup)
	equal(t, "restored", stepsByDay(home), "01,100")
	imported(home, write(home, "new.xml", appleExport(9, "01 Watch 100", "02 Watch 200", "04 Watch 400")))
	equal(t, "imported again", stepsByDay(home), "01,100 04,400")
}
